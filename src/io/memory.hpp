#pragma once

#include <softsw/error.hpp>

#include <unistd.h>

#include <iomanip>
#include <sstream>
#include <string>

namespace softsw::io {

inline std::string gigabytes(double bytes) {
  std::ostringstream text;
  text << std::setprecision(3) << bytes / 1e9 << " GB";
  return text.str();
}

/// Refuses a need beyond the machine's memory. Linux would grant it, and kill the process later.
inline void check_memory(const std::string& purpose, double bytes) {
  const double installed = double(sysconf(_SC_PHYS_PAGES)) * double(sysconf(_SC_PAGESIZE));
  if (installed <= 0 || bytes <= installed) return;
  throw Error(purpose + " needs " + gigabytes(bytes) + " of memory, and this machine has " +
              gigabytes(installed));
}

}  // namespace softsw::io
