#pragma once

// A Call that owns its arrays, on the host: for the command, the benchmark and the tests.

#include "app/call/caller.hpp"
#include "app/call/kernel_log.hpp"
#include "app/io/host_batch.hpp"
#include "base/text.hpp"

#include <limits>
#include <map>
#include <memory>
#include <optional>
#include <string>
#include <vector>

namespace softsw::jobs {

/// Linear, unless it has `extend`.
template <class Real>
struct GapArrays {
  io::HostArray<Real> open = io::HostArray<Real>::number(0);
  std::optional<io::HostArray<Real>> extend = {};

  static GapArrays linear(double gap) { return {io::HostArray<Real>::number(gap)}; }
  static GapArrays affine(double open, double extend) {
    return {io::HostArray<Real>::number(open), io::HostArray<Real>::number(extend)};
  }
};

/// By their numbers in detail::Transition.
template <class Real>
using TransitionArrays = std::map<int, io::HostArray<Real>>;

template <class Real>
struct Inputs {
  io::HostBatch<Real> batch;
  GapArrays<Real> gap = {};
  double temperature = 1;
  /// Empty for none.
  std::vector<Real> weights = {};
  TransitionArrays<Real> transitions = {};
};

template <class Real>
struct Direction {
  io::HostArray<Real> scores = io::HostArray<Real>::number(0);
  GapArrays<Real> gap = {};
  double temperature = 0;
  TransitionArrays<Real> transitions = {};
};

/// The shape of each derivative that is wanted.
struct Wanted {
  std::optional<Shape> posterior = {};
  std::optional<Shape> d_open = {};
  std::optional<Shape> d_extend = {};
  std::optional<Shape> d_temperature = {};
  /// Of sequences, or of profiles.
  std::optional<Shape> d_table = {};
  std::optional<Shape> d_queries = {};
  std::optional<Shape> d_targets = {};
  /// Pairs x rows x 1: where to probe the posterior.
  std::optional<io::HostArray<std::int64_t>> probed_columns = {};
  // For a decoding, which can give the posterior too: the scores, and the matches' posteriors.
  bool score = false;
  bool confidence = false;
  /// Beside a direction, where `score` is a derivative.
  bool plain_score = false;
  std::map<int, Shape> d_transitions = {};
};

template <class Real>
struct Job {
  const Inputs<Real>* inputs;
  Options options = {};
  /// Empty for the default.
  std::string backend = {};
  Wanted wanted = {};
  /// Makes it the Hessian's product.
  const Direction<Real>* direction = nullptr;
  /// Makes it a decoding.
  std::optional<Decoding> decoding = {};
  std::int64_t paths_per_pair = 1;
  detail::Warping warping = detail::Warping::none;
  /// Pairs x rows x 1: makes it the logarithm of these alignments' probabilities.
  const io::HostArray<std::int64_t>* known_columns = nullptr;
};

template <class Real>
struct Results {
  std::vector<Real> score;
  io::HostArray<Real> posterior;
  io::HostArray<Real> d_open;
  io::HostArray<Real> d_extend;
  io::HostArray<Real> d_temperature;
  io::HostArray<Real> d_table;
  io::HostArray<Real> d_queries;
  io::HostArray<Real> d_targets;
  io::HostArray<Real> probed;
  std::vector<Alignment> alignments;
  std::vector<Real> plain_score = {};
  TransitionArrays<Real> d_transitions = {};
};

/// A job with its plan made and its data in place.
template <class Real>
class Runner {
 public:
  /// The arrays that the job names must outlive the runner.
  explicit Runner(const Job<Real>& job);

  void run() {
    caller_->run();
    caller_->wait();
  }

  [[nodiscard]] std::vector<Hit> find_hits(const HitLimits& limits) const {
    return caller_->find_hits(limits);
  }

  [[nodiscard]] std::vector<Match> find_matches(double least) const {
    return caller_->find_matches(least);
  }

  /// Call it once, after the last run.
  Results<Real> take_results() {
    results_.alignments = caller_->finish();
    if (KernelLog* log = KernelLog::current()) log->add(choices_, tiles_);
    return std::move(results_);
  }

 private:
  Results<Real> results_;
  std::vector<detail::Choice> choices_;
  KernelLog::Counts tiles_{};
  std::unique_ptr<Caller> caller_;
};

/// Refuses a job whose options are wrong, or that needs more memory than its limit or the machine.
template <class Real>
void check(const Job<Real>& job);

/// Refuses what the library gives for a pair beyond its range.
template <class Real, class NameOfPair>
void check_in_range(Real score, NameOfPair name_of_pair) {
  if (score < std::numeric_limits<Real>::infinity()) return;
  refuse("the score of ", name_of_pair(),
         " is out of range: it must be finite, and under 9e13 times the temperature. "
         "Scale the scores down, or raise the temperature or set it to 0");
}

template <class Real>
Results<Real> run(const Job<Real>& job) {
  Runner<Real> runner(job);
  runner.run();
  return runner.take_results();
}

}  // namespace softsw::jobs
