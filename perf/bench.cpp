// Benchmarks, named OPERATION/GAPS/WORKLOAD/SCHEDULE.
//
//     softsw_bench [GOOGLE_BENCHMARK_FLAGS] [--brief | SCORES.npy [LENGTHS.npy]]
//
// Given files of float scores, it times those in place of the built-in workloads. --brief cuts
// those down to a sample, which shows only that every benchmark runs.

#include "app/call/job.hpp"
#include "app/call/session.hpp"
#include "app/io/batch_files.hpp"
#include "cliffs.hpp"
#include "tool_events.hpp"
#include "workloads.hpp"
#include "yardstick.hpp"

#include <benchmark/benchmark.h>

#include <array>
#include <chrono>
#include <cmath>
#include <functional>
#include <iostream>
#include <memory>
#include <optional>
#include <string_view>

namespace softsw::perf {
namespace {

constexpr std::array<std::string_view, 7> operations{"score", "posterior", "gradients", "vjp",
                                                     "best",  "accurate",  "sample"};

struct Case {
  std::string_view operation;
  bool is_affine;
  Schedule schedule;
  std::string_view source = "matrices";
  Precision precision = Precision::exact;
  bool has_transitions = false;
};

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
  const auto start = std::chrono::steady_clock::now();
  for ([[maybe_unused]] auto iteration : state) call();
  const std::chrono::duration<double> taken = std::chrono::steady_clock::now() - start;
  state.counters["GCUPS"] = double(cells) * double(state.iterations()) / taken.count() / 1e9;
}

template <class Real>
void time_runs(benchmark::State& state, std::int64_t cells, jobs::Runner<Real>& runner) {
  const auto events = profiling::count_events([&] { runner.run(); });
  time_calls(state, cells, [&] { runner.run(); });
  state.counters["launches"] = double(events.launches);
  state.counters["replays"] = double(events.graph_replays);
}

/// The tolerance is the yardstick's: it rounds log-space sums in float at every cell.
template <class Real>
bool agree(const std::vector<Real>& scores, const std::vector<float>& expected) {
  return std::equal(
      scores.begin(), scores.end(), expected.begin(), expected.end(),
      [](double a, double b) { return std::abs(a - b) <= 1e-4 + 1e-5 * std::abs(b); });
}

/// `gradients` is the derivatives by the source, the gaps and T, and `vjp` has all their slopes.
template <class Real>
jobs::Job<Real> job_for(const Case& timed, const jobs::Inputs<Real>& inputs,
                        const io::HostBatch<float>& floats, jobs::Direction<Real>& direction) {
  const std::string_view operation = timed.operation;
  jobs::Job<Real> job{&inputs, {{}, timed.schedule}};
  job.options.precision = timed.precision;
  if (operation == "best") job.decoding = {Decoder::best};
  if (operation == "accurate") job.decoding = {Decoder::accurate, 0, 0, 0, false};
  if (operation == "sample") job.decoding = {Decoder::sample};
  if (operation == "score" || job.decoding) return job;
  const io::HostBatch<Real>& batch = inputs.batch;
  if (operation == "posterior" || timed.source == "matrices") job.wanted.posterior = batch.shape;
  if (operation == "posterior") return job;
  if (batch.sequences) job.wanted.d_table = batch.sequences->table.shape;
  if (batch.profiles) job.wanted.d_table = batch.profiles->table.shape;
  for (const auto& [which, array] : inputs.transitions)
    job.wanted.d_transitions[which] = array.shape;
  if (batch.embeddings) {
    job.wanted.d_queries = batch.embeddings->queries.shape;
    job.wanted.d_targets = batch.embeddings->targets.shape;
  }
  job.wanted.d_open = job.wanted.d_temperature = Shape{1, 1, 1};
  if (timed.is_affine) job.wanted.d_extend = job.wanted.d_open;
  if (operation == "vjp") {
    direction.scores = io::HostArray<Real>::filled(batch.shape, 0);
    std::copy_n(floats.values.rbegin(), direction.scores.values.size(),
                direction.scores.values.begin());
    job.direction = &direction;
  }
  return job;
}

/// With sequences and embeddings, a workload gives only its lengths.
template <class Real>
io::HostBatch<Real> batch_for(const Case& timed, const io::HostBatch<float>& floats) {
  if (timed.source == "sequences") return workloads::proteins<Real>(floats);
  if (timed.source == "profiles") return workloads::profiles<Real>(floats);
  if (timed.source == "embeddings") return workloads::embeddings<Real>(floats, 512);
  return {{floats.shape, {floats.values.begin(), floats.values.end()}}, floats.lengths};
}

template <class Real>
void time_library(benchmark::State& state, Workload& workload, const Case& timed) {
  using Gaps = jobs::GapArrays<Real>;
  const auto& floats = workload.batch();
  jobs::Inputs<Real> inputs{batch_for<Real>(timed, floats),
                            timed.is_affine
                                ? Gaps::affine(workloads::gap_open, workloads::gap_extend)
                                : Gaps::linear(workloads::gap),
                            workloads::temperature};
  if (timed.has_transitions)
    inputs.transitions = workloads::transitions_by_row<Real>(floats.shape.rows);
  jobs::Direction<Real> direction;
  const auto job = job_for(timed, inputs, floats, direction);
  jobs::Runner<Real> runner(job);
  time_runs(state, inputs.batch.cells(), runner);

  const bool has_yardstick =
      timed.source == "matrices" && !timed.is_affine && !job.decoding && job.direction == nullptr;
  if (has_yardstick && !agree(runner.take_results().score, workload.yardstick_scores())) {
    any_disagreed = true;
    state.SkipWithError("the scores differ from the yardstick's");
  }
}

void time_yardstick(benchmark::State& state, Workload& workload) {
  const auto& batch = workload.batch();
  std::vector<float> scores;
  time_calls(state, batch.cells(),
             [&] { yardstick(batch, workloads::gap, workloads::temperature, scores); });
  state.counters["launches"] = 1;
  state.counters["replays"] = 0;
}

void time_reading(benchmark::State& state, Workload& workload) {
  const auto& batch = workload.batch();
  time_calls(state, batch.cells(), [&] { benchmark::DoNotOptimize(read_scores(batch)); });
  state.counters["launches"] = 1;
  state.counters["replays"] = 0;
}

void add_workload(const std::string& name, std::function<io::HostBatch<float>()> make) {
  const auto workload = std::make_shared<Workload>(std::move(make));
  const auto add = [&](const std::string& title, auto time, auto... arguments) {
    const auto run = [=](benchmark::State& state) { time(state, *workload, arguments...); };
    benchmark::RegisterBenchmark(title.c_str(), run)->Unit(benchmark::kMillisecond);
  };
  add("score/linear/" + name + "/yardstick", time_yardstick);
  add("score/linear/" + name + "/reading", time_reading);
  for (const std::string_view operation : operations) {
    for (const auto& [method, source, precision] :
         {std::tuple("auto", "matrices", Precision::exact),
          std::tuple("fast", "matrices", Precision::fast),
          std::tuple("profiles-fast", "profiles", Precision::fast)}) {
      add(joined(operation, "/transitions/", name, "/", method), time_library<float>,
          Case{operation, true, Schedule::automatic, source, precision, true});
    }
    for (const bool is_affine : {false, true}) {
      const std::string stem =
          std::string(operation) + (is_affine ? "/affine/" : "/linear/") + name + "/";
      for (const auto& [method, schedule] : detail::schedule_names) {
        add(stem + method, time_library<float>, Case{operation, is_affine, schedule});
      }
      add(stem + "fast", time_library<float>,
          Case{operation, is_affine, Schedule::automatic, "matrices", Precision::fast});
      add(stem + "double", time_library<double>, Case{operation, is_affine, Schedule::automatic});
      for (const char* source : {"sequences", "embeddings"}) {
        add(stem + source, time_library<float>,
            Case{operation, is_affine, Schedule::automatic, source});
        add(stem + source + "-fast", time_library<float>,
            Case{operation, is_affine, Schedule::automatic, source, Precision::fast});
      }
    }
  }
}

/// Two pairs at most, of a tenth of their lengths.
Shape sample_of(const Shape& shape) {
  return {std::min<std::int64_t>(shape.pairs, 2), shape.rows / 10, shape.columns / 10};
}

io::HostBatch<float> sample_of(const io::HostBatch<float>& batch) {
  auto sample = workloads::normal(sample_of(batch.shape));
  for (std::size_t pair = 0; pair < sample.lengths.size(); ++pair) {
    sample.lengths[pair] = {batch.lengths[pair].rows / 10, batch.lengths[pair].columns / 10};
  }
  return sample;
}

void add_cliff(const workloads::Cliff& cliff, const Shape& shape) {
  for (const std::string operation : {"score", "posterior"}) {
    for (const std::string method : {"auto", "fast"}) {
      const auto run = [=](benchmark::State& state) {
        // A benchmark is called several times, to find how long it takes.
        static std::pair<std::string, jobs::Inputs<float>> last;
        auto& [made, inputs] = last;
        if (std::exchange(made, cliff.name) != cliff.name) inputs = cliff.inputs(shape);
        jobs::Job<float> job{&inputs, {{cliff.mode}}};
        job.options.precision = method == "fast" ? Precision::fast : Precision::exact;
        if (operation == "posterior") job.wanted.posterior = shape;
        jobs::Runner<float> runner(job);
        time_runs(state, inputs.batch.cells(), runner);
      };
      const std::string name = joined(operation, "/affine/cliff-", cliff.name, "/", method);
      benchmark::RegisterBenchmark(name.c_str(), run)->Unit(benchmark::kMillisecond);
    }
  }
}

void add_built_in_workloads(bool is_brief) {
  const auto add = [is_brief](const std::string& name, auto make) {
    add_workload(name, [=] { return is_brief ? sample_of(make()) : make(); });
  };
  add("reference", workloads::reference);
  add("training", [] { return workloads::normal({128, 256, 256}); });
  add("ragged", workloads::ragged);
  add("long", [] { return workloads::normal({1, 4000, 4000}); });
  if (jobs::is_gpu({})) {
    add("large", [] { return workloads::normal({4096, 256, 256}); });
  }
  for (const auto& cliff : workloads::cliffs()) {
    add_cliff(cliff, is_brief ? sample_of(cliff.shape) : cliff.shape);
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
  const bool is_brief = argc == 2 && std::string_view(argv[1]) == "--brief";
  if (is_brief) --argc;
  if (argc > 3 || (argc > 1 && argv[argc - 1][0] == '-')) {
    benchmark::ReportUnrecognizedArguments(argc, argv);
    return 2;
  }
  const jobs::Session session;
  if (argc == 1) {
    add_built_in_workloads(is_brief);
  } else {
    add_file_workload(argv[1], argc == 3 ? std::optional<std::string>(argv[2]) : std::nullopt);
  }
  benchmark::AddCustomContext("backend", jobs::backend_names().front());
  benchmark::AddCustomContext("hardware", jobs::hardware_name(jobs::backend_names().front()));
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
