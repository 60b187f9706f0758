#pragma once

// The passes in SIMD lanes. They are the same code for every host back end, and each is compiled in
// a file of its own.

#include "base/scratch.hpp"
#include "tile/data.hpp"

namespace softsw::detail {

/// How many tiles the functions below take at most.
inline int lanes_for(Arithmetic arithmetic) {
  return arithmetic == Arithmetic::single_precision ? register_lanes<float>
                                                    : register_lanes<double>;
}

/// What a SimdLoader takes from the scratch.
std::int64_t simd_loader_bytes(const ScratchNeed& need, std::int64_t letters, bool is_backward);

void run_in_lanes(const ForwardData& data, const Tile* tiles, int count, const Scratch& scratch);
void run_in_lanes(const BackwardData& data, const Tile* tiles, int count, const Scratch& scratch);

}  // namespace softsw::detail
