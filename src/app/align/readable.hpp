#pragma once

#include "app/align/aligner.hpp"

#include <ostream>

namespace softsw::align {

/// For each hit, the two sequences one above the other, with the confidence in each match below.
void print_readable(std::ostream& out, const RecordPair& pair, const Aligned& aligned,
                    const Method& method);

}  // namespace softsw::align
