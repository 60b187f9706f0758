#pragma once

#include "cli/settings.hpp"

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

inline void print_warnings(const std::vector<std::string>& warnings) {
  for (const std::string& warning : warnings) std::cerr << "softsw: warning: " << warning << '\n';
}

/// Says how sequences are scored, as the flags that would do the same.
inline void print_method(const std::string& scoring, const Model& model) {
  std::cerr << "softsw: using " << scoring << " --mode " << name_of(model.mode, mode_names)
            << " --turns " << name_of(model.turns, turns_names);
  if (model.turn_cost == TurnCost::extend) std::cerr << " --turn-cost extend";
  if (model.mode == Mode::local) {
    std::cerr << " --end " << name_of(model.end, end_names) << " --min-matches "
              << model.min_matches;
  }
  std::cerr << '\n';
}

}  // namespace softsw::cli
