#include "app/workloads/reference.hpp"
#include "app/call/job.hpp"
#include "app/call/session.hpp"
#include "app/cli/commands.hpp"
#include "app/cli/table.hpp"

#include <algorithm>
#include <chrono>
#include <iomanip>

namespace softsw::cli {
namespace {

/// The seconds of each call, in ascending order, over at least 5 calls and 0.1 s.
std::vector<double> time_calls(jobs::Runner<float>& runner) {
  std::vector<double> seconds;
  for (double total = 0; seconds.size() < 5 || total < 0.1; total += seconds.back()) {
    const auto start = std::chrono::steady_clock::now();
    runner.run();
    seconds.push_back(
        std::chrono::duration<double>(std::chrono::steady_clock::now() - start).count());
  }
  std::sort(seconds.begin(), seconds.end());
  return seconds;
}

jobs::GapArrays<float> gaps_of(const GapFlags& gap) {
  if (gap.open)
    return jobs::GapArrays<float>::affine(*to_number(*gap.open), *to_number(*gap.extend));
  return jobs::GapArrays<float>::linear(gap.linear ? *to_number(*gap.linear) : workloads::gap);
}

}  // namespace

int run_reference(const ReferenceFlags& flags, const Settings& settings) {
  const jobs::Inputs<float> inputs{workloads::reference(), gaps_of(settings.gap),
                                   settings.temperature.value_or(1)};
  const jobs::Session session(settings.backend, settings.threads);
  jobs::Runner<float> runner({&inputs, settings.options, settings.backend});
  if (flags.is_untimed) runner.run();
  const auto seconds = flags.is_untimed ? std::vector<double>() : time_calls(runner);
  const auto scores = runner.take_results().score;
  check_in_range(scores);
  Table<float>{{{"score", scores}}}.print();
  if (flags.is_untimed) return 0;

  const double median = seconds[seconds.size() / 2];
  const auto& batch = inputs.batch;
  std::cerr << std::setprecision(3) << batch.shape.pairs << " pairs, " << batch.cells()
            << " cells: " << median * 1e3 << " ms, " << double(batch.cells()) / median / 1e9
            << " GCUPS (median of " << seconds.size() << " calls; "
            << jobs::hardware_name(settings.backend)
            << ", threads: " << jobs::backend_threads(settings.backend) << ")\n";
  return 0;
}

}  // namespace softsw::cli
