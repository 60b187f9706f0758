#pragma once

#include "base/slots.hpp"
#include "base/tiling.hpp"
#include "numbers/max_plus.hpp"
#include "numbers/scaled.hpp"

namespace softsw::detail {

/// All that passes between tiles: their edges. With a level stride of 0, each edge overwrites the
/// one before, and the memory is linear in rows + columns. Otherwise the edges stay as checkpoints.
/// Tiles on the matrix's border do not read it, so it needs no clearing between calls.
struct TileEdges {
  Slots columns;
  Slots rows;

  template <class T>
  [[nodiscard]] SOFTSW_INLINE T& above(const Tile& tile, int j) const {
    return columns.at<T>(tile.pair, tile.first_column + j, tile.down - 1);
  }

  template <class T>
  [[nodiscard]] SOFTSW_INLINE T& below(const Tile& tile, int j) const {
    return columns.at<T>(tile.pair, tile.first_column + j, tile.down);
  }

  template <class T>
  [[nodiscard]] SOFTSW_INLINE T& left_of(const Tile& tile, int i) const {
    return rows.at<T>(tile.pair, tile.first_row + i, tile.across - 1);
  }

  template <class T>
  [[nodiscard]] SOFTSW_INLINE T& right_of(const Tile& tile, int i) const {
    return rows.at<T>(tile.pair, tile.first_row + i, tile.across);
  }
};

/// Puts what has waited on an edge into one lane.
template <class InLanes, class Stored>
SOFTSW_INLINE void load_lane(InLanes& lanes, int lane, const Stored& stored) {
  zip(lanes, stored, [lane](auto& to, const auto& from) SOFTSW_LAMBDA {
    using Single = typename std::remove_reference_t<decltype(to)>::Single;
    if constexpr (std::is_same_v<const Single&, decltype(from)>) {
      to.set(lane, from);
    } else {
      to.set(lane, held_as<Single>(from));
    }
  });
}

template <class Stored, class InLanes>
SOFTSW_INLINE void store_lane(Stored& stored, const InLanes& lanes, int lane) {
  zip(stored, lanes, [lane](auto& to, const auto& from) SOFTSW_LAMBDA {
    to = held_as<std::remove_reference_t<decltype(to)>>(from.lane(lane));
  });
}

static_assert(2 * max_fast_tile_side <= max_unchecked_steps);

/// Rows are summed in the working precision across blocks of this many columns, and those sums in
/// double. The order never depends on the tiles, so neither does the result. No tile is wider.
template <class Real>
inline constexpr int sum_block_columns = sizeof(Real) == 4 ? 128 : max_tile_side;

}  // namespace softsw::detail
