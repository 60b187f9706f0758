#pragma once

#include <softsw/options.hpp>

#include <optional>
#include <string>
#include <utility>
#include <vector>

namespace softsw::cli {

inline const std::vector<std::pair<std::string, Schedule>> schedule_names{
    {"auto", Schedule::automatic},
    {"diagonal", Schedule::diagonal},
    {"graph", Schedule::graph},
    {"tiled", Schedule::tiled}};

/// The flags of every subcommand.
struct Settings {
  double gap = 0;
  double temperature = 1;
  Options options;
  std::string backend;
};

struct MatrixFiles {
  std::string scores;
  std::optional<std::string> lengths;
};

}  // namespace softsw::cli
