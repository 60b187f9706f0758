// Launches and allocations, as Kokkos Tools sees them.

#include "app/call/session.hpp"
#include "app/workloads/reference.hpp"
#include "support/batches.hpp"
#include "tool_events.hpp"

namespace softsw::test {
namespace {

using profiling::count_events;

bool runs_on_host() { return !jobs::is_gpu({}); }

/// On a GPU, tiles that are too hard for the first number have a launch of their own.
int launches_a_diagonal() { return runs_on_host() ? 1 : 2; }

profiling::ToolEvents events_of_call(const jobs::Job<float>& job) {
  jobs::Runner<float> runner(job);
  // Kokkos makes its scratch memory at a process's first team launch.
  if (!runs_on_host()) runner.run();
  return count_events([&] { runner.run(); });
}

profiling::ToolEvents events_of_call(const io::HostBatch<float>& batch, Schedule schedule) {
  const jobs::Inputs<float> inputs{batch};
  return events_of_call({&inputs, exactly({}, schedule)});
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
  EXPECT_EQ(events_of_call(workloads::reference(), Schedule::tiled).launches,
            launches_a_diagonal());
  EXPECT_EQ(events_of_call(noise<float>({{129, 257}}), Schedule::tiled).launches,
            (2 + 3 - 1) * launches_a_diagonal());
}

TEST(Launches, AutoFusesAFullBatchAndSplitsALonePair) {
  const int threads = jobs::backend_threads(jobs::backend_names().front());
  const std::vector<PairLengths> full(runs_on_host() ? 16 * threads + 1 : threads / 128, {70, 70});
  EXPECT_EQ(events_of_call(noise<float>(full), Schedule::automatic).launches,
            launches_a_diagonal());
  EXPECT_GE(events_of_call(noise<float>({{512, 512}}), Schedule::automatic).launches,
            (4 + 4 - 1) * launches_a_diagonal());
}

TEST(Launches, APosteriorTakesItsPassesAndOneToClearItsPadding) {
  const jobs::Inputs<float> inputs{workloads::reference()};
  EXPECT_EQ(
      events_of_call({&inputs, exactly({}, Schedule::tiled), {}, {inputs.batch.shape}}).launches,
      (runs_on_host() ? 2 : 1) * launches_a_diagonal() + 1);
}

TEST(Launches, OnACpuTheDerivativesOfLocalPairsUpTo256ASideAreOneTile) {
  const jobs::Inputs<float> inputs{noise<float>(std::vector<PairLengths>(8, {256, 130}))};
  const auto launches = [&](Mode mode) {
    return events_of_call(
               {&inputs, exactly({mode}), jobs::backend_names().back(), {inputs.batch.shape}})
        .launches;
  };
  EXPECT_EQ(launches(Mode::local), 2);
  EXPECT_GT(launches(Mode::global), 2);
}

TEST(Launches, OnACpuAFastPosteriorIsOneTileWhileItsNodesStayInCache) {
  const auto launches = [](std::int64_t side) {
    const jobs::Inputs<float> inputs{noise<float>({{side, side}})};
    jobs::Job<float> job{&inputs, {}, jobs::backend_names().back()};
    job.wanted.posterior = inputs.batch.shape;
    return events_of_call(job).launches;
  };
  EXPECT_EQ(launches(600), 2);
  EXPECT_GT(launches(1024), 2);
}

TEST(Launches, OnAGpuASmallBatchTakesOneForEachNumber) {
  if (runs_on_host()) GTEST_SKIP() << "it needs a GPU";
  const jobs::Inputs<float> inputs{noise<float>({{200, 200}, {190, 130}})};
  EXPECT_EQ(events_of_call({&inputs}).launches, 3);
  EXPECT_EQ(events_of_call({&inputs, {}, {}, {inputs.batch.shape}}).launches, 3 + 1);
}

TEST(Allocations, NoCallMakesOne) {
  const auto inputs = noisy_inputs<float>({{140, 20}, {3, 260}}, scalar, scalar);
  const auto direction = noisy_direction(inputs);
  for (const auto& [name, schedule] : detail::schedule_names) {
    const Scorer scorer{name, {}, schedule};
    auto job = scorer.job(inputs, {});
    EXPECT_EQ(events_of_call(job).allocations, 0) << name;
    EXPECT_EQ(events_of_call(scorer.derivatives_job(inputs, {})).allocations, 0) << name;
    EXPECT_EQ(events_of_call(scorer.derivatives_job(inputs, {}, &direction)).allocations, 0)
        << name;
    for (const Decoder decoder : {Decoder::best, Decoder::accurate, Decoder::sample}) {
      job.decoding = {decoder};
      EXPECT_EQ(events_of_call(job).allocations, 0) << name;
    }
  }
}

}  // namespace
}  // namespace softsw::test
