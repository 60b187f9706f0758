#include "cli/commands.hpp"
#include "cli/scoring.hpp"
#include "cli/session.hpp"
#include "workloads/workloads.hpp"

#include <algorithm>
#include <iomanip>

namespace softsw::cli {
namespace {

/// The seconds of each call, in ascending order, over at least 5 calls and 0.1 s.
template <class Call>
std::vector<double> time_calls(Call call) {
  std::vector<double> seconds;
  for (const Kokkos::Timer total; seconds.size() < 5 || total.seconds() < 0.1;) {
    const Kokkos::Timer timer;
    call();
    seconds.push_back(timer.seconds());
  }
  std::sort(seconds.begin(), seconds.end());
  return seconds;
}

}  // namespace

Settings reference_settings() { return {workloads::gap, workloads::temperature, {}, {}}; }

void run_reference(const Settings& settings) {
  const auto batch = workloads::reference();
  on_backend(settings.backend, [&](const auto& instance) {
    Scoring scoring(instance, batch, settings);
    const auto seconds = time_calls([&] { scoring.run(); });
    const double median = seconds[seconds.size() / 2];
    print_scores(scoring.results());
    std::cerr << std::setprecision(3) << batch.shape.pairs << " pairs, " << batch.cells()
              << " cells: " << median * 1e3 << " ms, " << double(batch.cells()) / median / 1e9
              << " GCUPS (median of " << seconds.size() << " calls; " << settings.backend
              << ", threads: " << instance.concurrency() << ")\n";
  });
}

}  // namespace softsw::cli
