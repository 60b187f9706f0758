#pragma once

// The passes with a tile, from any pair, in each SIMD lane. They are the same code for every host
// back end, and each is compiled in a file of its own.

#include "base/scratch.hpp"
#include "sweep/kernel.hpp"

namespace softsw::detail {

/// The tiles that one thread still has to do.
struct TileGroup {
  Tile list[register_lanes<float>];
  int count;
};

// Each leaves in the group what needs wider numbers.

void run_in_lanes(const Kernel& kernel, const ForwardData& data, TileGroup& tiles,
                  const Scratch& scratch);
void run_in_lanes(const Kernel& kernel, const BackwardData& data, TileGroup& tiles,
                  const Scratch& scratch);

/// What a SimdLoader takes from the scratch.
std::int64_t simd_loader_bytes(const ScratchNeed& need, std::int64_t letters, bool is_backward);

}  // namespace softsw::detail
