#include "wavefront/lane_passes.hpp"

#include "passes/passes.hpp"
#include "wavefront/lane_crew.hpp"

#include <array>

namespace softsw::detail {
namespace {

/// Tiles cut down the middle.
struct Halves {
  static constexpr int width = band_columns<float> / 2;

  std::array<Tile, register_lanes<float>> left{};
  std::array<Tile, register_lanes<float>> right{};
  int rights = 0;

  Halves(const Tile* tiles, int count) {
    for (int lane = 0; lane < count; ++lane) {
      left[lane] = tiles[lane];
      if (tiles[lane].columns <= width) continue;
      left[lane].columns = width;
      left[lane].ends_columns = false;
      Tile& rest = right[rights++] = tiles[lane];
      ++rest.across;
      rest.first_column += width;
      rest.columns -= width;
    }
  }
};

template <int States>
void forward_in_single(const Batch& batch, const Tile* tiles, int count, const Scratch& scratch) {
  constexpr int lanes = register_lanes<float>;
  const LaneCrew<lanes> crew(batch, tiles, count);
  // In the other modes, weights fade along the border faster than a float can follow.
  const bool is_local = batch.rules.border == 0;
  if (is_local && try_forward<Plain<float, lanes>, States>(batch, crew, scratch)) return;
  if (is_local && crew.width() > Halves::width && batch.tiling.across() > 1) {
    // Weights that grow along a row may still fit half of it.
    const Halves halves(tiles, count);
    const LaneCrew<lanes> left(batch, halves.left.data(), count);
    if (try_forward<Plain<float, lanes>, States>(batch, left, scratch)) {
      return forward_in_single<States>(batch, halves.right.data(), halves.rights, scratch);
    }
  }
  if (try_forward<Narrow<float, lanes>, States>(batch, crew, scratch)) return;
  for (int first = 0; first < count; first += lanes / 2) {
    const LaneCrew<lanes / 2> half(batch, tiles + first, smaller(lanes / 2, count - first));
    try_forward<Wide<float, lanes / 2>, States>(batch, half, scratch);
  }
}

template <int States>
void forward(const Batch& batch, const Tile* tiles, int count, const Scratch& scratch) {
  if (batch.arithmetic() == Arithmetic::single_precision) {
    forward_in_single<States>(batch, tiles, count, scratch);
  } else {
    const LaneCrew<register_lanes<double>> crew(batch, tiles, count);
    run_pass<Pass::forward, States>(batch, crew, scratch);
  }
}

}  // namespace

std::int64_t lane_feed_bytes(const ScratchNeed& need, std::int64_t letters, bool is_backward) {
  // A backward pass may keep profiles of both scores and weights.
  const std::int64_t profiles =
      LaneProfiles<float, register_lanes<float>>::bytes(letters, need.columns) *
      (is_backward ? 2 : 1);
  const std::int64_t padded = need.columns + LaneRows<float, register_lanes<float>>::chunk;
  return (letters > 0 ? profiles : 0) + padded * (1 + 2 * need.states) * need.number_bytes +
         18 * padded * need.vector_bytes + 64;
}

void forward_in_lanes(const Batch& batch, const Tile* tiles, int count, const Scratch& scratch) {
  (batch.rules.states == 1 ? forward<1> : forward<3>)(batch, tiles, count, scratch);
}

}  // namespace softsw::detail
