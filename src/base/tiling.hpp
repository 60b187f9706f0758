#pragma once

#include "base/lanes.hpp"

#include <softsw/shape.hpp>

#include <cstdint>

namespace softsw::detail {

inline constexpr int max_tile_side = 256;

struct TileSize {
  int rows = 1;
  int columns = 1;
};

/// A rectangle of one pair's nodes, cut short at the pair's edges. A pair with no nodes has one
/// empty tile, which writes its score.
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

  [[nodiscard]] SOFTSW_INLINE bool is_last() const { return ends_rows && ends_columns; }
};

SOFTSW_INLINE std::int64_t divide_up(std::int64_t amount, std::int64_t unit) {
  return (amount + unit - 1) / unit;
}

/// The tiles (i, j) with i + j = index. None needs another, so they run in parallel.
struct Diagonal {
  TileSize size;
  std::int64_t index;
  std::int64_t first;  // The i of the first tile.
  std::int64_t count;

  /// Whether a pair, which may be smaller than the matrix that was tiled, has the nth tile.
  [[nodiscard]] SOFTSW_INLINE bool has(std::int64_t nth, const PairLengths& nodes) const {
    const std::int64_t down = first + nth;
    return nth < count && (index == 0 || (down * size.rows < nodes.rows &&
                                          (index - down) * size.columns < nodes.columns));
  }

  [[nodiscard]] SOFTSW_INLINE Tile tile(std::int64_t nth, std::int64_t pair,
                                        const PairLengths& nodes) const {
    const std::int64_t down = first + nth;
    const std::int64_t across = index - down;
    const std::int64_t rows_left = nodes.rows - down * size.rows;
    const std::int64_t columns_left = nodes.columns - across * size.columns;
    if (rows_left == 0 || columns_left == 0) return {pair, 0, 0, 0, 0, 0, 0, true, true};
    return {pair,
            down,
            across,
            down * size.rows,
            across * size.columns,
            int(smaller<std::int64_t>(rows_left, size.rows)),
            int(smaller<std::int64_t>(columns_left, size.columns)),
            rows_left <= size.rows,
            columns_left <= size.columns};
  }
};

/// A matrix of nodes, cut into tiles.
class Tiling {
 public:
  Tiling() = default;

  SOFTSW_INLINE Tiling(TileSize size, const PairLengths& nodes) : size_(size) {
    if (nodes.rows > 0 && nodes.columns > 0) {
      largest_ = {int(smaller<std::int64_t>(size.rows, nodes.rows)),
                  int(smaller<std::int64_t>(size.columns, nodes.columns))};
      down_ = divide_up(nodes.rows, size.rows);
      across_ = divide_up(nodes.columns, size.columns);
    }
  }

  [[nodiscard]] SOFTSW_INLINE TileSize size() const { return size_; }
  /// Less than `size` where the matrix is.
  [[nodiscard]] TileSize largest() const { return largest_; }
  [[nodiscard]] std::int64_t down() const { return down_; }
  [[nodiscard]] std::int64_t across() const { return across_; }
  [[nodiscard]] std::int64_t tiles() const { return down_ * across_; }
  [[nodiscard]] SOFTSW_INLINE std::int64_t diagonals() const { return down_ + across_ - 1; }
  [[nodiscard]] std::int64_t longest_diagonal() const { return smaller(down_, across_); }

  /// Empty beyond the first and the last.
  [[nodiscard]] SOFTSW_INLINE Diagonal diagonal(std::int64_t index) const {
    const auto first = bigger<std::int64_t>(0, index - across_ + 1);
    return {size_, index, first, bigger<std::int64_t>(0, smaller(index + 1, down_) - first)};
  }

  /// Tells the tiles of one pair apart.
  [[nodiscard]] SOFTSW_INLINE std::int64_t key_at(std::int64_t row, std::int64_t column) const {
    return row / size_.rows * across_ + column / size_.columns;
  }

 private:
  TileSize size_;
  TileSize largest_;
  std::int64_t down_ = 1;
  std::int64_t across_ = 1;
};

}  // namespace softsw::detail
