#pragma once

// What the rest of the library knows of the warp's sweep.

#include "base/scratch.hpp"
#include "sweep/around_diagonals.hpp"
#include "tile/data.hpp"

namespace softsw::detail {

#ifdef SOFTSW_ENABLE_HIP
inline constexpr int gpu_warp_width = 64;
#else
inline constexpr int gpu_warp_width = 32;
#endif

/// The working memory of one warp.
struct WarpScratch {
  /// With less, some tile could not be done at all.
  std::int64_t least = 0;
  /// For the cheapest numbers to do their best.
  std::int64_t usual = 0;
};

/// All that decides it. Any temperature and source may come.
struct WarpNeed {
  Computation how;
  int states;
  bool counts_gaps;
  TileSize tile;
};

WarpScratch scratch_of_vector_warp(const WarpNeed& need);
WarpScratch scratch_of_gpu_warp(const WarpNeed& need);

/// A warp in the lanes of one thread's vectors, for HostSweep.
struct VectorWarp {
  static constexpr const char* name = "warps";

  static int tiles_at_once(const Computation& /*how*/) { return 1; }
  static void run(const ForwardData& data, const Tile* tile, int count, const Scratch& scratch);
  static void run(const BackwardData& data, const Tile* tile, int count, const Scratch& scratch);

  /// In the exact precision's cheapest numbers, or in max-plus. Returns false, having changed
  /// nothing, if they or the scratch are too small.
  static bool try_plain(const ForwardData& data, const Tile& tile, const Scratch& scratch);
  static bool try_plain(const BackwardData& data, const Tile& tile, const Scratch& scratch);
};

/// Launches the data's pass on a GPU. Each kernel shares out the whole scratch among its warps.
/// `is_done` has room for the longest diagonal of every pair.
template <int States, class ExecutionSpace, class Data>
void sweep_with_gpu_warps(const ExecutionSpace& instance, const Data& data,
                          const ExecutorScratch& scratch, bool* is_done,
                          const AroundDiagonals& around);

}  // namespace softsw::detail
