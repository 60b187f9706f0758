#pragma once

// An alignment as text.

#include "app/align/aligner.hpp"

#include <softsw/search.hpp>

#include <ostream>

namespace softsw::align {

void print_header(std::ostream& out, HitColumns columns, const Scoring& scoring);

/// One line of the table.
void print_row(std::ostream& out, const RecordPair& pair, const Aligned& aligned,
               HitColumns columns, const Scoring& scoring);

/// The two sequences one above the other, with the confidence in each match below.
void print_readable(std::ostream& out, const RecordPair& pair, const Aligned& aligned,
                    const SubstitutionTable& table);

}  // namespace softsw::align
