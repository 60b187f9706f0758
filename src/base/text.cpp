#include "base/text.hpp"

#include <array>
#include <cstdint>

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
  const std::size_t bytes = 2 + (lead >= 0xE0 ? 1 : 0) + (lead >= 0xF0 ? 1 : 0);
  if (lead < 0xC0 || lead > 0xF4 || bytes > text.size()) return {lead, 0};
  char32_t code = lead & (0x7F >> bytes);
  for (const char byte : text.substr(1, bytes - 1)) {
    if ((byte & 0xC0) != 0x80) return {lead, 0};
    code = code << 6 | (byte & 0x3F);
  }
  constexpr std::array<char32_t, 3> least{0x80, 0x800, 0x10000};
  const bool is_valid = code >= least[bytes - 2] && code <= 0x10FFFF && code >> 11 != 0xD800 >> 11;
  return is_valid ? Character{code, bytes} : Character{lead, 0};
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
