// The strip sweep, against the plain wavefront.

#include "app/call/kernel_log.hpp"
#include "app/call/session.hpp"
#include "support/batches.hpp"
#include "support/definition.hpp"
#include "sweep/strip/bundles.hpp"
#include "tool_events.hpp"

#include <gmock/gmock.h>

namespace softsw::test {
namespace {

/// Its parameter is the back end.
class Strips : public testing::TestWithParam<std::string> {
 protected:
  using Sizes = std::vector<int>;
  static constexpr int letters = 20;

  Sizes sizes(int count, int least, int most) {
    Sizes all(count);
    for (int& each : all) each = least + int(engine_() % (most - least + 1));
    return all;
  }

  /// Every query against every target. The table is not symmetric.
  jobs::Inputs<float> grid(const Sizes& queries, const Sizes& targets, bool is_by_query = true) {
    io::HostSequences<float> packed{
        {}, {0}, {}, noise_array<float>({1, letters, letters}, -1.5, 5)};
    for (int letter = 0; letter < letters; ++letter) packed.table.at(0, letter, letter) = 2;
    for (const Sizes* side : {&queries, &targets}) {
      for (const int length : *side) {
        for (int nth = 0; nth < length; ++nth) packed.letters.push_back(engine_() % letters);
        packed.offsets.push_back(std::int64_t(packed.letters.size()));
      }
    }
    const auto rows = std::int64_t(queries.size());
    const auto columns = std::int64_t(targets.size());
    for (std::int64_t nth = 0; nth < rows * columns; ++nth) {
      packed.pairs.push_back(is_by_query ? PairIndex{nth / columns, rows + nth % columns}
                                         : PairIndex{nth % rows, rows + nth / rows});
    }
    return listed(packed);
  }

  static jobs::Inputs<float> listed(const io::HostSequences<float>& packed) {
    jobs::Inputs<float> inputs{{}, jobs::GapArrays<float>::affine(-4, -1)};
    auto& batch = inputs.batch;
    const auto length_of = [&](std::int64_t nth) {
      return packed.offsets[nth + 1] - packed.offsets[nth];
    };
    for (const auto& [query, target] : packed.pairs) {
      batch.lengths.push_back({length_of(query), length_of(target)});
      batch.shape = {batch.shape.pairs + 1, std::max(batch.shape.rows, length_of(query)),
                     std::max(batch.shape.columns, length_of(target))};
    }
    batch.sequences = packed;
    return inputs;
  }

  /// In both precisions, with all but so many pairs done in strips.
  static void expect_right(const jobs::Inputs<float>& inputs, const Model& model, int left = 0) {
    const Scorer plain{"", jobs::backend_names().back(), Schedule::diagonal};
    const std::vector<float> expected = plain.scores(inputs, model);
    for (const auto& [precision, number] :
         {std::pair(Precision::exact, detail::NumberType::block_float),
          std::pair(Precision::fast, detail::NumberType::fast_float)}) {
      auto job = Scorer{"", GetParam()}.job(inputs, model);
      job.options.precision = precision;
      const jobs::KernelLog log;
      const float error = precision == Precision::fast ? 2e-5F : 0;
      EXPECT_THAT(jobs::run(job).score,
                  testing::Pointwise(testing::NanSensitiveFloatNear(error), expected));
      EXPECT_EQ(log.tiles(detail::Executor::strip, number), inputs.batch.shape.pairs - left);
    }
  }

