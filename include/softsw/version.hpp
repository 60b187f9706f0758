#pragma once

#include <string>

namespace softsw {

/// The library's release, as "major.minor.patch".
std::string version();

}  // namespace softsw
