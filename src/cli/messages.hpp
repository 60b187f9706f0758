#pragma once

#include "jobs/names.hpp"

#include <softsw/error.hpp>

#include <algorithm>
#include <cerrno>
#include <iostream>
#include <string>
#include <system_error>
#include <vector>

namespace softsw::cli {

inline void flush_output() {
  if (std::cout.flush()) return;
  throw std::system_error(errno, std::generic_category(), "cannot write to standard output");
}

/// For the files that come beside a table.
inline std::vector<std::string> not_standard_output(std::vector<std::string> paths) {
  if (std::count(paths.begin(), paths.end(), "-") == 0) return paths;
  throw Error("-: standard output has the table, so an array or a plot needs a file");
}

inline void print_warnings(const std::vector<std::string>& warnings) {
  for (const std::string& warning : warnings) std::cerr << "softsw: warning: " << warning << '\n';
}

/// Says how sequences are scored, as the flags that would do the same.
inline void print_method(const std::string& scoring, const Model& model) {
  std::cerr << "softsw: using " << scoring << " --mode "
            << jobs::name_of(model.mode, jobs::mode_names) << " --turns "
            << jobs::name_of(model.turns, jobs::turns_names);
  if (model.turn_cost == TurnCost::extend) std::cerr << " --turn-cost extend";
  if (model.mode == Mode::local) {
    std::cerr << " --end " << jobs::name_of(model.end, jobs::end_names) << " --min-matches "
              << model.min_matches;
  }
  std::cerr << '\n';
}

}  // namespace softsw::cli
