#include "cli/commands.hpp"
#include "cli/scoring.hpp"
#include "cli/session.hpp"
#include "io/batch_files.hpp"
#include "plan/checks.hpp"

namespace softsw::cli {
namespace {

template <class Real>
void score_file(const io::HostBatch<Real>& batch, const std::string& path,
                const Settings& settings) {
  on_backend(settings.backend, [&](const auto& instance) {
    io::about_file(path, [&] {
      Scoring scoring(instance, batch, settings);
      scoring.run();
      print_scores(scoring.results());
    });
  });
}

}  // namespace

void run_matrix(const MatrixFiles& files, const Settings& settings) {
  // Before a long read, and so that the file is not blamed.
  detail::check_gap(settings.gap);
  detail::check_temperature(settings.temperature);
  std::visit([&](const auto& batch) { score_file(batch, files.scores, settings); },
             io::read_batch(files.scores, files.lengths));
}

}  // namespace softsw::cli
