#include "sweep/simd/passes.hpp"

#include "sweep/simd/executor.hpp"
#include "tile/passes.hpp"

namespace softsw::detail {
namespace {

constexpr int floats = register_lanes<float>;
constexpr int doubles = register_lanes<double>;

template <class Number, int States>
bool try_all(const ForwardData& data, TileGroup& tiles, const Scratch& scratch) {
  if (!try_pass<Number, States>(data, SimdExecutor<Number::lanes>(tiles.list, tiles.count),
                                scratch))
    return false;
  tiles.count = 0;
  return true;
}

/// Weights that grow along a row may still fit half of it, if the workspace has edges to pass on.
template <class Number, int States>
bool try_halves(const ForwardData& data, TileGroup& tiles, const Scratch& scratch) {
  constexpr int width = sum_block_columns<float> / 2;
  TileGroup left = tiles;
  TileGroup right{{}, 0};
  for (int lane = 0; lane < tiles.count; ++lane) {
    if (tiles.list[lane].columns <= width) continue;
    left.list[lane].columns = width;
    left.list[lane].ends_columns = false;
    left.list[lane].has_right = true;
    Tile& rest = right.list[right.count++] = tiles.list[lane];
    ++rest.across;
    rest.has_left = true;
    rest.first_column += width;
    rest.columns -= width;
  }
  return data.pairs.tiling.across() > 1 && right.count > 0 &&
         try_all<Number, States>(data, left, scratch) &&
         try_all<Number, States>(data, tiles = right, scratch);
}

/// Its exponents fill a vector with half the lanes.
template <int States>
void run_in_wide_floats(const ForwardData& data, TileGroup& tiles, const Scratch& scratch) {
  for (int first = 0; first < tiles.count; first += doubles) {
    const SimdExecutor<doubles> half(tiles.list + first, smaller(doubles, tiles.count - first));
    try_pass<Wide<float, doubles>, States>(data, half, scratch);
  }
  tiles.count = 0;
}

template <int States>
bool forward(NumberType number, const ForwardData& data, TileGroup& tiles, const Scratch& scratch) {
  switch (number) {
    case NumberType::block_float:
      return try_all<BlockFloat<float, floats>, States>(data, tiles, scratch) ||
             try_halves<BlockFloat<float, floats>, States>(data, tiles, scratch);
    case NumberType::block_double:
      return try_all<BlockFloat<double, doubles>, States>(data, tiles, scratch);
    case NumberType::block_dual:
      return try_all<BlockFloat<double, doubles, true>, States>(data, tiles, scratch);
    case NumberType::narrow_float:
      return try_all<Narrow<float, floats>, States>(data, tiles, scratch);
    case NumberType::wide_float:
      run_in_wide_floats<States>(data, tiles, scratch);
      return true;
    case NumberType::wide_double:
      return try_all<Wide<double, doubles>, States>(data, tiles, scratch);
    case NumberType::wide_dual:
      return try_all<Wide<double, doubles, true>, States>(data, tiles, scratch);
    default:
      return try_all<MaxPlus<doubles>, States>(data, tiles, scratch);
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

void run_in_lanes(const Kernel& kernel, const ForwardData& data, TileGroup& tiles,
                  const Scratch& scratch) {
  (data.pairs.rules.states == 1 ? forward<1> : forward<3>)(kernel.number, data, tiles, scratch);
}

}  // namespace softsw::detail
