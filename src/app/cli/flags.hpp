#pragma once

// The flags that every subcommand takes.

#include "app/call/session.hpp"
#include "app/cli/settings.hpp"

#include <CLI/CLI.hpp>

#include <filesystem>
#include <string>
#include <utility>
#include <vector>

namespace softsw::cli {

/// CLI11 would read an empty argument, such as an unset shell variable, as 0.
inline CLI::Validator is_number(bool or_file = false) {
  const auto check = [or_file](const std::string& text) -> std::string {
    std::error_code ignored;
    const bool is_file =
        std::filesystem::path(text).extension() == ".npy" || std::filesystem::exists(text, ignored);
    if (to_number(text) || (or_file && is_file)) return "";
    return "'" + text + "' is not a number" + (or_file ? " or a file" : "");
  };
  return {check, ""};
}

inline CLI::Option* add_text(CLI::App& command, const std::string& name, Text& text,
                             const std::string& help, const std::string& type = "FILE") {
  const auto set = [&text](const std::string& given) { text = given; };
  const auto check = [](const std::string& given) { return given.empty() ? "it is empty" : ""; };
  return command.add_option_function<std::string>(name, set, help)
      ->type_name(type)
      ->check(check, "");
}

inline CLI::Option* add_number(CLI::App& command, const std::string& name,
                               std::optional<double>& number, const std::string& help) {
  const auto set = [&number](const std::string& given) { number = to_number(given); };
  return command.add_option_function<std::string>(name, set, help)
      ->type_name("NUMBER")
      ->check(is_number());
}

inline CLI::Option* add_count(CLI::App& command, const std::string& name,
                              std::optional<std::int64_t>& count, const std::string& help) {
  const auto set = [&count](std::int64_t given) { count = given; };
  return command.add_option_function<std::int64_t>(name, set, help)
      ->check(CLI::PositiveNumber.description(""));
}

inline void add_matches(CLI::App& command, Text& path, double& least) {
  auto* file = add_text(command, "--matches", path, "Write a table of the likely matches alone");
  command.add_option("--least-probability", least, "Of a match in that table")
      ->check(is_number())
      ->capture_default_str()
      ->needs(file);
}

inline CLI::Option* add_span_cost(CLI::App& command, double& cost) {
  return command
      .add_option("--span-cost", cost,
                  "What an accurate path pays for each position that it spans, up to 0.5")
      ->check(is_number())
      ->capture_default_str();
}

template <class Value, class Target>
CLI::Option* add_choice(CLI::App& command, const std::string& name, Target& target,
                        const detail::Names<Value>& choices, const std::string& help) {
  std::vector<std::string> words;
  words.reserve(choices.size());
  for (const auto& choice : choices) words.push_back(choice.first);
  const auto set = [&target, choices](const std::string& chosen) {
    for (const auto& [word, value] : choices) {
      if (word == chosen) target = value;
    }
  };
  return command.add_option_function<std::string>(name, set, help)->check(CLI::IsMember(words));
}

/// CLI11 applies options in the order of their definition, so the others override the preset.
inline void add_model(CLI::App& command, Model& model) {
  command.option_defaults()->group("Model");
  detail::Names<Model> presets;
  for (const std::string& name : preset_names()) presets.emplace_back(name, preset(name));
  add_choice(command, "--preset", model, presets,
             "A published tool's model; other flags override it");
  detail::for_each_model_option([&](const auto& option) {
    using Option = std::decay_t<decltype(option)>;
    const std::string flag = "--" + option.name_with('-');
    if constexpr (Option::is_list || Option::is_count) {
      const auto set = [&model, &option](const std::string& text) {
        try {
          if (text.empty()) refuse(option.name_with('-'), " is empty");
          option.set(model, text, '-');
        } catch (const Error& error) {
          throw CLI::ValidationError(std::string("--") + error.what());
        }
      };
      command.add_option_function<std::string>(flag, set, option.help)
          ->type_name(Option::is_list ? "LIST" : "COUNT");
    } else {
      add_choice(command, flag, model.*option.field, option.values, option.help);
    }
  });
}

/// What the gap flags take. Optional ones have defaults, so one may come without the other.
enum class Gaps { numbers, numbers_or_files, optional_numbers };

inline void add_settings(CLI::App& command, Settings& settings, Gaps gaps) {
  const bool takes_files = gaps == Gaps::numbers_or_files;
  add_model(command, settings.options.model);
  const auto add_gap = [&](const std::string& name, Text& gap, const std::string& help) {
    return add_text(command, name, gap, help, takes_files ? "NUMBER|FILE" : "NUMBER")
        ->check(is_number(takes_files));
  };
  auto* linear =
      add_gap("--gap", settings.gap.linear, "Added for each gap step, so negative ones penalise");
  auto* open = add_gap("--gap-open", settings.gap.open, "Added for the first step of a gap");
  auto* extend = add_gap("--gap-extend", settings.gap.extend, "Added for each later step");
  linear->excludes(open, extend);
  if (gaps != Gaps::optional_numbers) {
    open->needs(extend);
    extend->needs(open);
  }
  add_number(command, "--temperature", settings.temperature,
             "The lower, the more the best alignment dominates; at 0 it alone counts");

  command.option_defaults()->group("Computation");
  add_choice(command, "--precision", settings.options.precision, detail::precision_names,
             "fast computes derivatives in float, and lets the last bits depend on the batch");
  add_choice(command, "--schedule", settings.options.schedule, detail::schedule_names,
             "How the work is cut into launches");
  command
      .add_option("--memory-limit", settings.options.memory_limit,
                  "The most workspace, in bytes or as 512K, 4M or 2G")
      ->transform(CLI::AsSizeValue(false).description(""))
      ->type_name("SIZE");
  settings.backend = jobs::backend_names().front();
  command.add_option("--backend", settings.backend, "Where to compute")
      ->check(CLI::IsMember(jobs::backend_names()));
  command
      .add_option("--threads", settings.threads, "By default OMP_NUM_THREADS, or the job's cores")
      ->check(CLI::Range(1, jobs::most_threads).description(""));
  command.add_flag("--verbose", settings.is_verbose,
                   "Say at the end which kernels were chosen, and which ran");
}

}  // namespace softsw::cli
