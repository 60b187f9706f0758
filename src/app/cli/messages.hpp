#pragma once

#include "app/align/report.hpp"
#include "app/io/output_files.hpp"
#include "base/text.hpp"
#include "model/names.hpp"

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

using io::not_standard_output;

inline void print_warnings(const std::vector<std::string>& warnings) {
  for (const std::string& warning : warnings) std::cerr << "softsw: warning: " << warning << '\n';
}

inline void print_notes(const std::vector<std::string>& notes) {
  for (const std::string& note : notes) std::cerr << "softsw: " << note << '\n';
}

inline void warn_of_band(const std::string& which) { print_warnings({align::band_warning(which)}); }

/// Says how sequences are scored, as the flags that would do the same.
inline void print_method(const std::string& scoring, const Model& model) {
  std::cerr << "softsw: using " << scoring;
  detail::for_each_model_option([&](const auto& option) {
    if (option.named == detail::Named::if_local && model.mode != Mode::local) return;
    if (option.named == detail::Named::if_not_default && option.is_default_in(model)) return;
    std::cerr << " --" << option.name_with('-') << ' ' << option.value_in(model);
  });
  std::cerr << '\n';
}

}  // namespace softsw::cli
