#include "app/call/session.hpp"
#include "support/batches.hpp"
#include "tool_events.hpp"

#include <softsw/softsw.hpp>

#include <gmock/gmock.h>
#include <sys/mman.h>

namespace softsw::test {
namespace {

using Space = DefaultExecutionSpace;

using Limited = EachScorer;
SOFTSW_FOR_EACH_SCORER(Limited);

TEST_P(Limited, TheSizeThatARefusalNamesIsTheLeastAndChangesNoBit) {
  const auto inputs =
      noisy_inputs<float>({{40, 70}, {0, 3}, {17, 65}, {33, 5}, {40, 70}}, {1, 1, 70}, scalar);
  const auto direction = noisy_direction(inputs);
  std::vector<jobs::Job<float>> all{GetParam().derivatives_job(inputs, {Mode::fit}),
                                    GetParam().derivatives_job(inputs, {}, &direction)};
  for (const Decoder decoder : {Decoder::accurate, Decoder::sample}) {
    all.push_back(GetParam().job(inputs, {}));
    all.back().decoding = {decoder};
  }
  all.push_back(GetParam().job(inputs, {}));
  for (auto& job : all) {
    const auto expected = jobs::run(job);
    const std::size_t least = least_memory(job);
    for (const std::size_t limit : {least, 2 * least}) {
      job.options.memory_limit = limit;
      const auto results = jobs::run(job);
      EXPECT_TRUE(are_close(results, expected, 0)) << limit;
      EXPECT_EQ(texts_of(results.alignments), texts_of(expected.alignments)) << limit;
    }
    job.options.memory_limit = least - 1;
    EXPECT_THAT([&] { jobs::run(job); },
                testing::ThrowsMessage<Error>(testing::HasSubstr("memory limit")));
  }
}

TEST(Workspace, IsOneAllocationOfTheSizeThatWasSaidAndWithinTheLimit) {
  const Shape shape{40, 140, 150};
  for (const auto& [name, schedule] : detail::schedule_names) {
    for (const std::size_t limit : {Options().memory_limit, std::size_t{5} << 20}) {
      const Options options{{}, schedule, limit};
      const auto operations = Operations::hessian_product | Operations::accurate_paths;
      const std::size_t bytes = Plan<float>::workspace_bytes(shape, options, operations);
      const auto creation =
          profiling::count_events([&] { Plan<float>(Space(), shape, options, operations); });
      EXPECT_EQ(creation.allocations, 1) << name;
      // Some Kokkos releases count their own header.
      EXPECT_NEAR(creation.allocated_bytes, bytes, 256) << name;
      EXPECT_LE(bytes, limit) << name;
    }
  }
}

TEST(Workspace, ForScoresIsLinearInRowsPlusColumns) {
  for (const auto& [name, schedule] : detail::schedule_names) {
    const auto bytes = [options = Options{{}, schedule}](std::int64_t side) {
      return Plan<double>::workspace_bytes({3, side, side}, options);
    };
    // Five numbers of 16 bytes for a row, three for a column, and the list of tiles.
    EXPECT_LE(bytes(400000) - bytes(200000), 3 * 200000 * (8 * 16 + 2)) << name;
  }
}

TEST(Workspace, ForThePosteriorOfTenThousandByTenThousandIsUnder100MB) {
  for (const Schedule schedule : {Schedule::automatic, Schedule::tiled}) {
    EXPECT_LT(
        Plan<float>::workspace_bytes({1, 10000, 10000}, {{}, schedule}, Operations::gradients),
        100e6);
  }
}

#ifdef KOKKOS_ENABLE_SERIAL
TEST(Indexing, ReachesPairsBeyondTwoToThe32Cells) {
  // Only the pages that the pairs touch are ever backed by memory.
  constexpr std::size_t stride = (std::size_t{1} << 31) + 1000;
  constexpr std::size_t bytes = 3 * stride * sizeof(float);
  void* block = mmap(nullptr, bytes, PROT_READ | PROT_WRITE,
                     MAP_PRIVATE | MAP_ANONYMOUS | MAP_NORESERVE, -1, 0);
  if (block == MAP_FAILED) GTEST_SKIP() << "this system does not lend 26 GB of addresses";
  const Kokkos::LayoutStride layout(3, stride, 9, 20, 20, 1);
  const StridedView<float***, Kokkos::HostSpace> scores(static_cast<float*>(block), layout);
  const StridedView<float***, Kokkos::HostSpace> posteriors(scores.data() + 500, layout);
  const jobs::Inputs<float> inputs{noise<float>({{9, 20}, {9, 20}, {9, 20}})};
  // Kokkos 5.0 computes an offset in the type of the indices.
  const auto at = [](const auto& view, std::int64_t cell) -> float& {
    return view(cell / 180, cell / 20 % 9, cell % 20);
  };
  for (int cell = 0; cell < 540; ++cell) at(scores, cell) = inputs.batch.values[cell];

  const auto expected = Scorer{"", "serial"}.derivatives(inputs, {}).posterior.values;
  for (const auto& [name, schedule] : detail::schedule_names) {
    Plan<float, Kokkos::Serial>({}, {3, 9, 20}, exactly({}, schedule), Operations::gradients)
        .run({scores}, {}, {{}, posteriors});
    for (int cell = 0; cell < 540; ++cell) {
      EXPECT_EQ(std::exchange(at(posteriors, cell), 0.0F), expected[cell]) << name;
    }
  }
  munmap(block, bytes);
}
#endif

}  // namespace
}  // namespace softsw::test
