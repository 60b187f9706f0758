#pragma once

// The words for each option, which the command, Python and checkpoints share.

#include "base/text.hpp"

#include <softsw/options.hpp>
#include <softsw/path.hpp>
#include <softsw/search.hpp>

#include <algorithm>
#include <charconv>
#include <set>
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
inline const Names<Strand> strand_names{
    {"forward", Strand::forward}, {"reverse", Strand::reverse}, {"both", Strand::both}};
inline const Names<Precision> precision_names{{"exact", Precision::exact},
                                              {"fast", Precision::fast}};

template <class Value>
std::string name_of(Value value, const Names<Value>& names) {
  for (const auto& [name, named] : names) {
    if (named == value) return name;
  }
  return {};
}

template <class Value>
Value named(const std::string& option, std::string_view word, const Names<Value>& names) {
  std::string known;
  for (const auto& [name, value] : names) {
    if (name == word) return value;
    known += (known.empty() ? "" : ", ") + name;
  }
  refuse(option, " must be one of ", known, ", not '", word, "'");
}

/// When a description of a model names an option.
enum class Named { always, if_local, if_not_default };

/// Its value is one of the named ones, or a list of them with commas between, or a count.
template <class Value>
struct ModelOption {
  using Field = Value Model::*;
  static constexpr bool is_list = std::is_same_v<Value, FreeEnds>;
  static constexpr bool is_count = std::is_same_v<Value, std::optional<std::int64_t>>;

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

  [[nodiscard]] std::string value_in(const Model& model) const {
    const Value value = model.*field;
    std::string text = name_of(value, values);
    if (!text.empty()) return text;
    if constexpr (is_count) text = std::to_string(value.value_or(0));
    if constexpr (is_list) {
      for (const auto& [word, each] : values) {
        if (each != Value() && (value | each) == value) text += (text.empty() ? "" : ",") + word;
      }
    }
    return text;
  }

  /// The reverse. A refusal has the name with that joiner.
  void set(Model& model, const std::string& text, char joiner) const {
    Value value{};
    if constexpr (is_list) {
      std::istringstream words(text);
      for (std::string word; std::getline(words >> std::ws, word, ',');)
        value = value | detail::named(name_with(joiner), word, values);
    } else if constexpr (is_count) {
      std::int64_t count = -1;
      const char* end = std::from_chars(text.data(), text.data() + text.size(), count).ptr;
      if (count >= 0 && *end == '\0') value = count;
      if (!value && text != values.front().first)
        refuse(name_with(joiner), " must be a whole number from 0, not '", text, "'");
    } else {
      value = detail::named(name_with(joiner), text, values);
    }
    model.*field = value;
  }

  void check(const Model& model) const {
    const Value value = model.*field;
    if constexpr (is_count) {
      if (value.value_or(0) < 0) refuse("the ", name, " cannot be negative: it is ", *value);
    } else {
      Model again;
      if (!value_in(model).empty()) set(again, value_in(model), ' ');
      if (again.*field == value) return;
      std::set<std::string> known;
      for (const auto& each : values) known.insert(each.first);
      std::string list;
      for (const std::string& word : known)
        list += (word == *known.rbegin() ? " or " : ", ") + word;
      refuse(name, " must be", list.substr(1), ", and ", int(value), " is not in that enumeration");
    }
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
          Named::if_local, "Of a local alignment; 0 counts the empty one, and 2 needs --end match"},
      ModelOption<FreeEnds>{"free ends", &Model::free_ends,
          {{"none", FreeEnds::none}, {"query-start", FreeEnds::query_start}, {"query-end", FreeEnds::query_end},
           {"target-start", FreeEnds::target_start}, {"target-end", FreeEnds::target_end}}, Named::if_not_default,
          "With --mode global, the ends that may hang over at no cost: any of query-start, query-end, "
          "target-start and target-end, with commas between"},
      ModelOption<std::optional<std::int64_t>>{"band", &Model::band, {{"none", {}}}, Named::if_not_default,
          "How far a path may stray beyond the diagonals through a pair's two corners"}};
  // clang-format on
  std::apply([&](const auto&... option) { (visit(option), ...); }, options);
}

}  // namespace softsw::detail
