#pragma once

#include "base/lanes.hpp"

namespace softsw::detail {

/// For Decoding::scales_span_cost, given a pair's largest posterior.
SOFTSW_INLINE double span_factor(double peak) { return peak > 0 ? smaller(peak / 0.7, 1.0) : 1; }

}  // namespace softsw::detail
