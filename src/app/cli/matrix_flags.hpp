#pragma once

// The flags of the subcommands that read arrays.

#include "app/cli/flags.hpp"

#include <cmath>

namespace softsw::cli {

/// Adds --gap-SUFFIX, --gap-open-SUFFIX and --gap-extend-SUFFIX.
inline void add_gap_flags(CLI::App& matrix, const std::string& suffix, GapFlags& flags,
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

/// A flag that is given once for each transition, as NAME=TEXT.
inline void add_transition_flag(CLI::App& matrix, const std::string& flag, TransitionFlags& texts,
                                const std::string& help, bool takes_numbers) {
  const auto set = [&texts, flag, takes_numbers](const std::vector<std::string>& all) {
    detail::Names<int> names;
    for (int which = 0; which < detail::Transition::count; ++which)
      names.emplace_back(detail::transition_names[which].input, which);
    for (const std::string& given : all) {
      try {
        const std::size_t sign = given.find('=');
        if (sign == std::string::npos || sign + 1 == given.size())
          refuse("'", given, "' must be a transition's name, '=' and ",
                 takes_numbers ? "a number or " : "", "a file");
        const std::string name = given.substr(0, sign);
        std::string text = given.substr(sign + 1);
        if (const std::string fault = is_number(true)(text); takes_numbers && !fault.empty())
          refuse(fault);
        if (!texts.emplace(detail::named("the transition", name, names), text).second)
          refuse(name, " is given twice");
      } catch (const Error& error) {
        throw CLI::ValidationError(flag, error.what());
      }
    }
  };
  matrix.add_option_function<std::vector<std::string>>(flag, set, help)
      ->type_name(takes_numbers ? "NAME=NUMBER|FILE" : "NAME=FILE")
      ->allow_extra_args(false);
}

inline void add_derivatives(CLI::App& matrix, MatrixFlags& flags) {
  matrix.option_defaults()->group("Derivatives");
  add_text(matrix, "--posterior", flags.posterior, "Write the probability of each match");
  add_matches(matrix, flags.matches, flags.least_probability);
  matrix.add_flag(
      "--gradients", flags.gradients,
      "Add columns: each pair's derivatives by the gap scores, transitions and temperature");
  add_gap_flags(matrix, "gradient", flags.gap_gradient,
                "Write the scores' sum's gradient, shaped as ", false);
  add_transition_flag(matrix, "--transition-gradient", flags.transition_gradients,
                      "The same for a transition that is given", false);
  add_text(matrix, "--weights", flags.weights, "One factor a pair for every derivative");

  matrix.option_defaults()->group("Second derivatives");
  add_text(matrix, "--cotangent", flags.cotangent,
           "C: add columns with the derivatives of sum(C * posterior)", "NUMBER|FILE");
  add_gap_flags(matrix, "cotangent", flags.gap_cotangent, "The same for the gradient by ", true);
  add_transition_flag(matrix, "--transition-cotangent", flags.transition_cotangents,
                      "The same for the gradient by a transition", true);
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
  add_transition_flag(matrix, "--transition-vjp", flags.transition_vjps,
                      "Write that sum's derivative by a transition", false);
}

inline void add_array_flags(CLI::App& matrix, MatrixFlags& flags, Settings& settings) {
  add_text(matrix, "--lengths", flags.lengths,
           "A .npy file of pairs x 2: the rows and columns that are not padding");
  add_settings(matrix, settings, Gaps::numbers_or_files);
  matrix.option_defaults()->group("Model");
  add_transition_flag(matrix, "--transition", flags.transitions,
                      "The score of mm, mi, md, im, ii, id, dm, di, dd, start or end; it overrides "
                      "the gap scores and --turns",
                      true);
  add_derivatives(matrix, flags);

  matrix.option_defaults()->group("Alignments");
  add_choice(matrix, "--decode", flags.decoder, detail::decoder_names,
             "Add coordinates and a CIGAR: of the best path, of the one with the greatest expected "
             "accuracy, or of samples");
  auto* samples = matrix.add_option("--samples", flags.samples, "How many for each pair")
                      ->check(CLI::Range(1, 1'000'000'000).description(""))
                      ->capture_default_str();
  auto* seed = matrix.add_option("--seed", flags.seed, "For the samples")
                   ->check(is_number())
                   ->capture_default_str();
  auto* span_cost = add_span_cost(matrix, flags.span_cost);

  matrix.callback([&flags, samples, seed, span_cost] {
    if (span_cost->count() > 0 && flags.decoder != Decoder::accurate) {
      throw CLI::RequiresError("--span-cost", "--decode accurate");
    }
    if ((flags.vjp || flags.gap_vjp.any() || !flags.transition_vjps.empty() ||
         flags.embedding_vjps.queries || flags.embedding_vjps.targets) &&
        !flags.has_direction()) {
      throw CLI::RequiresError("a VJP", "--cotangent");
    }
    if (samples->count() + seed->count() > 0 && flags.decoder != Decoder::sample) {
      throw CLI::RequiresError(samples->count() > 0 ? "--samples" : "--seed", "--decode sample");
    }
  });
}

inline void add_matrix_flags(CLI::App& matrix, MatrixFlags& flags, Settings& settings) {
  matrix
      .add_option("SCORES", flags.scores,
                  "pairs x n x m, or n x m. float64 gives results in double, all else in float")
      ->type_name("FILE")
      ->required();
  add_array_flags(matrix, flags, settings);
  matrix.footer(R"(Examples:
  softsw matrix scores.npy
  softsw matrix scores.npy --lengths lengths.npy --gap -1 --temperature 0.5 > scores.tsv
  softsw matrix scores.npy --preset dedal --gap-open -3 --gap-extend -1 --posterior p.npy --gradients
  softsw matrix scores.npy --gap gaps.npy --gap-gradient d_gaps.npy
  softsw matrix scores.npy --gap -3 --transition dd=-1 --transition mm=rows.npy --transition-gradient mm=d.npy
  softsw matrix scores.npy --gap -1 --cotangent d_p.npy --vjp d_scores.npy
  softsw matrix scores.npy --mode global --gap -1 --decode sample --samples 10 --seed 7

In the lists of the model's and the computation's values, the first is the default.)");
}

inline void add_embeddings_flags(CLI::App& command, MatrixFlags& flags, Settings& settings) {
  command
      .add_option("QUERIES", flags.queries,
                  "pairs x n x d, or n x d for one that serves every pair")
      ->type_name("FILE")
      ->required();
  command.add_option("TARGETS", flags.targets, "pairs x m x d, or m x d")
      ->type_name("FILE")
      ->required();
  add_array_flags(command, flags, settings);
  command.option_defaults()->group("Derivatives");
  add_text(command, "--query-gradient", flags.embedding_gradients.queries,
           "Write the scores' sum's gradient, shaped as QUERIES");
  add_text(command, "--target-gradient", flags.embedding_gradients.targets, "The same for TARGETS");
  command.option_defaults()->group("Second derivatives");
  add_text(command, "--query-vjp", flags.embedding_vjps.queries,
           "Write that sum's derivative by QUERIES");
  add_text(command, "--target-vjp", flags.embedding_vjps.targets, "The same for TARGETS");
  command.footer(R"(Examples:
  softsw embeddings a.npy b.npy --gap -1 --decode best
  softsw embeddings a.npy reference.npy --lengths lengths.npy --gap -1 --posterior p.npy
  softsw embeddings a.npy b.npy --gap -1 --cotangent d_p.npy --query-vjp d_a.npy --target-vjp d_b.npy

The score of a match is the dot product of the two vectors.)");
}

}  // namespace softsw::cli
