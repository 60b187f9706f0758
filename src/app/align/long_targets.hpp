#pragma once

// A short query's path in a long target. The target is cut into chunks, which overlap by more than
// any alignment of weight can span. All chunks are scored, and only those are aligned whose share
// of the total weight could hold the path.

#include "app/align/aligner.hpp"

namespace softsw::align {

/// Gives what `Aligner::run_whole` does, but for rounding.
std::vector<Aligned> run_where_hits_are(const Aligner& aligner,
                                        const std::vector<RecordPair>& pairs, Detail detail);

}  // namespace softsw::align
