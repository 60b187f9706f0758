#pragma once

#include "numbers/scaled.hpp"

#include <softsw/shape.hpp>

#include <cstdint>

namespace softsw::detail {

inline constexpr int max_tile_side = 256;
static_assert(2 * max_tile_side <= max_unchecked_steps);

/// A square of one pair's nodes, cut short at the pair's edges. A pair with no nodes has one empty
/// tile, which writes its score.
struct Tile {
  std::int64_t pair;
  std::int64_t down;    // The tiles above it.
  std::int64_t across;  // The tiles to its left.
  std::int64_t first_row;
  std::int64_t first_column;
  int rows;
  int columns;
  bool ends_rows;     // Nothing lies below it.
  bool ends_columns;  // Nothing lies to its right.
};

SOFTSW_INLINE std::int64_t divide_up(std::int64_t amount, std::int64_t unit) {
  return (amount + unit - 1) / unit;
}

/// The tiles (i, j) with i + j = index. None needs another, so they run in parallel.
struct Diagonal {
  int side;
  std::int64_t index;
  std::int64_t first;  // The i of the first tile.
  std::int64_t count;

  /// Whether a pair, which may be smaller than the matrix that was tiled, has the nth tile.
  [[nodiscard]] SOFTSW_INLINE bool has(std::int64_t nth, const PairLengths& nodes) const {
    const std::int64_t down = first + nth;
    return nth < count &&
           (index == 0 || (down * side < nodes.rows && (index - down) * side < nodes.columns));
  }

  [[nodiscard]] SOFTSW_INLINE Tile tile(std::int64_t nth, std::int64_t pair,
                                        const PairLengths& nodes) const {
    const std::int64_t down = first + nth;
    const std::int64_t across = index - down;
    const std::int64_t rows_left = nodes.rows - down * side;
    const std::int64_t columns_left = nodes.columns - across * side;
    if (rows_left == 0 || columns_left == 0) return {pair, 0, 0, 0, 0, 0, 0, true, true};
    return {pair,
            down,
            across,
            down * side,
            across * side,
            int(smaller<std::int64_t>(rows_left, side)),
            int(smaller<std::int64_t>(columns_left, side)),
            rows_left <= side,
            columns_left <= side};
  }
};

/// A matrix of nodes, cut into tiles.
class Tiling {
 public:
  Tiling() = default;

  /// The side is a power of two.
  SOFTSW_INLINE Tiling(int side, const PairLengths& nodes) : side_(side) {
    if (nodes.rows > 0 && nodes.columns > 0) {
      down_ = divide_up(nodes.rows, side);
      across_ = divide_up(nodes.columns, side);
    }
  }

  [[nodiscard]] SOFTSW_INLINE int side() const { return side_; }
  [[nodiscard]] std::int64_t down() const { return down_; }
  [[nodiscard]] std::int64_t across() const { return across_; }
  [[nodiscard]] std::int64_t tiles() const { return down_ * across_; }
  [[nodiscard]] SOFTSW_INLINE std::int64_t diagonals() const { return down_ + across_ - 1; }
  [[nodiscard]] std::int64_t longest_diagonal() const { return smaller(down_, across_); }

  /// Empty beyond the first and the last.
  [[nodiscard]] SOFTSW_INLINE Diagonal diagonal(std::int64_t index) const {
    const auto first = bigger<std::int64_t>(0, index - across_ + 1);
    return {side_, index, first, bigger<std::int64_t>(0, smaller(index + 1, down_) - first)};
  }

  /// Tells the tiles of one pair apart.
  [[nodiscard]] SOFTSW_INLINE std::int64_t key_at(std::int64_t row, std::int64_t column) const {
    return row / side_ * across_ + column / side_;
  }

 private:
  int side_ = 1;
  std::int64_t down_ = 1;
  std::int64_t across_ = 1;
};

}  // namespace softsw::detail
