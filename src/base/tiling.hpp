#pragma once

#include "base/band.hpp"

#include <softsw/shape.hpp>

#include <cstdint>

namespace softsw::detail {

inline constexpr int max_tile_side = 256;
/// The fast precision's tiles may be larger where there is no band.
inline constexpr int max_fast_tile_side = 1024;
/// No tile that touches a band has a cell further outside it than this, nor has a GPU's block of
/// products that touches such a tile.
inline constexpr int band_margin = 2 * (max_tile_side + 1) + 8;

struct TileSize {
  int rows = 1;
  int columns = 1;
};

/// Whether a CPU does better to share out a few such tiles than to fill one thread's lanes.
inline bool is_worth_a_thread(TileSize size) { return size.rows * size.columns >= 64 * 64; }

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
  // Its neighbours. One that lies outside the band is not there, and its edges weigh nothing.
  bool has_above = false;
  bool has_left = false;
  bool has_below = false;
  bool has_right = false;

  [[nodiscard]] SOFTSW_INLINE bool is_last() const { return ends_rows && ends_columns; }
};

SOFTSW_INLINE std::int64_t divide_up(std::int64_t amount, std::int64_t unit) {
  return (amount + unit - 1) / unit;
}

/// Whether a tile is in a band, given the diagonal of its first node. One that ends just short of
/// it is too, since it hands the next tile the node above that one's corner.
SOFTSW_INLINE bool is_in_band(TileSize size, std::int64_t diagonal, const Band& band) {
  return diagonal + size.columns >= band.lowest && diagonal - size.rows < band.highest;
}

/// The tiles (i, j) with i + j = index. None needs another, so they run in parallel.
struct Diagonal {
  TileSize size;
  std::int64_t index;
  std::int64_t first;  // The i of the first tile.
  std::int64_t count;

  /// Whether a pair, which may be smaller than the matrix that was tiled, has the nth tile.
  [[nodiscard]] SOFTSW_INLINE bool has(std::int64_t nth, const PairLengths& nodes,
                                       const Band& band) const {
    const std::int64_t row = (first + nth) * size.rows;
    const std::int64_t column = (index - first - nth) * size.columns;
    return nth < count && (index == 0 || (row < nodes.rows && column < nodes.columns &&
                                          is_in_band(size, column - row, band)));
  }

  [[nodiscard]] SOFTSW_INLINE Tile tile(std::int64_t nth, std::int64_t pair,
                                        const PairLengths& nodes, const Band& band) const {
    const std::int64_t down = first + nth;
    const std::int64_t across = index - down;
    const std::int64_t rows_left = nodes.rows - down * size.rows;
    const std::int64_t columns_left = nodes.columns - across * size.columns;
    if (rows_left == 0 || columns_left == 0) return {pair, 0, 0, 0, 0, 0, 0, true, true};
    const std::int64_t diagonal = across * size.columns - down * size.rows;
    return {pair,
            down,
            across,
            down * size.rows,
            across * size.columns,
            int(smaller<std::int64_t>(rows_left, size.rows)),
            int(smaller<std::int64_t>(columns_left, size.columns)),
            rows_left <= size.rows,
            columns_left <= size.columns,
            down > 0 && is_in_band(size, diagonal + size.rows, band),
            across > 0 && is_in_band(size, diagonal - size.columns, band),
            rows_left > size.rows && is_in_band(size, diagonal - size.rows, band),
            columns_left > size.columns && is_in_band(size, diagonal + size.columns, band)};
  }
};

/// A matrix of nodes, cut into tiles.
class Tiling {
 public:
  Tiling() = default;

  SOFTSW_INLINE Tiling(TileSize size, const PairLengths& nodes, const Band& band = {})
      : size_(size), band_(band) {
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
  /// With a band, on average.
  [[nodiscard]] std::int64_t tiles() const {
    return down_ * smaller(across_, (band_.width() + size_.rows) / size_.columns + 1);
  }
  [[nodiscard]] SOFTSW_INLINE bool is_one_tile() const { return down_ * across_ == 1; }
  [[nodiscard]] SOFTSW_INLINE std::int64_t diagonals() const { return down_ + across_ - 1; }
  [[nodiscard]] std::int64_t longest_diagonal() const {
    return smaller(smaller(down_, across_), band_.width() / (size_.rows + size_.columns) + 2);
  }

  /// The most tiles on the nth diagonal from either end.
  [[nodiscard]] std::int64_t most_on(std::int64_t nth) const {
    return smaller(smaller(nth + 1, diagonals() - nth), longest_diagonal());
  }

  /// Empty beyond the first and the last.
  [[nodiscard]] SOFTSW_INLINE Diagonal diagonal(std::int64_t index) const {
    auto first = bigger<std::int64_t>(0, index - across_ + 1);
    auto end = smaller(index + 1, down_);
    if (band_.is_bounded()) {
      const std::int64_t top = index * size_.columns;
      const int step = size_.rows + size_.columns;
      first = bigger(first, divide_up(top - size_.rows + 1 - band_.highest, step));
      end = smaller(end, (top + size_.columns - band_.lowest) / step + 1);
    }
    return {size_, index, first, bigger<std::int64_t>(0, end - first)};
  }

  /// The tiles to the left of the first, and of the last, that the band has beside a row of nodes.
  [[nodiscard]] SOFTSW_INLINE std::int64_t first_across(std::int64_t row) const {
    return band_.first_column(row - row % size_.rows - 1) / size_.columns;
  }
  [[nodiscard]] SOFTSW_INLINE std::int64_t last_across(std::int64_t row) const {
    const std::int64_t bottom = row - row % size_.rows + size_.rows - 1;
    return smaller((bottom + band_.highest) / size_.columns, across_ - 1);
  }

  /// Tells the tiles of one pair apart.
  [[nodiscard]] SOFTSW_INLINE std::int64_t key_at(std::int64_t row, std::int64_t column) const {
    return row / size_.rows * across_ + column / size_.columns;
  }

 private:
  TileSize size_;
  Band band_;
  TileSize largest_;
  std::int64_t down_ = 1;
  std::int64_t across_ = 1;
};

}  // namespace softsw::detail
