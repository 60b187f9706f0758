// Launches, allocations and workspace, as Kokkos Tools sees them.

#include "cli/scoring.hpp"
#include "profiling/tool_events.hpp"
#include "support/batches.hpp"
#include "workloads/workloads.hpp"

namespace softsw::test {
namespace {

using profiling::count_events;
using Space = Kokkos::DefaultExecutionSpace;

profiling::ToolEvents events_of_call(const io::HostBatch<float>& batch, Schedule schedule) {
  cli::Scoring scoring(Space(), batch, {-1, 1, {schedule}, {}});
  // Kokkos makes its scratch memory at a process's first team launch.
  if (!detail::runs_on_host<Space>) scoring.run();
  return count_events([&] { scoring.run(); });
}

TEST(Launches, DiagonalTakesOneForEachDiagonalAndOneForItsArguments) {
  const auto events = events_of_call(workloads::reference(), Schedule::diagonal);
  EXPECT_EQ(events.launches, (100 + 120 - 1) + 1);
  EXPECT_EQ(events.graph_replays, 0);
}

TEST(Launches, GraphTakesOneForItsArgumentsAndAReplayFor256Diagonals) {
  const auto events = events_of_call(workloads::reference(), Schedule::graph);
  EXPECT_EQ(events.launches, 1);
  EXPECT_EQ(events.graph_replays, 1);
  EXPECT_EQ(events_of_call(noise<float>({{8, 250}}), Schedule::graph).graph_replays, 2);
}

TEST(Launches, TiledTakesOneForEachDiagonalOfTiles) {
  EXPECT_EQ(events_of_call(workloads::reference(), Schedule::tiled).launches, 1);
  EXPECT_EQ(events_of_call(noise<float>({{129, 257}}), Schedule::tiled).launches, 2 + 3 - 1);
}

TEST(Launches, AutoFusesAFullBatchAndOnACpuSplitsALonePairAcrossLanes) {
  const std::vector<PairLengths> full(
      std::size_t(detail::runs_on_host<Space> ? 16 : 0) * Space().concurrency() + 1, {70, 70});
  EXPECT_EQ(events_of_call(noise<float>(full), Schedule::automatic).launches, 1);
  EXPECT_EQ(events_of_call(noise<float>({{70, 70}}), Schedule::automatic).launches,
            detail::runs_on_host<Space> ? 3 + 3 - 1 : 1);
}

TEST(Allocations, APlanMakesOneOfTheSizeItSaidAndNoneInACall) {
  const auto batch = noise<float>({{140, 150}, {3, 260}});
  for (const auto& [name, schedule] : cli::schedule_names) {
    const Options options{schedule};
    const auto creation = count_events([&] { Plan<float>(Space(), batch.shape, options); });
    EXPECT_EQ(creation.allocations, 1) << name;
    // Some Kokkos releases count their own header.
    EXPECT_NEAR(creation.allocated_bytes, Plan<float>::workspace_bytes(batch.shape, options), 256);
    EXPECT_EQ(events_of_call(batch, schedule).allocations, 0) << name;
  }
}

TEST(Workspace, IsLinearInRowsPlusColumns) {
  for (const auto& [name, schedule] : cli::schedule_names) {
    for (const std::int64_t side : {1000, 100000}) {
      EXPECT_LT(Plan<double>::workspace_bytes({3, side, side}, {schedule}), 3 * 34 * (side + side))
          << name;
    }
  }
}

}  // namespace
}  // namespace softsw::test
