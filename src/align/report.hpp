#pragma once

// An alignment as text.

#include "align/aligner.hpp"

#include <ostream>

namespace softsw::align {

void print_header(std::ostream& out, Detail detail, const Scoring& scoring);

/// One line of the table.
void print_row(std::ostream& out, const RecordPair& pair, const Aligned& aligned, Detail detail,
               const Scoring& scoring);

/// The two sequences one above the other, with the confidence in each match below.
void print_readable(std::ostream& out, const RecordPair& pair, const Aligned& aligned,
                    const SubstitutionTable& table);

}  // namespace softsw::align
