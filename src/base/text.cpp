#include "base/text.hpp"

#include <algorithm>
#include <cstdint>
#include <cwchar>

namespace softsw::detail {
namespace {

struct Character {
  char32_t code;
  /// 0 if it is not valid UTF-8.
  std::size_t bytes;
};

Character first_character(std::string_view text) {
  const auto lead = std::uint8_t(text[0]);
  if (lead < 0x80) return {lead, 1};
  static const auto& utf8 =
      std::use_facet<std::codecvt<char32_t, char, std::mbstate_t>>(std::locale::classic());
  std::mbstate_t state{};
  const char* end = nullptr;
  char32_t code = 0;
  char32_t* after = nullptr;
  utf8.in(state, text.data(), text.data() + text.size(), end, &code, &code + 1, after);
  // libstdc++ lets UTF-16's surrogates through.
  if (after == &code || (code >= 0xD800 && code <= 0xDFFF)) return {lead, 0};
  return {code, std::size_t(end - text.data())};
}

bool is_harmless(char32_t code) {
  const auto is_in = [code](char32_t first, char32_t last) {
    return code >= first && code <= last;
  };
  const bool breaks_or_turns_lines = is_in(0x2028, 0x202E) || is_in(0x2066, 0x2069);
  const bool is_no_character = is_in(0xFDD0, 0xFDEF) || (code & 0xFFFE) == 0xFFFE;
  return !is_in(0, 0x1F) && !is_in(0x7F, 0x9F) && !breaks_or_turns_lines && !is_no_character;
}

}  // namespace

bool is_printable_ascii(std::string_view text) {
  std::uint8_t greatest = 0;
  for (const char each : text) greatest = std::max<std::uint8_t>(greatest, each - ' ');
  return greatest <= '~' - ' ';
}

std::string plain_text(std::string_view text) {
  std::string plain;
  while (!text.empty()) {
    const auto [code, bytes] = first_character(text);
    if (!is_harmless(code)) {
      plain += '?';
    } else if (bytes == 0) {
      plain += {char(0xC0 | code >> 6), char(0x80 | (code & 0x3F))};
    } else {
      plain += text.substr(0, bytes);
    }
    text.remove_prefix(bytes == 0 ? 1 : bytes);
  }
  return plain;
}

}  // namespace softsw::detail

softsw::Error::Error(const std::string& message) : runtime_error(detail::plain_text(message)) {}
