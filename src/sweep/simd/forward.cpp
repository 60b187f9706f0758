#include "sweep/simd/passes.hpp"

#include "sweep/simd/executor.hpp"
#include "sweep/simd/few_tiles.hpp"
#include "tile/passes.hpp"

#include <array>

namespace softsw::detail {
namespace {

/// Tiles cut down the middle.
struct Halves {
  static constexpr int width = sum_block_columns<float> / 2;

  std::array<Tile, register_lanes<float>> left{};
  std::array<Tile, register_lanes<float>> right{};
  int rights = 0;

  Halves(const Tile* tiles, int count) {
    for (int lane = 0; lane < count; ++lane) {
      left[lane] = tiles[lane];
      if (tiles[lane].columns <= width) continue;
      left[lane].columns = width;
      left[lane].ends_columns = false;
      left[lane].has_right = true;
      Tile& rest = right[rights++] = tiles[lane];
      ++rest.across;
      rest.has_left = true;
      rest.first_column += width;
      rest.columns -= width;
    }
  }
};

constexpr int single_lanes = register_lanes<float>;

template <int States>
void run_scaled(const ForwardData& data, const Tile* given, int all, const Scratch& scratch) {
  // A warp changes its scales from row to row, and so needs no exponent for each node.
  const TilesForLanes rest(data, given, all, single_lanes,
                           data.inputs.matches.letters.given() ? 5 : 2, scratch);
  const Tile* tiles = rest.tiles();
  const int count = rest.count();
  if (count == 0) return;
  const SimdExecutor<single_lanes> executor(tiles, count);
  if (try_pass<Narrow<float, single_lanes>, States>(data, executor, scratch)) return;
  constexpr int lanes = single_lanes / 2;
  for (int first = 0; first < count; first += lanes) {
    const SimdExecutor<lanes> half(tiles + first, smaller(lanes, count - first));
    try_pass<Wide<float, lanes>, States>(data, half, scratch);
  }
}

template <int States>
void forward(const ForwardData& data, const Tile* tiles, int count, const Scratch& scratch) {
  if (data.how.arithmetic() != Arithmetic::single_precision) {
    return run_pass<States>(data, SimdExecutor<register_lanes<double>>(tiles, count), scratch);
  }
  bool (&try_plain)(const ForwardData&, const SimdExecutor<single_lanes>&, Scratch) =
      try_pass<Plain<float, single_lanes>, States>;
  // Along a border, weights fade faster than one scale can follow. Beside a band they are 0.
  if (data.pairs.rules.border > 0 || data.pairs.rules.band.is_bounded())
    return run_scaled<States>(data, tiles, count, scratch);
  if (try_plain(data, {tiles, count}, scratch)) return;

  // Weights that grow along a row may still fit half of it, if the workspace has edges to pass on.
  if (data.pairs.tiling.across() == 1) return run_scaled<States>(data, tiles, count, scratch);
  const Halves halves(tiles, count);
  if (halves.rights == 0 || !try_plain(data, {halves.left.data(), count}, scratch)) {
    run_scaled<States>(data, tiles, count, scratch);
  } else if (!try_plain(data, {halves.right.data(), halves.rights}, scratch)) {
    run_scaled<States>(data, halves.right.data(), halves.rights, scratch);
  }
}

}  // namespace

std::int64_t simd_loader_bytes(const ScratchNeed& need, std::int64_t letters, bool is_backward) {
  // A backward pass may keep profiles of both scores and weights.
  const std::int64_t profiles =
      bigger(LookupCache<float, register_lanes<float>>::bytes(letters, need.columns),
             LookupCache<double, register_lanes<double>>::bytes(letters, need.columns)) *
      (is_backward ? 2 : 1);
  const std::int64_t padded = need.columns + LaneRows<float, register_lanes<float>>::chunk;
  return (letters > 0 ? profiles : 0) + padded * (1 + 2 * need.states) * need.number_bytes +
         18 * padded * need.vector_bytes + 64;
}

int TilesInLanes::tiles_at_once(const Computation& how) {
  return how.arithmetic() == Arithmetic::single_precision ? register_lanes<float>
                                                          : register_lanes<double>;
}

void TilesInLanes::run(const ForwardData& data, const Tile* tiles, int count,
                       const Scratch& scratch) {
  const TilesForLanes rest(data, tiles, count, tiles_at_once(data.how), 1, scratch);
  if (rest.count() == 0) return;
  (data.pairs.rules.states == 1 ? forward<1> : forward<3>)(data, rest.tiles(), rest.count(),
                                                           scratch);
}

}  // namespace softsw::detail
