#include "sweep/fallback.hpp"

#include "base/subnormals.hpp"
#include "sweep/simd/passes.hpp"
#include "sweep/warp/kernel_table.hpp"

#include <algorithm>

namespace softsw::detail {
namespace {

/// Lanes take as long over one tile as over a full group, where a warp takes the tiles in turn.
bool are_sooner_done_in_turn(const TileGroup& tiles, int lanes, int lane_cost) {
  int in_lanes = 0;
  int in_turn = 0;
  for (int nth = 0; nth < tiles.count; ++nth) {
    // As measured, in nodes of a lane.
    const Tile& tile = tiles.list[nth];
    in_lanes = bigger(in_lanes, (tile.rows + 4) * tile.columns * lane_cost);
    in_turn += (tile.rows + lanes) * (12 + tile.columns * 5 / (4 * lanes));
  }
  return in_turn < in_lanes;
}

template <class Data>
void run_in_warps(const Kernel& kernel, const Data& data, TileGroup& tiles,
                  const Scratch& scratch) {
  if (kernel.next_cost > 0 &&
      !are_sooner_done_in_turn(tiles, group_size(Executor::simd, data.how), kernel.next_cost))
    return;
  const Tile* end = std::remove_if(tiles.list, tiles.list + tiles.count, [&](const Tile& tile) {
    return run_in_warp(kernel, data, tile, scratch);
  });
  tiles.count = int(end - tiles.list);
}

}  // namespace

int group_size(Executor executor, const Computation& how) {
  if (executor == Executor::warp) return 1;
  return how.arithmetic() == Arithmetic::single_precision ? register_lanes<float>
                                                          : register_lanes<double>;
}

template <class Data>
void run_group(const Kernels& kernels, const Data& data, const Tile* tiles, int count,
               const Scratch& scratch, const TileCounts& counts) {
  const FlushToZero mode(data.how.is_fast);
  TileGroup left{{}, count};
  std::copy_n(tiles, count, left.list);
  const Computation how = data.how.of(tiles->pair);
  for (const Kernel& kernel : kernels) {
    if (!kernel.suits(Data::pass, how)) continue;
    const int before = left.count;
    kernel.executor == Executor::warp ? run_in_warps(kernel, data, left, scratch)
                                      : run_in_lanes(kernel, data, left, scratch);
    counts.add(kernel.executor, kernel.number, before - left.count);
    if (left.count == 0) return;
  }
}

template void run_group(const Kernels&, const ForwardData&, const Tile*, int, const Scratch&,
                        const TileCounts&);
template void run_group(const Kernels&, const BackwardData&, const Tile*, int, const Scratch&,
                        const TileCounts&);

}  // namespace softsw::detail
