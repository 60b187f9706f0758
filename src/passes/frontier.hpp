#pragma once

#include "numbers/max_plus.hpp"
#include "passes/tiling.hpp"

#include <cstddef>
#include <cstdint>

namespace softsw::detail {

/// One array for each pair, and maybe for each level of tiles. Strides are in bytes, since the type
/// of the numbers may be known only to the kernel.
struct Slots {
  std::byte* data = nullptr;
  std::int64_t pair_stride = 0;
  std::int64_t level_stride = 0;
  std::int64_t stride = 0;

  template <class T>
  [[nodiscard]] SOFTSW_INLINE T& at(std::int64_t pair, std::int64_t index = 0,
                                    std::int64_t level = 0) const {
    return *reinterpret_cast<T*>(data + pair * pair_stride + level * level_stride + index * stride);
  }
};

/// All that passes between tiles: their edges. With a level stride of 0, each edge overwrites the
/// one before, and the memory is linear in rows + columns. Otherwise the edges stay as checkpoints.
/// Tiles on the matrix's border do not read it, so it needs no clearing between calls.
struct Frontier {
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

/// Puts what has waited in a frontier into one lane.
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

/// Rows are summed in the working precision across bands of this many columns, and those sums in
/// double. The order never depends on the tiles, so neither does the result. No tile is wider.
template <class Real>
inline constexpr int band_columns = sizeof(Real) == 4 ? 128 : max_tile_side;

}  // namespace softsw::detail
