#pragma once

// A3M has a character for each position of the query: a capital for a match, or a dash. Small
// letters between them are the target's alone.

#include "app/align/aligner.hpp"

#include <string>

namespace softsw::align {

/// On the reverse strand, it is of the target's reverse complement.
std::string a3m_row(const RecordPair& pair, const StrandHit& hit);

}  // namespace softsw::align
