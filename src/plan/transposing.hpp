#pragma once

// A warp's lanes lie along the rows, so a CPU sweeps a tall and thin pair sooner on its side.

#include "plan/call.hpp"

#include <optional>

namespace softsw::detail {

/// A checked call on the host with its two sides swapped, if that is quicker and means the same.
/// The sums then have another order, so it is only for the fast precision.
std::optional<Call> transposed_if_tall(const Call& call);

}  // namespace softsw::detail
