#pragma once

// The passes with a tile, from any pair, in each SIMD lane. They are the same code for every host
// back end, and each is compiled in a file of its own.

#include "base/scratch.hpp"
#include "tile/data.hpp"

namespace softsw::detail {

/// For HostSweep.
struct TilesInLanes {
  static constexpr const char* name = "lanes";

  static int tiles_at_once(const Computation& how);
  static void run(const ForwardData& data, const Tile* tiles, int count, const Scratch& scratch);
  static void run(const BackwardData& data, const Tile* tiles, int count, const Scratch& scratch);
};

/// What a SimdLoader takes from the scratch.
std::int64_t simd_loader_bytes(const ScratchNeed& need, std::int64_t letters, bool is_backward);

}  // namespace softsw::detail
