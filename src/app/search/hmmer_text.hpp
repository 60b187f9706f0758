#pragma once

// HMMER 3's text format for profiles.

#include "app/io/line_reader.hpp"
#include "app/io/record.hpp"

#include <string>

namespace softsw::search_detail {

/// Reads the rest of a model whose first line is `first`. Its Errors name only the cause.
io::Record read_hmmer(io::LineReader& lines, const std::string& first);

/// For a record with a profile. It has none of the statistics that HMMER's own search needs.
std::string hmmer_text(const io::Record& record);

}  // namespace softsw::search_detail
