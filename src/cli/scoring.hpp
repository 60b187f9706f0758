#pragma once

#include "cli/settings.hpp"
#include "io/host_batch.hpp"
#include "io/memory.hpp"
#include "plan/backends.hpp"

#include <softsw/softsw.hpp>

#include <cmath>
#include <iostream>
#include <limits>
#include <string>
#include <utility>
#include <vector>

namespace softsw::cli {

/// A batch made ready to score on one back end.
template <class Real, class ExecutionSpace>
class Scoring {
  using MemorySpace = typename ExecutionSpace::memory_space;

 public:
  Scoring(const ExecutionSpace& instance, const io::HostBatch<Real>& batch,
          const Settings& settings)
      : instance_(instance),
        plan_(make_plan(instance, batch, settings.options)),
        scores_(batch.scores_on(instance)),
        lengths_(batch.lengths),
        parameters_{settings.gap, settings.temperature},
        results_("softsw::cli::results", batch.shape.pairs) {}

  /// Runs and waits.
  void run() {
    plan_.run({scores_, lengths_}, parameters_, {results_});
    instance_.fence();
  }

  [[nodiscard]] std::vector<Real> results() const { return io::to_vector(results_); }

 private:
  using BatchPlan = Plan<Real, ExecutionSpace>;

  static BatchPlan make_plan(const ExecutionSpace& instance, const io::HostBatch<Real>& batch,
                             const Options& options) {
    if (detail::runs_on_host<ExecutionSpace>) {
      io::check_memory("scoring it", double(BatchPlan::workspace_bytes(batch.shape, options)) +
                                         double(batch.scores.size() * sizeof(Real)));
    }
    return BatchPlan(instance, batch.shape, options);
  }

  ExecutionSpace instance_;
  BatchPlan plan_;
  Kokkos::View<const Real***, Kokkos::LayoutRight, MemorySpace> scores_;
  Lengths lengths_;
  Parameters<Real, MemorySpace> parameters_;
  Kokkos::View<Real*, MemorySpace> results_;
};

/// Prints the whole table, or refuses and prints nothing.
template <class Real>
void print_scores(const std::vector<Real>& scores) {
  for (std::size_t pair = 0; pair < scores.size(); ++pair) {
    if (scores[pair] < std::numeric_limits<Real>::infinity()) continue;
    throw Error("the score of pair " + std::to_string(pair) +
                " is out of range: it must be finite, and under 9e13 times the temperature. "
                "Scale the scores down, or raise the temperature");
  }
  std::cout.precision(std::numeric_limits<Real>::max_digits10);
  std::cout << "pair\tscore\n";
  for (std::size_t pair = 0; pair < scores.size(); ++pair) {
    std::cout << pair << '\t' << scores[pair] << '\n';
  }
}

}  // namespace softsw::cli
