#pragma once

// What a single line of a sequence file is.

#include <string>
#include <string_view>

namespace softsw::io {

/// Some A3M files end in a NUL, and some DOS files in a Ctrl-Z.
inline constexpr std::string_view blanks{" \t\v\f\0\x1a", 6};

void trim(std::string& line);

/// Letters as they are pasted: in one word, or in tens or codons, and maybe numbered.
bool is_bare_sequence(const std::string& line);

/// A header such as ">P1;NAME". The line after it describes the record.
bool is_pir_header(std::string_view line);

/// Refuses a line that begins a format other than FASTA and FASTQ, if it is a known one.
void check_format(std::string_view line);

/// Refuses a character among letters, unless it can be left out. `place` counts from 0.
void check_stray(char stray, std::size_t place);

}  // namespace softsw::io
