#pragma once

// What a single line of a sequence file is.

#include "base/text.hpp"
#include "sources/alphabets.hpp"

#include <algorithm>
#include <cstdint>
#include <functional>
#include <numeric>
#include <sstream>
#include <utility>

namespace softsw::io {

using namespace std::string_view_literals;
using detail::contains;

/// Some A3M files end in a NUL, and some DOS files in a Ctrl-Z.
inline constexpr std::string_view blanks{" \t\v\f\0\x1a", 6};

/// Text that was pasted from a page may have them.
inline void replace_unusual_spaces(std::string& line) {
  if (std::accumulate(line.begin(), line.end(), char{0}, std::bit_or<>()) >> 7 == 0) return;
  for (const std::string_view space : {"\xC2\xA0"sv, "\xE2\x80\x8B"sv, "\xE2\x80\xAF"sv}) {
    for (auto at = line.find(space); at != std::string::npos; at = line.find(space, at)) {
      line.replace(at, space.size(), space.size(), ' ');
    }
  }
}

inline void trim(std::string& line) {
  replace_unusual_spaces(line);
  line.erase(line.find_last_not_of(blanks) + 1);
  line.erase(0, line.find_first_not_of(blanks));
}

/// Letters as they are pasted: in one word, or in tens or codons, and maybe numbered.
inline bool is_bare_sequence(const std::string& line) {
  const auto is_letter = [](char c) {
    return contains(detail::protein_letters, detail::to_upper(c)) || contains("-.~?", c);
  };
  std::size_t width = 0;
  std::size_t last = 0;
  for (std::string_view rest = line; !rest.empty(); rest.remove_prefix(rest.empty() ? 0 : 1)) {
    const std::string_view word = rest.substr(0, rest.find(' '));
    rest.remove_prefix(word.size());
    if (word.find_first_not_of("0123456789") == std::string_view::npos) continue;
    const bool is_in_step = last == width && (width == 3 || width == 10) && word.size() <= width;
    if (!std::all_of(word.begin(), word.end(), is_letter) || (width > 0 && !is_in_step))
      return false;
    last = word.size();
    width = std::max(width, last);
  }
  return width > 0;
}

/// A header such as ">P1;NAME". The line after it describes the record.
inline bool is_pir_header(std::string_view line) {
  constexpr std::string_view starts = ">P1;>F1;>DL;>DC;>D1;>RL;>RC;>N1;>N3;>XX;";
  return line.size() >= 4 && line[0] == '>' && line[3] == ';' &&
         starts.find(line.substr(0, 4)) != std::string_view::npos;
}

[[noreturn]] inline void refuse_format(const char* format) {
  refuse("this is ", format, ": save its sequences as FASTA");
}

/// Refuses a line that begins a format other than FASTA and FASTQ, if it is a known one.
inline void check_format(std::string_view line) {
  for (const auto& [start, format] :
       {std::pair("HEADER"sv, "a PDB structure"), std::pair("ATOM "sv, "a PDB structure"),
        std::pair("REMARK"sv, "a PDB structure"), std::pair("CRYST1"sv, "a PDB structure"),
        std::pair("MODEL "sv, "a PDB structure"), std::pair("data_"sv, "an mmCIF structure"),
        std::pair("LOCUS "sv, "a GenBank entry"), std::pair("ID  "sv, "a UniProt or EMBL entry"),
        std::pair("# STOCKHOLM"sv, "a Stockholm alignment"),
        std::pair("HMMER"sv, "a profile of HMMER's"), std::pair("CLUSTAL"sv, "a Clustal alignment"),
        std::pair(R"({\rtf)"sv, "rich text"),
        std::pair("MUSCLE ("sv, "a Clustal alignment from MUSCLE"),
        std::pair("#NEXUS"sv, "a Nexus alignment"), std::pair("#nexus"sv, "a Nexus alignment"),
        std::pair("!!AA_MULT"sv, "an MSF alignment"),
        std::pair("!!NA_MULT"sv, "an MSF alignment")}) {
    if (line.substr(0, start.size()) != start) continue;
    refuse_format(format);
  }
}

/// The format that a line stands for, if no header follows. Above one, it would be a title.
inline const char* format_of_title(std::string_view line) {
  const auto has = [line](std::string_view word) { return line.find(word) != line.npos; };
  if (has("MSF:") && has("Check:")) return "an MSF alignment";
  if (has("multiple sequence alignment") || has("ClustalW format")) return "a Clustal alignment";
  std::istringstream words{std::string(line)};
  std::int64_t records = 0;
  std::int64_t columns = 0;
  return words >> records >> columns ? "a PHYLIP alignment" : nullptr;
}

/// What BioMart writes in place of letters that it does not have.
inline bool is_placeholder(std::string_view line) {
  return line == "Sequence unavailable" || line == "No UTR is annotated for this transcript";
}

[[noreturn]] inline void refuse_zero_byte(const std::string& where) {
  refuse("the byte 0", where,
         " is not text. If the file is in UTF-16, save it with a byte-order mark, or as UTF-8");
}

/// Refuses a character among letters, unless it can be left out. `place` counts from 0.
inline void check_stray(char stray, std::size_t place) {
  const auto where = [place] { return " at character " + std::to_string(place + 1); };
  if (stray == '>' || (stray == '@' && place == 0)) {
    refuse("a header begins", where(),
           (stray == '>' ? ", and needs a line of its own" : ", of FASTQ in a FASTA file"));
  }
  if (contains(":/", stray)) {
    refuse("'", stray, "'", where(),
           " is a chain break: give each chain a record of its own, or take it out to join them");
  }
  if (stray == '\0') refuse_zero_byte(where());
  if (stray <= ' ' || stray > '~') {
    refuse("the byte ", int(std::uint8_t(stray)), where(), " is not a letter of a sequence");
  }
}

}  // namespace softsw::io
