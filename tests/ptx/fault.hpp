#pragma once

#include <cstdio>
#include <cstdlib>
#include <sstream>

namespace ptx {

/// Ends the process. An error code would not do, since Kokkos ignores most of them.
template <class... Parts>
[[noreturn]] void fault(const Parts&... parts) {
  std::ostringstream message;
  ((message << "PTX interpreter: ") << ... << parts) << '\n';
  std::fputs(message.str().c_str(), stderr);
  std::_Exit(99);
}

}  // namespace ptx
