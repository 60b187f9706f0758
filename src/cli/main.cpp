#include "cli/commands.hpp"

#include <CLI/CLI.hpp>

#include <cerrno>
#include <exception>
#include <iostream>
#include <system_error>

namespace softsw::cli {
namespace {

constexpr int exit_refused = 1;
constexpr int exit_misused = 2;

constexpr const char* matrix_examples = R"(Examples:
  softsw matrix scores.npy
  softsw matrix scores.npy --lengths lengths.npy --gap -1 --temperature 0.5 > scores.tsv
  softsw matrix scores.npy --schedule diagonal --backend serial)";

constexpr const char* reference_examples = R"(Examples:
  softsw reference
  softsw reference --schedule graph > /dev/null)";

constexpr const char* examples = R"(Examples:
  softsw reference
  softsw matrix scores.npy --lengths lengths.npy --gap -1 --temperature 0.5
  softsw matrix --help)";

void add_settings(CLI::App& command, Settings& settings) {
  // CLI11 would read an empty argument, such as an unset shell variable, as 0.
  const auto number = CLI::Validator(CLI::Number).description("");
  command.add_option("--gap", settings.gap, "Added for each gap step, so negative ones penalise")
      ->check(number)
      ->capture_default_str();
  command
      .add_option("--temperature", settings.temperature,
                  "The lower, the more the best alignment dominates")
      ->check(number)
      ->capture_default_str();

  const auto set_schedule = [&settings](const std::string& chosen) {
    for (const auto& [name, schedule] : schedule_names) {
      if (name == chosen) settings.options.schedule = schedule;
    }
  };
  command
      .add_option_function<std::string>(
          "--schedule", set_schedule, "How the work is cut into launches; the scores are the same")
      ->check(CLI::IsMember(schedule_names))
      ->default_str("auto");

  settings.backend = backend_names().front();
  command.add_option("--backend", settings.backend, "Where to compute")
      ->check(CLI::IsMember(backend_names()))
      ->capture_default_str();
}

int run(int argc, char** argv) {
  CLI::App app("Smooth (differentiable) Smith-Waterman alignment.", "softsw");
  app.set_version_flag("--version", version_text());
  app.footer(examples);
  app.require_subcommand(0, 1);

  MatrixFiles files;
  Settings matrix_flags;
  CLI::App& matrix = *app.add_subcommand("matrix", "Score the matrices in a .npy file");
  matrix
      .add_option("SCORES", files.scores,
                  "pairs x n x m, or n x m. float64 is computed in double, all else in float")
      ->type_name("FILE")
      ->required();
  matrix
      .add_option_function<std::string>(
          "--lengths", [&](const std::string& path) { files.lengths = path; },
          "A .npy file of pairs x 2: the rows and columns that are not padding")
      ->type_name("FILE");
  add_settings(matrix, matrix_flags);
  matrix.footer(matrix_examples);

  Settings reference_flags = reference_settings();
  CLI::App& reference =
      *app.add_subcommand("reference", "Score and time the built-in reference workload");
  add_settings(reference, reference_flags);
  reference.footer(reference_examples);

  try {
    app.parse(argc, argv);
  } catch (const CLI::ParseError& error) {
    return app.exit(error) == 0 ? 0 : exit_misused;
  }
  if (matrix.parsed()) {
    run_matrix(files, matrix_flags);
  } else if (reference.parsed()) {
    run_reference(reference_flags);
  } else {
    std::cerr << app.help();
    return exit_misused;
  }
  return 0;
}

}  // namespace
}  // namespace softsw::cli

int main(int argc, char** argv) {
  try {
    const int status = softsw::cli::run(argc, argv);
    if (!std::cout.flush()) {
      throw std::system_error(errno, std::generic_category(), "cannot write to standard output");
    }
    return status;
  } catch (const std::exception& error) {
    std::cerr << "softsw: " << error.what() << '\n';
    return softsw::cli::exit_refused;
  }
}
