#include "app/call/session.hpp"
#include "app/cli/commands.hpp"
#include "app/cli/launch.hpp"
#include "app/cli/messages.hpp"
#include "app/io/output_files.hpp"
#include "app/search/driver.hpp"
#include "app/search/progress.hpp"

#include <unistd.h>

#include <atomic>
#include <csignal>
#include <optional>

namespace softsw::cli {
namespace {

std::atomic<bool> is_asked_to_stop{false};

/// A second Ctrl-C ends the process at once.
void stop_on_signals() {
  for (const int signal : {SIGTERM, SIGINT, SIGUSR1}) {
    struct sigaction action {};
    action.sa_handler = [](int /*signal*/) { is_asked_to_stop = true; };
    action.sa_flags = int(SA_RESTART | (signal == SIGINT ? SA_RESETHAND : 0));
    sigaction(signal, &action, nullptr);
  }
}

SearchSummary search_and_show(const SearchFlags& flags, const Settings& settings,
                              const search_detail::Ranks& ranks) {
  const bool is_first = ranks.rank() == 0;
  Search request = with_settings(flags.request, settings);
  request.should_stop = [] { return is_asked_to_stop.load(); };
  request.on_start = [&](const SearchStart& start) {
    stop_on_signals();
    if (is_first) print_warnings(start.warnings);
    if (!is_first || flags.is_quiet) return;
    print_notes(start.notes);
    print_method(start.scoring, settings.options.model);
    if (start.resumes) std::cerr << "softsw: resuming from the checkpoint\n";
  };
  search_detail::ProgressDisplay display(std::cerr, isatty(STDERR_FILENO) != 0,
                                         flags.progress_seconds);
  if (is_first && !flags.is_quiet)
    request.on_progress = [&](const SearchProgress& progress) { display.show(progress); };
  return search_detail::run(request, ranks);
}

}  // namespace

int run_search(const SearchFlags& flags, const Settings& settings) {
  const Launch launch;
  const search_detail::Ranks& ranks = launch.ranks();
  // Rank 0 speaks before MPI ends, since a launcher kills the job as soon as one rank has failed.
  const auto say = [&](const std::string& message) {
    if (ranks.rank() == 0) std::cerr << "softsw: " + message + "\n";
    ranks.together([] {});
  };
  try {
    std::optional<jobs::Session> session;
    ranks.together(
        [&] { session.emplace(settings.backend, settings.threads, launch.neighbours()); });
    const SearchSummary summary = search_and_show(flags, settings, ranks);
    if (ranks.rank() == 0 && summary.touches_band) print_warnings({search_detail::band_warning()});
    if (!summary.is_finished) {
      const Search& request = flags.request;
      say(request.checkpoint.empty() && io::OutputFiles::is_standard_output(request.output)
              ? "stopped. A search to standard output saves its work only with --checkpoint"
              : "stopped, with the work so far saved. The same command resumes it");
      return exit_stopped;
    }
    if (ranks.rank() != 0 || flags.is_quiet) return 0;
    if (summary.cut_queries > 0) print_notes({search_detail::cut_note(summary.cut_queries)});
    search_detail::print_summary(std::cerr, summary);
    return 0;
  } catch (const Error& error) {
    say(error.what());
    return exit_refused;
  } catch (const std::exception& error) {
    // The other ranks know nothing of it. To end without MPI's consent has the launcher end them.
    std::cerr << "softsw: rank " << ranks.rank() << ": " << io::cause_of(error) << std::endl;
    std::_Exit(exit_refused);
  }
}

}  // namespace softsw::cli
