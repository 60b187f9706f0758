#pragma once

// The words for each option, which the command, Python and checkpoints share.

#include <softsw/options.hpp>
#include <softsw/path.hpp>

#include <string>
#include <utility>
#include <vector>

namespace softsw::jobs {

template <class Value>
using Names = std::vector<std::pair<std::string, Value>>;

inline const Names<Mode> mode_names{{"local", Mode::local},
                                    {"global", Mode::global},
                                    {"fit", Mode::fit},
                                    {"overlap", Mode::overlap}};
inline const Names<Turns> turns_names{
    {"both", Turns::both}, {"one", Turns::one}, {"none", Turns::none}};
inline const Names<TurnCost> turn_cost_names{{"open", TurnCost::open},
                                             {"extend", TurnCost::extend}};
inline const Names<End> end_names{{"any", End::any}, {"match", End::match}};
inline const Names<int> min_matches_names{{"1", 1}, {"0", 0}, {"2", 2}};
inline const Names<Decoder> decoder_names{
    {"best", Decoder::best}, {"accurate", Decoder::accurate}, {"sample", Decoder::sample}};
inline const Names<Schedule> schedule_names{{"auto", Schedule::automatic},
                                            {"diagonal", Schedule::diagonal},
                                            {"graph", Schedule::graph},
                                            {"tiled", Schedule::tiled}};

template <class Value>
std::string name_of(Value value, const Names<Value>& names) {
  for (const auto& [name, named] : names) {
    if (named == value) return name;
  }
  return {};
}

}  // namespace softsw::jobs
