#pragma once

#include "app/io/allowance.hpp"
#include "base/text.hpp"

#include <iomanip>
#include <string>

namespace softsw::io {

inline std::string gigabytes(double bytes) {
  return joined(std::setprecision(3), bytes / 1e9, " GB");
}

/// Refuses a need beyond the job's memory. Linux would grant it, and kill the process later.
inline void check_memory(const std::string& purpose, double bytes) {
  const double allowed = Allowance::of_this_job().bytes;
  if (bytes <= allowed) return;
  refuse(purpose, " needs ", gigabytes(bytes), " of memory, and this process may use ",
         gigabytes(allowed));
}

}  // namespace softsw::io
