#pragma once

// The products of a large pair's embeddings are made only as the wavefront reaches them.
//
// They lie in a window: a matrix whose rows overlap, so that a cell shares its place with those a
// pitch away in the rows beside it. When a block is multiplied, the wavefront has left those.

#include "base/tiling.hpp"

namespace softsw::detail {

/// Products are cut into squares of this side, whatever the tiles are. So the shapes that a BLAS
/// sees, and with them a pair's bits, depend on that pair alone.
inline constexpr std::int64_t product_block = 256;

/// The most columns by which cells of two neighbouring rows are apart while both are in use.
inline std::int64_t window_pitch(TileSize tile) {
  // The last term keeps the rows off each other's cache sets.
  return (divide_up(product_block, tile.rows) + 1) * tile.columns + product_block + 16;
}

/// The blocks that are due at one anti-diagonal of tiles: those whose first cell it holds, or whose
/// last.
struct DueBlocks {
  struct Blocks {
    std::int64_t first;
    std::int64_t end;
  };

  /// None if it has all blocks.
  TileSize tile{0, 0};
  int border = 0;
  std::int64_t diagonal = 0;
  bool goes_by_last_cell = false;
  /// Then it has those beyond it too.
  bool is_last_diagonal = true;

  [[nodiscard]] SOFTSW_INLINE bool given() const { return tile.rows > 0; }

  [[nodiscard]] SOFTSW_INLINE DueBlocks transposed() const {
    return {{tile.columns, tile.rows}, border, diagonal, goes_by_last_cell, is_last_diagonal};
  }

  /// Among the blocks that a row has in so many columns.
  [[nodiscard]] SOFTSW_INLINE Blocks blocks_of(std::int64_t row, std::int64_t columns) const {
    const std::int64_t all = divide_up(columns, product_block);
    if (!given()) return {0, all};
    const std::int64_t corner = border + (goes_by_last_cell ? product_block - 1 : 0);
    const std::int64_t across = diagonal - (row - row % product_block + corner) / tile.rows;
    const auto first_in = [&](std::int64_t tiles) {
      return smaller(
          divide_up(bigger<std::int64_t>(tiles * tile.columns - corner, 0), product_block), all);
    };
    return {first_in(across), is_last_diagonal ? all : first_in(across + 1)};
  }
};

}  // namespace softsw::detail
