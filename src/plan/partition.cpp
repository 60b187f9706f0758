#include "plan/partition.hpp"

#include "plan/workspace.hpp"
#include "sweep/fallback.hpp"
#include "sweep/warp/kernel_table.hpp"

#include <array>

namespace softsw::detail {
namespace {

/// For few pairs, which would leave lanes and threads idle.
constexpr std::array<TileSize, 4> smaller_tiles{{{64, 128}, {64, 64}, {32, 64}, {32, 32}}};
/// A path leaves more of these alone, and their nodes stay in cache.
constexpr TileSize traced_tile{64, 128};
/// As measured, a tile's edges cost as much as so many more rows and columns.
constexpr int rows_for_edges = 4;
constexpr int columns_for_edges = 32;
/// Likewise, a node in a warp over one in full lanes.
constexpr double warp_node_cost = 1.5;

/// For warps, from the largest. Shorter tiles lose more to the first and last steps of a panel.
constexpr std::array<TileSize, 5> warp_tiles{
    {{256, 256}, {256, 128}, {128, 128}, {64, 128}, {32, 128}}};
/// Of a warp's scratch. Only part of it needs to stay in cache, as the last panel is seldom full.
constexpr std::int64_t max_whole_pair_bytes = 5000 << 10;

/// A pair whose checkpoints would take more gets the largest tiles.
constexpr std::int64_t many_tiles = 2048;

constexpr TileSize square(int side) { return {side, side}; }

/// The outline for such pieces, with as many workers as they can keep busy.
Choice sized(const Demand& demand, Choice choice, TileSize tile, std::int64_t pairs) {
  const std::int64_t tiles = pairs * demand.tiling(tile).longest_diagonal();
  choice.tile = tile;
  choice.pairs = pairs;
  choice.workers =
      choice.executor == Executor::cell ? 0 : smaller(tiles, warps_at_once(demand, choice));
  if (choice.executor == Executor::simd && !is_worth_a_thread(demand.tiling(tile).largest()))
    choice.workers = smaller(choice.workers, divide_up(tiles, register_lanes<double>));
  return choice;
}

/// Weighs the tiles that one outline could have.
struct TileChooser {
  const Demand& demand;
  const Choice& outline;
  const PairNodes& nodes;
  std::size_t bytes;
  Goal goal = demand.how.goal;
  std::int64_t threads = outline.backend.threads;

  /// An estimate of a pass's time. On each diagonal the last round leaves half of the lanes idle.
  [[nodiscard]] double cost_of(TileSize tile, std::int64_t lanes) const {
    const Tiling tiling = demand.tiling(tile);
    double tiles = 0;
    for (std::int64_t pair = 0; pair < demand.max_pairs; ++pair) {
      tiles += double((nodes.vary() ? Tiling(tile, nodes[pair], demand.band) : tiling).tiles());
    }
    const auto diagonals = double(tiling.diagonals());
    const int more_rows = outline.executor == Executor::warp ? gpu_warp_width : rows_for_edges;
    return bigger(diagonals, tiles / double(lanes) + diagonals / 2) *
           (tiling.largest().rows + more_rows) * (tiling.largest().columns + columns_for_edges);
  }

  /// A pair that is one tile has no edges to pass on, and its derivatives take one sweep less.
  [[nodiscard]] bool fits_as_one_tile(TileSize whole, std::int64_t at_once) const {
    return demand.tiling(whole).is_one_tile() &&
           bytes_of(demand, sized(demand, outline, whole, smaller(demand.max_pairs, at_once))) <=
               bytes;
  }

  /// Such pairs must keep four threads in five busy, and their nodes must stay in cache. A score
  /// would gain too little to risk that a whole pair starts again in wider numbers.
  [[nodiscard]] bool suits_one_warp(TileSize whole) const {
    const std::int64_t places = divide_up(demand.max_pairs, threads) * threads;
    return (goal != Goal::score || demand.forward == Variant::warping) &&
           demand.max_pairs * 5 >= places * 4 && !demand.has_embeddings() &&
           fits_as_one_tile(whole, threads) &&
           Workspace(nullptr, demand, sized(demand, outline, whole, 1)).scratch.bytes_each <=
               max_whole_pair_bytes;
  }

  [[nodiscard]] TileSize for_warps() const {
    // No tile is wider than a sum block, but only the exact sums of the local mode have those.
    const bool is_narrow = outline.nominal(demand).arithmetic() == Arithmetic::single_precision;
    const bool is_free = !outline.backend.is_gpu && outline.is_fast;
    if (is_free && !demand.band.is_bounded()) {
      if (demand.longest.rows <= thin_side) return {thin_side, max_fast_tile_side};
      if (demand.longest.columns <= thin_side) return {max_fast_tile_side, thin_side};
      // On a longer path, a narrow float's 0 could come to outweigh its neighbours.
      const TileSize whole = square(demand.forward == Variant::warping ? max_fast_tile_side / 2 + 1
                                                                       : max_fast_tile_side);
      if (suits_one_warp(whole)) return whole;
    }
    const int border = is_free && !demand.is_local ? 1 : 0;
    const auto fitted = [&](TileSize tile) {
      // Only a pair's last panel may have a lane that is partly filled.
      const bool is_alone = demand.longest.columns <= tile.columns + border;
      return TileSize{tile.rows + border, tile.columns + (is_alone ? border : 0)};
    };

    const std::int64_t warps = warps_at_once(demand, outline);
    TileSize best = fitted(warp_tiles[is_narrow ? 1 : 0]);
    if (demand.max_pairs >= warps) return best;
    // The derivatives of a single tile take one sweep less.
    const auto cost = [&](TileSize tile) {
      const bool is_whole = goal != Goal::score && demand.tiling(tile).is_one_tile();
      return cost_of(tile, warps) * (is_whole ? 0.7 : 1);
    };
    for (const TileSize tile : warp_tiles) {
      if (tile.columns <= best.columns && cost(fitted(tile)) < cost(best)) best = fitted(tile);
    }
    return best;
  }

