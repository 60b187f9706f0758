#pragma once

#include <string>
#include <string_view>

namespace softsw::detail {

/// Valid UTF-8 that cannot steer a terminal or break a table: control characters become '?', and
/// stray bytes are read as Latin-1.
std::string plain_text(std::string_view text);

}  // namespace softsw::detail
