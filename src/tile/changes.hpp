#pragma once

#include "base/parts.hpp"
#include "base/slots.hpp"
#include "base/tiling.hpp"

namespace softsw::detail {

/// The best score that ends in a tile, or to its left in its sum block, and its first row.
struct TilePeak {
  double score = 0;
  /// -1 until it is known.
  std::int64_t row = -1;
};

/// What has changed in each tile since the last forward pass. When cells are taken, best scores
/// change only a short way beyond them, so few tiles need computing again.
struct TileChanges {
  enum : std::uint8_t { in_cells = 1, in_bottom = 2, in_right = 4 };

  /// If it has no data, every tile is computed.
  Slots flags;
  /// For each tile of each diagonal, so that a hit's end is found without reading every row.
  Slots peaks;

  [[nodiscard]] SOFTSW_INLINE bool given() const { return flags.data != nullptr; }

  [[nodiscard]] SOFTSW_INLINE bool reach(const Tile& tile) const {
    return has(tile, 0, 0, in_cells) || (tile.has_above && has(tile, 1, 0, in_bottom)) ||
           (tile.has_left && has(tile, 0, 1, in_right));
  }

  SOFTSW_INLINE void note(const Tile& tile, bool bottom_differs, bool right_differs) const {
    flags.at<std::uint8_t>(tile.pair, tile.across, tile.down) |=
        (bottom_differs ? in_bottom : 0) | (right_differs ? in_right : 0);
  }

  template <class T>
  SOFTSW_INLINE static bool differ(const T& a, const T& b) {
    bool found = false;
    each_part([&](auto one, auto other) SOFTSW_LAMBDA { found |= one != other; }, a, b);
    return found;
  }

 private:
  [[nodiscard]] SOFTSW_INLINE bool has(const Tile& tile, int up, int left, int change) const {
    return (flags.at<std::uint8_t>(tile.pair, tile.across - left, tile.down - up) & change) != 0;
  }
};

}  // namespace softsw::detail
