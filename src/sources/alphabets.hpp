#pragma once

#include <string_view>

namespace softsw::detail {

/// With IUPAC's ambiguity codes, and X as some masking tools write it.
inline constexpr std::string_view nucleotide_letters = "ACGTURYSWKMBDHVNX";
inline constexpr std::string_view protein_letters = "ABCDEFGHIJKLMNOPQRSTUVWXYZ*";
inline constexpr std::string_view bases = "ACGT";
inline constexpr std::string_view amino_acids = "ACDEFGHIKLMNPQRSTVWY";

/// Whatever the locale.
constexpr char to_upper(char letter) {
  return letter >= 'a' && letter <= 'z' ? char(letter - 'a' + 'A') : letter;
}

constexpr bool contains(std::string_view letters, char letter) {
  return letters.find(letter) != std::string_view::npos;
}

}  // namespace softsw::detail
