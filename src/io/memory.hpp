#pragma once

#include <softsw/error.hpp>

#include <unistd.h>

#include <iomanip>
#include <sstream>
#include <string>

namespace softsw::io {

/// Refuses a need beyond the machine's memory. Linux would grant it, and kill the process later.
inline void check_memory(const std::string& purpose, double bytes) {
  const double installed = double(sysconf(_SC_PHYS_PAGES)) * double(sysconf(_SC_PAGESIZE));
  if (installed <= 0 || bytes <= installed) return;
  std::ostringstream message;
  message << std::setprecision(3) << purpose << " needs " << bytes / 1e9
          << " GB of memory, and this machine has " << installed / 1e9 << " GB";
  throw Error(message.str());
}

}  // namespace softsw::io
