#include "cli/commands.hpp"
#include "cli/flags.hpp"

#include <CLI/CLI.hpp>

#include <cerrno>
#include <cmath>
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
  softsw matrix scores.npy --preset dedal --gap-open -3 --gap-extend -1 --posterior p.npy --gradients
  softsw matrix scores.npy --gap gaps.npy --gap-gradient d_gaps.npy
  softsw matrix scores.npy --gap -1 --cotangent d_p.npy --vjp d_scores.npy
  softsw matrix scores.npy --mode global --gap -1 --decode sample --samples 10 --seed 7

In the lists of the model's and the computation's values, the first is the default.)";

constexpr const char* reference_examples = R"(Examples:
  softsw reference
  softsw reference --schedule graph > /dev/null)";

constexpr const char* examples = R"(Examples:
  softsw reference
  softsw matrix scores.npy --lengths lengths.npy --gap -1 --temperature 0.5
  softsw matrix --help)";

/// Adds --gap-SUFFIX, --gap-open-SUFFIX and --gap-extend-SUFFIX.
void add_gap_flags(CLI::App& matrix, const std::string& suffix, GapFlags& flags,
                   const std::string& help, bool takes_numbers) {
  const auto add = [&](const std::string& gap, Text& text) {
    auto* option = add_text(matrix, gap + "-" + suffix, text, help + gap,
                            takes_numbers ? "NUMBER|FILE" : "FILE");
    return takes_numbers ? option->check(is_number(true)) : option;
  };
  add("--gap", flags.linear)->excludes("--gap-open");
  add("--gap-open", flags.open)->needs("--gap-open");
  add("--gap-extend", flags.extend)->needs("--gap-extend");
}

void add_derivatives(CLI::App& matrix, MatrixFlags& flags) {
  matrix.option_defaults()->group("Derivatives");
  add_text(matrix, "--posterior", flags.posterior, "Write the probability of each match");
  matrix.add_flag("--gradients", flags.gradients,
                  "Add columns: each pair's derivatives by the gap scores and the temperature");
  add_gap_flags(matrix, "gradient", flags.gap_gradient,
                "Write the scores' sum's gradient, shaped as ", false);
  add_text(matrix, "--weights", flags.weights, "One factor a pair for every derivative");

  matrix.option_defaults()->group("Second derivatives");
  add_text(matrix, "--cotangent", flags.cotangent,
           "C: add columns with the derivatives of sum(C * posterior)", "NUMBER|FILE");
  add_gap_flags(matrix, "cotangent", flags.gap_cotangent, "The same for the gradient by ", true);
  const auto set_temperature = [&flags](double value) {
    if (!std::isfinite(value))
      throw CLI::ValidationError("--temperature-cotangent", "it must be finite");
    flags.temperature_cotangent = value;
  };
  matrix
      .add_option_function<double>("--temperature-cotangent", set_temperature,
                                   "The same for the entropy")
      ->check(is_number());
  add_text(matrix, "--vjp", flags.vjp, "Write that sum's derivative by the scores");
  add_gap_flags(matrix, "vjp", flags.gap_vjp, "Write that sum's derivative by ", false);
}

void add_matrix_flags(CLI::App& matrix, MatrixFlags& flags, Settings& settings) {
  matrix
      .add_option("SCORES", flags.scores,
                  "pairs x n x m, or n x m. float64 gives results in double, all else in float")
      ->type_name("FILE")
      ->required();
  add_text(matrix, "--lengths", flags.lengths,
           "A .npy file of pairs x 2: the rows and columns that are not padding");
  add_settings(matrix, settings, true);
  add_derivatives(matrix, flags);

  matrix.option_defaults()->group("Alignments");
  add_choice<Decoder>(
      matrix, "--decode", flags.decoder,
      {{"best", Decoder::best}, {"accurate", Decoder::accurate}, {"sample", Decoder::sample}},
      "Add coordinates and a CIGAR: of the best path, of the one with the greatest expected "
      "accuracy, or of samples");
  auto* samples = matrix.add_option("--samples", flags.samples, "How many for each pair")
                      ->check(CLI::Range(1, 1'000'000'000).description(""))
                      ->capture_default_str();
  auto* seed = matrix.add_option("--seed", flags.seed, "For the samples")
                   ->check(is_number())
                   ->capture_default_str();

  matrix.callback([&flags, samples, seed] {
    if ((flags.vjp || flags.gap_vjp.any()) && !flags.has_direction()) {
      throw CLI::RequiresError("a VJP", "--cotangent");
    }
    if (samples->count() + seed->count() > 0 && flags.decoder != Decoder::sample) {
      throw CLI::RequiresError(samples->count() > 0 ? "--samples" : "--seed", "--decode sample");
    }
  });
}

int run(int argc, char** argv) {
  CLI::App app("Smooth (differentiable) Smith-Waterman alignment.", "softsw");
  app.set_version_flag("--version", jobs::version_text());
  app.footer(examples);
  app.require_subcommand(0, 1);

  MatrixFlags matrix_flags;
  Settings matrix_settings;
  CLI::App& matrix = *app.add_subcommand("matrix", "Align the score matrices in a .npy file");
  add_matrix_flags(matrix, matrix_flags, matrix_settings);
  matrix.footer(matrix_examples);

  Settings reference_settings;
  CLI::App& reference =
      *app.add_subcommand("reference", "Score and time the built-in reference workload");
  add_settings(reference, reference_settings, false);
  reference.footer(reference_examples);

  try {
    app.parse(argc, argv);
  } catch (const CLI::ParseError& error) {
    return app.exit(error) == 0 ? 0 : exit_misused;
  }
  if (matrix.parsed()) {
    run_matrix(matrix_flags, matrix_settings);
  } else if (reference.parsed()) {
    run_reference(reference_settings);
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
