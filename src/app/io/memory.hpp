#pragma once

#include "app/io/allowance.hpp"

#include <softsw/error.hpp>

#include <iomanip>
#include <sstream>
#include <string>

namespace softsw::io {

inline std::string gigabytes(double bytes) {
  std::ostringstream text;
  text << std::setprecision(3) << bytes / 1e9 << " GB";
  return text.str();
}

/// Refuses a need beyond the job's memory. Linux would grant it, and kill the process later.
inline void check_memory(const std::string& purpose, double bytes) {
  const double allowed = Allowance::of_this_job().bytes;
  if (bytes <= allowed) return;
  throw Error(purpose + " needs " + gigabytes(bytes) + " of memory, and this process may use " +
              gigabytes(allowed));
}

}  // namespace softsw::io
