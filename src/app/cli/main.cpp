#include "app/call/kernel_log.hpp"
#include "app/cli/commands.hpp"
#include "app/cli/launch.hpp"
#include "app/cli/matrix_flags.hpp"
#include "app/cli/messages.hpp"
#include "app/cli/sequence_flags.hpp"
#include "app/io/errors.hpp"

#include <CLI/CLI.hpp>

#ifdef __GLIBC__
#include <malloc.h>
#endif

#include <array>
#include <csignal>
#include <exception>
#include <functional>
#include <iostream>
#include <memory>

namespace softsw::cli {
namespace {

constexpr const char* reference_examples = R"(Examples:
  softsw reference
  softsw reference --schedule graph > /dev/null)";

constexpr const char* examples = R"(Examples:
  softsw align queries.fa targets.fa --format text
  softsw search queries.fa database.fa.gz > hits.tsv
  softsw matrix scores.npy --lengths lengths.npy --gap -1 --temperature 0.5
  softsw align --help

The Python package's softsw also has embed, for a search by embeddings.)";

/// Adds a subcommand, and returns what runs it if it is chosen.
template <class Flags>
std::function<std::optional<int>()> add_command(CLI::App& app, const std::string& name,
                                                const std::string& help,
                                                void (*add_flags)(CLI::App&, Flags&, Settings&),
                                                int (*run)(const Flags&, const Settings&)) {
  const auto given = std::make_shared<std::pair<Flags, Settings>>();
  CLI::App* command = app.add_subcommand(name, help);
  add_flags(*command, given->first, given->second);
  return [=]() -> std::optional<int> {
    if (!command->parsed()) return {};
    const auto& [flags, settings] = *given;
    std::optional<jobs::KernelLog> log;
    if (settings.is_verbose) log.emplace();
    const int status = run(flags, settings);
    if (log && is_first_rank()) print_notes(log->lines());
    return status;
  };
}

void add_reference_flags(CLI::App& reference, ReferenceFlags& flags, Settings& settings) {
  reference.add_flag("--untimed", flags.is_untimed, "Score it once, and give no speed");
  add_settings(reference, settings, Gaps::numbers);
  reference.footer(reference_examples);
}

void add_fasta_flags(CLI::App& fasta, FastaFlags& flags, Settings& /*settings*/) {
  fasta.add_option("FILE", flags.path, "Any that align reads; - for standard input")->required();
  fasta.footer("Example:\n  softsw fasta reads.fq.gz > reads.fa");
}

int run(int argc, char** argv) {
  CLI::App app("Smooth (differentiable) Smith-Waterman alignment.", "softsw");
  app.set_version_flag("--version", jobs::version_text());
  app.footer(examples);
  app.require_subcommand(0, 1);
  const std::array commands{
      add_command(app, "align", "Align the sequences of two files", add_align_flags, run_align),
      add_command(app, "search", "Find each query's best targets, alone or under MPI",
                  add_search_flags, run_search),
      add_command(app, "matrix", "Align the score matrices in a .npy file", add_matrix_flags,
                  run_matrix),
      add_command(app, "embeddings", "Align the embeddings in two .npy files", add_embeddings_flags,
                  run_matrix),
      add_command(app, "fasta",
                  "Print sequences as they are read: a name and a line of letters each",
                  add_fasta_flags, run_fasta),
      add_command(app, "reference", "Score and time the built-in reference workload",
                  add_reference_flags, run_reference)};

  try {
    app.parse(argc, argv);
  } catch (const CLI::ParseError& error) {
    // Any failure would have a launcher kill the one rank that says why.
    if (!is_first_rank() && app.got_subcommand("search")) return 0;
    return app.exit(error) == 0 ? 0 : exit_misused;
  }
  for (const auto& run_if_chosen : commands) {
    if (const auto status = run_if_chosen()) return *status;
  }
  std::cerr << app.help();
  return exit_misused;
}

}  // namespace
}  // namespace softsw::cli

int main(int argc, char** argv) {
  // A limit on the size of files then fails a write as a full disk does.
  std::signal(SIGXFSZ, SIG_IGN);
#ifdef __GLIBC__
  // Each batch frees a workspace that the next one needs. Fresh pages would cost a tenth of the
  // time.
  mallopt(M_MMAP_THRESHOLD, 32 << 20);
  mallopt(M_TRIM_THRESHOLD, 64 << 20);
#endif
  try {
    const int status = softsw::cli::run(argc, argv);
    softsw::cli::flush_output();
    return status;
  } catch (const std::exception& error) {
    std::cerr << "softsw: " << softsw::io::cause_of(error) << '\n';
    return softsw::cli::exit_refused;
  }
}
