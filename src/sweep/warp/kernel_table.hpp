#pragma once

// The warp's kernels that are compiled, and all else that the rest of the library knows of them.

#include "base/scratch.hpp"
#include "sweep/around_diagonals.hpp"
#include "sweep/kernel.hpp"

namespace softsw::detail {

#ifdef SOFTSW_ENABLE_HIP
inline constexpr int gpu_warp_width = 64;
/// There the lanes of a warp wait for the whole team.
inline constexpr int max_team_warps = 1;
#else
inline constexpr int gpu_warp_width = 32;
inline constexpr int max_team_warps = 8;
#endif

inline constexpr int team_lane_columns = 2;
inline constexpr int team_panel_width = team_lane_columns * gpu_warp_width;
inline constexpr TileSize largest_team_tile{max_fast_tile_side, max_team_warps* team_panel_width};

/// A GPU's table of letters has two more than the caller's: for those beyond, and for padding.
inline constexpr int max_cached_letters = 32;

SOFTSW_INLINE bool is_cached(std::int64_t letters) {
  return letters > 0 && letters + 2 <= max_cached_letters;
}

// One with gap scores is compiled for one state and for three. A call gets the first of a number
// type that can do its work, so a line can go if a later one covers it, or if its type is not the
// last resort.

// clang-format off
inline constexpr Kernel gpu_warp_kernels[] = {
    {Executor::warp, NumberType::fast_float,   Work::forward,   Variant::team},
    {Executor::warp, NumberType::fast_float,   Work::posterior, Variant::team},
    {Executor::warp, NumberType::fast_float,   Work::counts,    Variant::team},
    {Executor::warp, NumberType::fast_dual,    Work::posterior, Variant::team},
    {Executor::warp, NumberType::fast_dual,    Work::counts,    Variant::team},
    {Executor::warp, NumberType::fast_float,   Work::forward,   Variant::matrices},
    {Executor::warp, NumberType::fast_float,   Work::forward,   Variant::sequences},
    {Executor::warp, NumberType::fast_float,   Work::forward},
    {Executor::warp, NumberType::fast_float,   Work::posterior, Variant::matrices},
    {Executor::warp, NumberType::fast_float,   Work::counts,    Variant::matrices},
    {Executor::warp, NumberType::fast_float,   Work::counts},
    {Executor::warp, NumberType::fast_dual,    Work::forward,   Variant::matrices},
    {Executor::warp, NumberType::fast_dual,    Work::forward},
    {Executor::warp, NumberType::fast_dual,    Work::posterior, Variant::matrices},
    {Executor::warp, NumberType::fast_dual,    Work::counts,    Variant::matrices},
    {Executor::warp, NumberType::fast_dual,    Work::counts},
    {Executor::warp, NumberType::block_float,  Work::forward,   Variant::matrices},
    {Executor::warp, NumberType::block_float,  Work::forward,   Variant::sequences},
    {Executor::warp, NumberType::block_float,  Work::forward},
    {Executor::warp, NumberType::block_double, Work::forward,   Variant::matrices},
    {Executor::warp, NumberType::block_double, Work::forward},
    {Executor::warp, NumberType::block_double, Work::posterior, Variant::matrices},
    {Executor::warp, NumberType::block_double, Work::counts,    Variant::matrices},
    {Executor::warp, NumberType::block_double, Work::counts},
    {Executor::warp, NumberType::block_dual,   Work::forward,   Variant::matrices},
    {Executor::warp, NumberType::block_dual,   Work::forward},
    {Executor::warp, NumberType::block_dual,   Work::counts,    Variant::matrices},
    {Executor::warp, NumberType::block_dual,   Work::counts},
    {Executor::warp, NumberType::wide_float,   Work::forward},
    {Executor::warp, NumberType::wide_double,  Work::forward},
    {Executor::warp, NumberType::wide_double,  Work::counts},
    {Executor::warp, NumberType::wide_double,  Work::trace},
    {Executor::warp, NumberType::wide_dual,    Work::forward},
    {Executor::warp, NumberType::wide_dual,    Work::counts},
    {Executor::warp, NumberType::max_plus,     Work::forward},
    {Executor::warp, NumberType::max_plus,     Work::trace},
    {Executor::warp, NumberType::fast_float,   Work::forward,   Variant::transitions},
    {Executor::warp, NumberType::fast_float,   Work::counts,    Variant::transitions},
    {Executor::warp, NumberType::wide_double,  Work::forward,   Variant::transitions},
    {Executor::warp, NumberType::wide_double,  Work::counts,    Variant::transitions},
    {Executor::warp, NumberType::wide_double,  Work::trace,     Variant::transitions},
    {Executor::warp, NumberType::wide_dual,    Work::forward,   Variant::transitions},
    {Executor::warp, NumberType::wide_dual,    Work::counts,    Variant::transitions},
    {Executor::warp, NumberType::max_plus,     Work::forward,   Variant::transitions},
    {Executor::warp, NumberType::max_plus,     Work::trace,     Variant::transitions},
    {Executor::warp, NumberType::fast_float,   Work::forward,   Variant::warping},
    {Executor::warp, NumberType::fast_float,   Work::posterior, Variant::warping},
    {Executor::warp, NumberType::wide_double,  Work::forward,   Variant::warping},
    {Executor::warp, NumberType::wide_double,  Work::counts,    Variant::warping},
    {Executor::warp, NumberType::wide_dual,    Work::forward,   Variant::warping},
    {Executor::warp, NumberType::wide_dual,    Work::counts,    Variant::warping},
    {Executor::warp, NumberType::max_plus,     Work::forward,   Variant::warping},
    {Executor::warp, NumberType::max_plus,     Work::trace,     Variant::warping}};

inline constexpr Kernel cpu_warp_kernels[] = {
    {Executor::warp, NumberType::fast_float,   Work::forward},
    {Executor::warp, NumberType::fast_float,   Work::posterior},
    {Executor::warp, NumberType::fast_float,   Work::counts},
    {Executor::warp, NumberType::fast_dual,    Work::forward},
    {Executor::warp, NumberType::fast_dual,    Work::posterior},
    {Executor::warp, NumberType::fast_dual,    Work::counts},
    {Executor::warp, NumberType::block_float,  Work::forward},
    {Executor::warp, NumberType::block_double, Work::forward},
    {Executor::warp, NumberType::block_double, Work::posterior},
    {Executor::warp, NumberType::block_double, Work::counts},
    {Executor::warp, NumberType::block_dual,   Work::forward},
    {Executor::warp, NumberType::block_dual,   Work::counts},
    {Executor::warp, NumberType::wide_float,   Work::forward},
    {Executor::warp, NumberType::wide_double,  Work::forward},
    {Executor::warp, NumberType::wide_double,  Work::counts},
    {Executor::warp, NumberType::wide_double,  Work::trace},
    {Executor::warp, NumberType::wide_dual,    Work::forward},
    {Executor::warp, NumberType::wide_dual,    Work::counts},
    {Executor::warp, NumberType::max_plus,     Work::forward},
    {Executor::warp, NumberType::max_plus,     Work::trace},
    {Executor::warp, NumberType::fast_float,   Work::forward,   Variant::transitions},
    {Executor::warp, NumberType::fast_float,   Work::posterior, Variant::transitions},
    {Executor::warp, NumberType::fast_float,   Work::counts,    Variant::transitions},
    {Executor::warp, NumberType::block_double, Work::forward,   Variant::transitions},
    {Executor::warp, NumberType::block_double, Work::counts,    Variant::transitions},
    {Executor::warp, NumberType::block_dual,   Work::forward,   Variant::transitions},
    {Executor::warp, NumberType::block_dual,   Work::counts,    Variant::transitions},
    {Executor::warp, NumberType::wide_double,  Work::forward,   Variant::transitions},
    {Executor::warp, NumberType::wide_double,  Work::counts,    Variant::transitions},
    {Executor::warp, NumberType::wide_double,  Work::trace,     Variant::transitions},
    {Executor::warp, NumberType::wide_dual,    Work::forward,   Variant::transitions},
    {Executor::warp, NumberType::wide_dual,    Work::counts,    Variant::transitions},
    {Executor::warp, NumberType::max_plus,     Work::forward,   Variant::transitions},
    {Executor::warp, NumberType::max_plus,     Work::trace,     Variant::transitions},
    {Executor::warp, NumberType::fast_float,   Work::forward,   Variant::warping},
    {Executor::warp, NumberType::fast_float,   Work::posterior, Variant::warping},
    {Executor::warp, NumberType::wide_double,  Work::forward,   Variant::warping},
    {Executor::warp, NumberType::wide_double,  Work::counts,    Variant::warping},
    {Executor::warp, NumberType::wide_dual,    Work::forward,   Variant::warping},
    {Executor::warp, NumberType::wide_dual,    Work::counts,    Variant::warping},
    {Executor::warp, NumberType::max_plus,     Work::forward,   Variant::warping},
    {Executor::warp, NumberType::max_plus,     Work::trace,     Variant::warping}};
// clang-format on

/// The first of a table that can do what is wanted, or null.
template <std::size_t Size>
constexpr const Kernel* find_in(const Kernel (&table)[Size], const Kernel& wanted) {
  for (const Kernel& kernel : table) {
    if (kernel.number == wanted.number &&
        (kernel.work == wanted.work ||
         (kernel.work == Work::counts && wanted.work == Work::posterior)) &&
        (kernel.variant == wanted.variant ||
         (kernel.variant == Variant::general && wanted.variant < Variant::general)))
      return &kernel;
  }
  return nullptr;
}

/// The working memory of one warp.
struct WarpScratch {
  /// With less, some tile could not be done at all.
  std::int64_t least = 0;
  /// To sweep no panel twice.
  std::int64_t usual = 0;
};

WarpScratch scratch_of_cpu_warp(const Kernel& kernel, int states, TileSize tile);
WarpScratch scratch_of_gpu_warp(const Kernel& kernel, int states, TileSize tile);

/// With a warp in the lanes of one thread's vectors. Returns false, having changed nothing, if the
/// tile needs wider numbers or more scratch.
template <class Data>
bool run_in_warp(const Kernel& kernel, const Data& data, const Tile& tile, const Scratch& scratch);

/// What a GPU's kernels have made of a tile so far.
enum class TileState : std::uint8_t { waiting, skipped, done };

/// What they need beside a pass's data. Each kernel shares out the whole scratch among its warps.
struct GpuWarps {
  const Kernels& kernels;
  ExecutorScratch scratch;
  /// It has room for the longest diagonal of every pair.
  TileState* states;
  TileCounts counts;
};

template <class ExecutionSpace, class Data>
void sweep_with_gpu_warps(const ExecutionSpace& instance, const Data& data, const GpuWarps& warps,
                          const AroundDiagonals& around);

}  // namespace softsw::detail
