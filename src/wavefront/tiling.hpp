#pragma once

#include "numbers/scaled.hpp"

#include <softsw/inputs.hpp>

#include <cstdint>

namespace softsw::detail {

inline constexpr int max_tile_side = 128;
static_assert(2 * max_tile_side < max_unchecked_steps);

/// The width must divide max_tile_side.
struct TileSize {
  int rows = 1;
  int columns = 1;
};

/// A rectangle of one pair's cells. A pair with no cells has one empty tile, which writes its
/// score.
struct Tile {
  std::int64_t pair;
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

/// The tiles (i, j) with i + j = index. They need only earlier diagonals, so they run in parallel.
struct Diagonal {
  TileSize size;
  std::int64_t index;
  std::int64_t first;  // The i of the first tile.
  std::int64_t count;

  /// Whether a pair, which may be smaller than the matrix that was tiled, has the nth tile.
  [[nodiscard]] SOFTSW_INLINE bool has(std::int64_t nth, const PairLengths& lengths) const {
    return index == 0 || (first_row(nth) < lengths.rows && first_column(nth) < lengths.columns);
  }

  [[nodiscard]] SOFTSW_INLINE Tile tile(std::int64_t nth, std::int64_t pair,
                                        const PairLengths& lengths) const {
    const std::int64_t rows_left = lengths.rows - first_row(nth);
    const std::int64_t columns_left = lengths.columns - first_column(nth);
    if (rows_left == 0 || columns_left == 0) return {pair, 0, 0, 0, 0, true, true};
    return {pair,
            first_row(nth),
            first_column(nth),
            int(smaller<std::int64_t>(rows_left, size.rows)),
            int(smaller<std::int64_t>(columns_left, size.columns)),
            rows_left <= size.rows,
            columns_left <= size.columns};
  }

 private:
  [[nodiscard]] SOFTSW_INLINE std::int64_t first_row(std::int64_t nth) const {
    return (first + nth) * size.rows;
  }
  [[nodiscard]] SOFTSW_INLINE std::int64_t first_column(std::int64_t nth) const {
    return (index - first - nth) * size.columns;
  }
};

/// A matrix cut into tiles.
class Tiling {
 public:
  Tiling(TileSize size, const PairLengths& matrix) : size_(size) {
    if (matrix.rows > 0 && matrix.columns > 0) {
      down_ = divide_up(matrix.rows, size.rows);
      across_ = divide_up(matrix.columns, size.columns);
    }
  }

  [[nodiscard]] std::int64_t tiles() const { return down_ * across_; }
  [[nodiscard]] std::int64_t diagonals() const { return down_ + across_ - 1; }
  [[nodiscard]] std::int64_t longest_diagonal() const { return smaller(down_, across_); }

  [[nodiscard]] Diagonal diagonal(std::int64_t index) const {
    const auto first = bigger<std::int64_t>(0, index - across_ + 1);
    return {size_, index, first, bigger<std::int64_t>(0, smaller(index + 1, down_) - first)};
  }

 private:
  TileSize size_;
  std::int64_t down_ = 1;
  std::int64_t across_ = 1;
};

}  // namespace softsw::detail
