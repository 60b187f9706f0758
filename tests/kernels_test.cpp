// Each executor in each of its numbers: a call that leads there, proof that it ran, and its
// results.

#include "app/call/kernel_log.hpp"
#include "app/call/session.hpp"
#include "support/batches.hpp"

#include <gmock/gmock.h>

namespace softsw::test {
namespace {

using detail::Executor;
using detail::NumberType;

enum class Wants { score, derivatives, slopes };

/// What forces a number: at that temperature, the weights are too large for the one before it.
struct Forcing {
  NumberType number;
  Wants wants;
  double temperature;
  Precision precision = Precision::exact;
};

const std::vector<Forcing> forcings{{NumberType::fast_float, Wants::score, 1, Precision::fast},
                                    {NumberType::fast_dual, Wants::slopes, 1, Precision::fast},
                                    {NumberType::block_float, Wants::score, 1},
                                    {NumberType::block_double, Wants::derivatives, 1},
                                    {NumberType::block_dual, Wants::slopes, 1},
                                    {NumberType::narrow_float, Wants::score, 1e-2},
                                    {NumberType::wide_float, Wants::score, 1e-6},
                                    {NumberType::wide_double, Wants::derivatives, 1e-3},
                                    {NumberType::wide_dual, Wants::slopes, 1e-3},
                                    {NumberType::max_plus, Wants::derivatives, 0}};

bool has_number(Executor executor, NumberType number) {
  if (executor == Executor::cell) return !detail::may_fail(number);
  return executor == Executor::simd ? !detail::is_fast_type(number)
                                    : number != NumberType::narrow_float;
}

Executor executor_of(const Scorer& scorer) {
  return detail::executor_for({jobs::is_gpu(scorer.backend), 1}, scorer.schedule);
}

void expect_forced(const Scorer& scorer, const Forcing& forcing, jobs::Inputs<float> inputs) {
  const Executor executor = executor_of(scorer);
  SCOPED_TRACE(detail::text_of(executor, forcing.number));
  inputs.temperature = forcing.temperature;
  const auto direction = noisy_direction(inputs);
  const auto* along = forcing.wants == Wants::slopes ? &direction : nullptr;
  const auto results_of = [&](const Scorer& own, Precision precision) {
    auto job = forcing.wants == Wants::score ? own.job(inputs, {})
                                             : own.derivatives_job(inputs, {}, along);
    job.options.precision = precision;
    return jobs::run(job);
  };
  const auto expected = results_of(baseline_of(scorer), Precision::exact);
  const jobs::KernelLog log;
  EXPECT_TRUE(are_close(results_of(scorer, forcing.precision), expected,
                        forcing.precision == Precision::fast ? 1e-4 : 0));
  EXPECT_GE(log.tiles(executor, forcing.number), inputs.batch.shape.pairs);
  for (const Forcing& other : forcings) {
    if (other.number == forcing.number) continue;
    EXPECT_EQ(log.tiles(executor, other.number), 0) << detail::text_of(executor, other.number);
  }
}

using EachNumber = EachScorer;
SOFTSW_FOR_EACH_SCORER(EachNumber);

TEST_P(EachNumber, CanBeForcedAndGivesThePlainWavefrontsResults) {
  ASSERT_EQ(int(forcings.size()), detail::number_type_count);
  const Scorer& scorer = GetParam();
  const Executor executor = executor_of(scorer);
  // Enough pairs to fill the lanes of every thread.
  const int pairs = executor == Executor::simd ? 16 * jobs::backend_threads(scorer.backend) : 2;
  for (const auto& extend : {std::optional<Shape>(), std::optional(scalar)}) {
    const auto inputs =
        noisy_inputs<float>(std::vector<PairLengths>(pairs, {9, 12}), scalar, extend);
    for (const Forcing& forcing : forcings) {
      if (has_number(executor, forcing.number)) expect_forced(scorer, forcing, inputs);
    }
  }
}

TEST(Kernels, ALonePairGoesToAWarpAndTheChoiceSaysWhatFollows) {
  const Scorer scorer{"", jobs::backend_names().back(), Schedule::tiled};
  const jobs::KernelLog log;
  scorer(noise<float>({{120, 120}}), -1, 1);
  EXPECT_EQ(log.tiles(Executor::warp, NumberType::block_float), 1);
  EXPECT_THAT(
      log.lines(),
      testing::ElementsAre(
          "chosen 1 x: tiles of 128 x 128; forward: warp block float if quicker, else simd "
          "block float, else warp block float if quicker, else simd narrow float, else simd "
          "wide float",
          "tiles in warp block float: 1"));
}

/// Every query against every target, of which the last is a copy of the first query.
jobs::Inputs<float> all_against_all(int queries, int targets) {
  constexpr int letters = 20;
  std::mt19937 engine(queries);
  io::HostSequences<float> packed{
      {}, {0}, {}, io::HostArray<float>::filled({1, letters, letters}, 0)};
  for (float& score : packed.table.values) score = -float(engine() % 300) / 100;
  for (int letter = 0; letter < letters; ++letter) packed.table.at(0, letter, letter) = 2;
  for (int nth = 0; nth + 1 < queries + targets; ++nth) {
    for (int length = nth == 0 ? 140 : 90 + int(engine() % 50); length > 0; --length)
      packed.letters.push_back(engine() % letters);
    packed.offsets.push_back(std::int64_t(packed.letters.size()));
  }
  const std::vector<std::uint8_t> copy(packed.letters.begin(), packed.letters.begin() + 140);
  packed.letters.insert(packed.letters.end(), copy.begin(), copy.end());
  packed.offsets.push_back(std::int64_t(packed.letters.size()));

  jobs::Inputs<float> inputs{{}, jobs::GapArrays<float>::affine(-4, -1)};
  for (int query = 0; query < queries; ++query) {
    for (int target = queries; target < queries + targets; ++target) {
      packed.pairs.push_back({query, target});
      inputs.batch.lengths.push_back({packed.offsets[query + 1] - packed.offsets[query],
                                      packed.offsets[target + 1] - packed.offsets[target]});
    }
  }
  inputs.batch.shape = {std::int64_t{queries} * targets, 140, 140};
  inputs.batch.sequences = packed;
  return inputs;
}

TEST(Kernels, APlanScoresPairsThatShareASequenceWholeWithTheBitsOfTiles) {
  const Scorer automatic{"", jobs::host_backend_for(jobs::backend_names().front())};
  const Scorer tiled{"", automatic.backend, Schedule::tiled};
  for (const auto& [queries, targets] : {std::pair(1, 32), std::pair(32, 2)}) {
    const auto inputs = all_against_all(queries, targets);
    for (const Model& model : {Model{}, preset("dedal"), preset("smurf-affine")}) {
      const auto expected = tiled.scores(inputs, model);
      const jobs::KernelLog log;
      EXPECT_EQ(automatic.scores(inputs, model), expected);
      // The copy outgrows one scale.
      EXPECT_EQ(log.tiles(Executor::whole_pairs, NumberType::block_float), queries * targets - 1);
    }
  }
}

TEST(Kernels, ACodeBeyondTheTableMakesOnlyItsOwnWholePairsNaN) {
  const Scorer automatic{"", jobs::backend_names().back()};
  auto inputs = all_against_all(2, 32);
  auto expected = automatic.scores(inputs, {});
  auto& packed = *inputs.batch.sequences;
  packed.letters[packed.offsets[1] + 3] = 200;
  packed.letters[packed.offsets[2 + 5]] = 20;
  std::fill(expected.begin() + 32, expected.end(), NAN);
  expected[5] = NAN;
  EXPECT_THAT(automatic.scores(inputs, {}),
              testing::Pointwise(testing::NanSensitiveFloatEq(), expected));
}

}  // namespace
}  // namespace softsw::test