  std::mt19937 engine_{1};
};

INSTANTIATE_TEST_SUITE_P(, Strips, testing::ValuesIn(jobs::backend_names()),
                         [](const auto& each) { return each.param + "_strips"; });

TEST_P(Strips, ServeEveryLocalModelWithEitherSideInTheLanes) {
  for (auto inputs : {grid({9}, sizes(16, 100, 140)), grid(sizes(16, 10, 19), {131})}) {
    for (const Model& model : all_models()) {
      if (model.mode != Mode::local || model.band) continue;
      for (const auto& gap :
           {jobs::GapArrays<float>::linear(-3), jobs::GapArrays<float>::affine(-4, -1)}) {
        inputs.gap = gap;
        expect_right(inputs, model);
      }
    }
  }
}

TEST_P(Strips, PassSequencesOfManyChunksAndHoldThoseOfManyPanels) {
  for (const Model& model : {preset("dedal"), Model{}}) {
    expect_right(grid(sizes(16, 8, 17), {2100, 1024}, false), model);
    expect_right(grid({1025, 700}, sizes(16, 8, 17)), model);
  }
  expect_right(grid({1030}, sizes(16, 120, 135)), preset("dedal"));
  expect_right(grid(sizes(32, 20, 70), sizes(16, 1, 9)), preset("dedal"));
  expect_right(grid(sizes(16, 3, 5), sizes(80, 2, 3)), preset("dedal"));
}

TEST_P(Strips, LeaveToTheTilesWhatOneScaleCannotHold) {
  const auto inputs = grid({140, 30}, Sizes(16, 140));
  auto packed = *inputs.batch.sequences;
  std::copy_n(packed.letters.begin(), 140, packed.letters.end() - 140);
  expect_right(listed(packed), preset("dedal"), 1);

  // A code beyond the table makes its own pairs NaN, and no others.
  packed = *inputs.batch.sequences;
  packed.letters[packed.offsets[1] + 3] = 200;
  packed.letters[packed.offsets[2 + 5]] = letters;
  expect_right(listed(packed), {}, 16 + 1);

  packed = *inputs.batch.sequences;
  std::replace(packed.letters.begin(), packed.letters.end() - 140, 7, 8);
  packed.table.at(0, packed.letters[0], 7) = packed.table.at(0, packed.letters[140], 7) = -INFINITY;
  expect_right(listed(packed), preset("dedal"), 2);

  auto no_gaps = inputs;
  no_gaps.gap = jobs::GapArrays<float>::linear(-infinity);
  expect_right(no_gaps, {}, 32);
  Sizes targets(16, 9);
  targets[3] = 0;
  expect_right(grid({0, 8}, targets), preset("dedal"), 16 + 1);
}

TEST_P(Strips, FindWhatAnyListOfPairsSharesOnTheHost) {
  auto packed = *grid(sizes(3, 20, 30), sizes(17, 20, 30)).batch.sequences;
  // Each query misses another target.
  for (const int pair : {36, 18, 0}) packed.pairs.erase(packed.pairs.begin() + pair);
  std::shuffle(packed.pairs.begin(), packed.pairs.end(), engine_);
  const int left = jobs::is_gpu(GetParam()) ? 48 : 0;
  expect_right(listed(packed), preset("dedal"), left);
  for (auto& [query, target] : packed.pairs) std::swap(query, target);
  expect_right(listed(packed), preset("dedal"), left);
}

TEST_P(Strips, TakeNoMoreLaunchesForMoreLengthsAndAllocateNothing) {
  const auto events_of = [&](const Sizes& queries, const Sizes& targets) {
    const auto inputs = grid(queries, targets);
    jobs::Runner<float> runner(Scorer{"", GetParam()}.job(inputs, preset("dedal")));
    runner.run();
    return profiling::count_events([&] { runner.run(); });
  };
  Sizes each(16);
  std::iota(each.begin(), each.end(), 15);
  const auto events = events_of(each, each);
  EXPECT_EQ(events.launches, events_of(Sizes(16, 30), Sizes(16, 30)).launches);
  EXPECT_EQ(events.allocations, 0);
}

TEST(Bundles, KeepEachBlocksLinksApartAndWithinTheirRoom) {
  using namespace detail;
  std::mt19937 engine(1);
  int with_skipped = 0;
  int with_turns = 0;
  for (int trial = 0; trial < 300; ++trial) {
    const std::int64_t queries = 1 + engine() % 40;
    const std::int64_t targets = 1 + engine() % 2000;
    std::vector<Span> list(2 * queries + targets);
    for (int nth = 0; nth < queries + targets; ++nth)
      list[nth].length = engine() % (nth < queries ? 200 + trial : 1 << engine() % 13);
    const std::int64_t room = 1 << (13 + trial % 10);
    const Bundles laid = bundled(list.data(), queries, targets, room);
    std::int64_t next = 0;
    bool is_linked = false;
    for (std::int64_t nth = queries + targets; nth < laid.spans(); ++nth) {
      ASSERT_EQ(list[nth].start, next);
      const Span& last = list[(next += list[nth].length) - 1];
      ASSERT_LE(last.key * gpu_strip_size + last.length,
                list[nth].place * gpu_strip_size * gpu_warp_width);
      is_linked |= list[nth].place > 1;
    }
    ASSERT_EQ(next, queries);
    ASSERT_EQ(laid.blocks > 0, laid.skipped < targets);
    std::int64_t end = 0;
    for (std::int64_t block = 0; is_linked && block < laid.blocks; ++block) {
      const Span& longest = list[queries + laid.skipped + block / laid.count * block_warps];
      ASSERT_EQ(laid.first_link(block, longest), end);
      ASSERT_LE(end += block_warps * Bundles::links_for(longest.length), room);
    }
    with_skipped += laid.skipped > 0 ? 1 : 0;
    with_turns += laid.blocks < laid.items() ? 1 : 0;
  }
  EXPECT_GT(with_skipped, 10);
  EXPECT_GT(with_turns, 10);
}

}  // namespace
}  // namespace softsw::test
