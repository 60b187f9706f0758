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

constexpr int single_lanes = register_lanes<float>;

template <int States>
bool try_plain(const Batch& batch, const Tile* tiles, int count, const Scratch& scratch) {
  const LaneCrew<single_lanes> crew(batch, tiles, count);
  return try_forward<Plain<float, single_lanes>, States>(batch, crew, scratch);
}

template <int States>
void run_scaled(const Batch& batch, const Tile* tiles, int count, const Scratch& scratch) {
  const LaneCrew<single_lanes> crew(batch, tiles, count);
  if (try_forward<Narrow<float, single_lanes>, States>(batch, crew, scratch)) return;
  constexpr int lanes = single_lanes / 2;
  for (int first = 0; first < count; first += lanes) {
    const LaneCrew<lanes> half(batch, tiles + first, smaller(lanes, count - first));
    try_forward<Wide<float, lanes>, States>(batch, half, scratch);
  }
}

template <int States>
void forward_in_single(const Batch& batch, const Tile* tiles, int count, const Scratch& scratch) {
  // In the other modes, weights fade along the border faster than a float can follow.
  if (batch.rules.border > 0) return run_scaled<States>(batch, tiles, count, scratch);
  if (try_plain<States>(batch, tiles, count, scratch)) return;

  // Weights that grow along a row may still fit half of it, if the workspace has edges to pass on.
  const Halves halves(tiles, count);
  if (halves.rights == 0 || batch.tiling.across() == 1 ||
      !try_plain<States>(batch, halves.left.data(), count, scratch)) {
    run_scaled<States>(batch, tiles, count, scratch);
  } else if (!try_plain<States>(batch, halves.right.data(), halves.rights, scratch)) {
    run_scaled<States>(batch, halves.right.data(), halves.rights, scratch);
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