  [[nodiscard]] TileSize for_lanes() const {
    TileSize best = square(usual_tile_side);
    // A narrow band has too few tiles on a diagonal to fill lanes, so each gets a warp.
    if (demand.band.is_bounded() && demand.max_pairs < threads) return best;
    const std::int64_t lanes = threads * group_size(Executor::simd, outline.nominal(demand));
    if (demand.max_pairs >= lanes * 3 / 4) {
      const bool only_traces = demand.how.traces() && goal != Goal::accurate_path;
      if (only_traces && !demand.tiling(best).is_one_tile()) return traced_tile;
      // Outside the local mode, weights would fade too far for one scale along so long a border.
      const bool is_whole =
          (goal == Goal::gradients || goal == Goal::hessian_product) && demand.is_local &&
          fits_as_one_tile(square(max_tile_side), threads * register_lanes<double>);
      return is_whole ? square(max_tile_side) : best;
    }
    for (const TileSize tile : smaller_tiles) {
      if (cost_of(tile, lanes) < cost_of(best, lanes)) best = tile;
    }
    // Large tiles are too few for the lanes, so each gets a warp.
    const Arithmetic arithmetic = outline.nominal(demand).arithmetic();
    const TileSize large =
        square(arithmetic == Arithmetic::single_precision ? usual_tile_side : max_tile_side);
    const double in_warps =
        cost_of(large, threads) * double(threads) / double(lanes) * warp_node_cost;
    return demand.is_local && in_warps < cost_of(best, lanes) ? large : best;
  }
};

/// The preferred tile if one pair then fits, and otherwise the one that takes the least memory.
TileSize choose_tile(const Demand& demand, const Choice& outline, const PairNodes& nodes,
                     std::size_t bytes) {
  const auto least_bytes = [&](TileSize tile) {
    Choice least = sized(demand, outline, tile, 1);
    least.workers = smaller<std::int64_t>(least.workers, 1);
    return bytes_of(demand, least);
  };
  TileSize best = preferred_tile(demand, outline, nodes, bytes);
  if (outline.executor == Executor::cell || least_bytes(best) <= bytes) return best;
  const int largest = demand.how.goal == Goal::score ? usual_tile_side : max_tile_side;
  for (int side = largest; side >= smallest_tile_side; side /= 2) {
    if (least_bytes(square(side)) <= bytes) return square(side);
    if (least_bytes(square(side)) < least_bytes(best)) best = square(side);
  }
  return best;
}

}  // namespace

std::int64_t warps_at_once(const Demand& demand, const Choice& choice) {
  const Backend& backend = choice.backend;
  if (!backend.is_gpu) return backend.threads;
  const Goal goal = demand.how.goal;
  const bool is_light = goal == Goal::score || (choice.is_fast && goal == Goal::gradients);
  const std::int64_t registers = std::int64_t{gpu_warp_width} * (is_light ? 128 : 256);
  return bigger<std::int64_t>(smaller(backend.registers / registers, backend.blocks), 1);
}

std::size_t bytes_of(const Demand& demand, const Choice& choice) {
  return Workspace(nullptr, demand, choice).bytes();
}

std::size_t bytes_for_one_pair(const Demand& demand, const Choice& outline, TileSize tile) {
  return bytes_of(demand, sized(demand, outline, tile, 1));
}

TileSize preferred_tile(const Demand& demand, const Choice& outline, const PairNodes& nodes,
                        std::size_t bytes) {
  if (outline.executor == Executor::cell) return square(1);
  if (outline.has_teams) return largest_team_tile;
  const TileSize usual = square(usual_tile_side);
  if (demand.how.goal != Goal::score && demand.tiling(usual).tiles() > many_tiles)
    return square(max_tile_side);
  if (demand.options.schedule != Schedule::automatic) return usual;
  const TileChooser chooser{demand, outline, nodes, bytes};
  return outline.executor == Executor::warp ? chooser.for_warps() : chooser.for_lanes();
}

Choice partitioned(const Demand& demand, Choice outline, const PairNodes& nodes,
                   std::size_t bytes) {
  // Pairs that add to the same gradient take turns, so that the sum has one order.
  Demand own = demand;
  if (outline.has_windows && demand.shares_embedding_gradient) own.max_pairs = 1;
  if (outline.has_teams) return sized(own, outline, largest_team_tile, own.max_pairs);
  Choice choice = sized(own, outline, choose_tile(own, outline, nodes, bytes), own.max_pairs);
  const auto fits_with = [&](std::int64_t pairs) {
    outline = choice;
    outline.pairs = pairs;
    return bytes_of(own, outline) <= bytes;
  };
  if (fits_with(own.max_pairs)) return choice;

  // A worker is of no use without a pair's memory beside it.
  while (choice.workers > 1 && !fits_with(smaller(choice.workers, own.max_pairs)))
    choice.workers = choice.workers * 7 / 8;
  std::int64_t too_many = own.max_pairs + 1;
  for (choice.pairs = 1; choice.pairs + 1 < too_many;) {
    const std::int64_t middle = choice.pairs + (too_many - choice.pairs) / 2;
    (fits_with(middle) ? choice.pairs : too_many) = middle;
  }
  return choice;
}

}  // namespace softsw::detail
