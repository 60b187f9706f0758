#pragma once

// Alignments of a family, as the profiles that they give. Errors name the line and the cause.

#include "app/io/line_reader.hpp"
#include "app/io/record.hpp"

#include <string>

namespace softsw::search_detail {

/// An alignment is held whole.
inline constexpr std::int64_t most_alignment_bytes = 1'000'000'000;

/// One whose line is not the last that was read.
struct EarlierFault {
  std::int64_t line;
  std::string cause;
};

/// Reads the rest of one whose first line has been read. Without an ID, its name is empty.
io::Record read_stockholm(io::LineReader& lines);

/// Reads the rest of a file in A3M or aligned FASTA. Its positions and name are the first row's.
io::Record read_aligned_fasta(io::LineReader& lines, std::string first);

}  // namespace softsw::search_detail
