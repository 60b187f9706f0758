#pragma once

#include "app/align/aligner.hpp"

#include <vector>

namespace softsw::align {

/// Scores those pairs that share a sequence with enough others to fill SIMD lanes. The rest get
/// NaN, and need a plan.
std::vector<float> score_where_shared(const Method& method, const std::vector<RecordPair>& pairs);

}  // namespace softsw::align
