#pragma once

// Alignments as the rows of a table.

#include "app/align/aligner.hpp"

#include <softsw/search.hpp>

#include <ostream>

namespace softsw::align {

void print_header(std::ostream& out, HitColumns columns, const Method& method);

/// A line for each hit, or one for the score. PAF leaves out a pair with no match.
void print_rows(std::ostream& out, const RecordPair& pair, const Aligned& aligned,
                HitColumns columns, const Method& method);

}  // namespace softsw::align
