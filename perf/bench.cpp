// Benchmarks, named OPERATION/GAPS/WORKLOAD/SCHEDULE.
//
//     softsw_bench [GOOGLE_BENCHMARK_FLAGS] [SCORES.npy [LENGTHS.npy]]
//
// Given files of float scores, it times those in place of the built-in workloads.

#include "cli/scoring.hpp"
#include "cli/session.hpp"
#include "io/batch_files.hpp"
#include "profiling/tool_events.hpp"
#include "workloads/workloads.hpp"
#include "yardstick.hpp"

#include <benchmark/benchmark.h>

#include <cmath>
#include <functional>
#include <iostream>
#include <memory>
#include <optional>

namespace softsw::perf {
namespace {

using Space = Kokkos::DefaultExecutionSpace;

/// Made on first use, so that a filtered run pays only for what it times.
class Workload {
 public:
  explicit Workload(std::function<io::HostBatch<float>()> make) : make_(std::move(make)) {}

  const io::HostBatch<float>& batch() {
    if (!batch_) batch_ = make_();
    return *batch_;
  }

  const std::vector<float>& yardstick_scores() {
    if (scores_.empty()) yardstick(batch(), workloads::gap, workloads::temperature, scores_);
    return scores_;
  }

 private:
  std::function<io::HostBatch<float>()> make_;
  std::optional<io::HostBatch<float>> batch_;
  std::vector<float> scores_;
};

bool any_disagreed = false;

/// GCUPS is by the wall clock. UseRealTime would do the same, but adds to the benchmark's name.
template <class Call>
void time_calls(benchmark::State& state, std::int64_t cells, Call call) {
  const Kokkos::Timer timer;
  for ([[maybe_unused]] auto iteration : state) call();
  state.counters["GCUPS"] = double(cells) * double(state.iterations()) / timer.seconds() / 1e9;
}

/// The tolerance is the yardstick's: it rounds log-space sums in float at every cell.
template <class Real>
bool agree(const std::vector<Real>& scores, const std::vector<float>& expected) {
  return std::equal(
      scores.begin(), scores.end(), expected.begin(), expected.end(),
      [](double a, double b) { return std::abs(a - b) <= 1e-4 + 1e-5 * std::abs(b); });
}

template <class Real>
void time_library(benchmark::State& state, Workload& workload, Schedule schedule) {
  const auto& floats = workload.batch();
  const io::HostBatch<Real> batch{
      floats.shape, {floats.scores.begin(), floats.scores.end()}, floats.lengths};
  cli::Scoring scoring(Space(), batch, {workloads::gap, workloads::temperature, {schedule}, {}});
  const auto events = profiling::count_events([&] { scoring.run(); });
  if (!agree(scoring.results(), workload.yardstick_scores())) {
    any_disagreed = true;
    state.SkipWithError("the scores differ from the yardstick's");
  }
  time_calls(state, batch.cells(), [&] { scoring.run(); });
  state.counters["launches"] = double(events.launches);
  state.counters["replays"] = double(events.graph_replays);
}

void time_yardstick(benchmark::State& state, Workload& workload) {
  const auto& batch = workload.batch();
  std::vector<float> scores;
  time_calls(state, batch.cells(),
             [&] { yardstick(batch, workloads::gap, workloads::temperature, scores); });
  state.counters["launches"] = 1;
  state.counters["replays"] = 0;
}

void add_workload(const std::string& name, std::function<io::HostBatch<float>()> make) {
  const auto workload = std::make_shared<Workload>(std::move(make));
  const auto add = [&](const std::string& method, auto time, auto... arguments) {
    const auto run = [=](benchmark::State& state) { time(state, *workload, arguments...); };
    benchmark::RegisterBenchmark(("score/linear/" + name + "/" + method).c_str(), run)
        ->Unit(benchmark::kMillisecond);
  };
  for (const auto& [method, schedule] : cli::schedule_names) {
    add(method, time_library<float>, schedule);
  }
  add("double", time_library<double>, Schedule::automatic);
  add("yardstick", time_yardstick);
}

void add_built_in_workloads() {
  add_workload("reference", workloads::reference);
  add_workload("training", [] { return workloads::normal({128, 256, 256}); });
  add_workload("ragged", workloads::ragged);
  add_workload("long", [] { return workloads::normal({1, 4000, 4000}); });
  if (!detail::runs_on_host<Space>) {
    add_workload("large", [] { return workloads::normal({4096, 256, 256}); });
  }
}

void add_file_workload(const std::string& scores, const std::optional<std::string>& lengths) {
  auto any = io::read_batch(scores, lengths);
  auto* batch = std::get_if<io::HostBatch<float>>(&any);
  if (batch == nullptr) throw Error(scores + ": it is float64, and benchmarks take float32");
  add_workload("file", [read = std::move(*batch)] { return read; });
}

int run(int argc, char** argv) {
  benchmark::Initialize(&argc, argv);
  if (argc > 3 || (argc > 1 && argv[argc - 1][0] == '-')) {
    benchmark::ReportUnrecognizedArguments(argc, argv);
    return 2;
  }
  const cli::Session session;
  if (argc == 1) {
    add_built_in_workloads();
  } else {
    add_file_workload(argv[1], argc == 3 ? std::optional<std::string>(argv[2]) : std::nullopt);
  }
  benchmark::AddCustomContext("backend", Space::name());
  benchmark::RunSpecifiedBenchmarks();
  benchmark::Shutdown();
  return any_disagreed ? 1 : 0;
}

}  // namespace
}  // namespace softsw::perf

int main(int argc, char** argv) {
  try {
    return softsw::perf::run(argc, argv);
  } catch (const std::exception& error) {
    std::cerr << "softsw_bench: " << error.what() << '\n';
    return 1;
  }
}
