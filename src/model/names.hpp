#pragma once

// The words for each option, which the command, Python and checkpoints share.

#include <softsw/options.hpp>
#include <softsw/path.hpp>

#include <algorithm>
#include <string>
#include <tuple>
#include <utility>
#include <vector>

namespace softsw::detail {

template <class Value>
using Names = std::vector<std::pair<std::string, Value>>;

inline const Names<Decoder> decoder_names{
    {"best", Decoder::best}, {"accurate", Decoder::accurate}, {"sample", Decoder::sample}};
inline const Names<Schedule> schedule_names{{"auto", Schedule::automatic},
                                            {"diagonal", Schedule::diagonal},
                                            {"graph", Schedule::graph},
                                            {"tiled", Schedule::tiled}};
inline const Names<Precision> precision_names{{"exact", Precision::exact},
                                              {"fast", Precision::fast}};

template <class Value>
std::string name_of(Value value, const Names<Value>& names) {
  for (const auto& [name, named] : names) {
    if (named == value) return name;
  }
  return {};
}

/// When a description of a model names an option.
enum class Named { always, if_local, if_not_default };

template <class Value>
struct ModelOption {
  using Field = Value Model::*;

  /// With spaces, for which flags have dashes and Python underscores.
  std::string name;
  Field field;
  Names<Value> values;
  Named named;
  std::string help;

  [[nodiscard]] std::string name_with(char joiner) const {
    std::string joined = name;
    std::replace(joined.begin(), joined.end(), ' ', joiner);
    return joined;
  }
  /// Empty for a value that the option does not have.
  [[nodiscard]] std::string value_in(const Model& model) const {
    return name_of(model.*field, values);
  }
  [[nodiscard]] bool is_default_in(const Model& model) const {
    return model.*field == Model().*field;
  }
};

/// The one list of Model's fields. The checks, the flags, Python and checkpoints all read it.
template <class Visit>
void for_each_model_option(Visit visit) {
  // clang-format off
  static const std::tuple options{
      ModelOption<Mode>{"mode", &Model::mode,
          {{"local", Mode::local}, {"global", Mode::global}, {"fit", Mode::fit}, {"overlap", Mode::overlap}},
          Named::always, "fit puts the whole query inside the target; overlap frees all end gaps"},
      ModelOption<Turns>{"turns", &Model::turns,
          {{"both", Turns::both}, {"one", Turns::one}, {"none", Turns::none}}, Named::always,
          "Whether one kind of gap may follow the other at once; one allows only D then I"},
      ModelOption<TurnCost>{"turn cost", &Model::turn_cost,
          {{"open", TurnCost::open}, {"extend", TurnCost::extend}}, Named::if_not_default,
          "What the step after a turn scores"},
      ModelOption<End>{"end", &Model::end, {{"any", End::any}, {"match", End::match}},
          Named::if_local, "The last step of a local alignment"},
      ModelOption<int>{"min matches", &Model::min_matches, {{"1", 1}, {"0", 0}, {"2", 2}},
          Named::if_local, "Of a local alignment; 0 counts the empty one, and 2 needs --end match"}};
  // clang-format on
  std::apply([&](const auto&... option) { (visit(option), ...); }, options);
}

}  // namespace softsw::detail
