#pragma once

#include <softsw/error.hpp>

#include <locale>
#include <sstream>
#include <string>
#include <string_view>

namespace softsw {
namespace detail {

/// Valid UTF-8 that cannot steer a terminal or break a table: control characters become '?', and
/// stray bytes are read as Latin-1.
std::string plain_text(std::string_view text);

/// Such text is plain as it is.
bool is_printable_ascii(std::string_view text);

}  // namespace detail

/// The parts end to end, whatever the program's locale is.
template <class... Parts>
std::string joined(const Parts&... parts) {
  std::ostringstream text;
  text.imbue(std::locale::classic());
  (text << ... << parts);
  return text.str();
}

template <class... Parts>
[[noreturn]] void refuse(const Parts&... parts) {
  throw Error(joined(parts...));
}

}  // namespace softsw
