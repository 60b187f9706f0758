#pragma once

#include "sweep/warp/panel.hpp"

namespace softsw::detail {

/// Where a panel lies in its pair's matrix. The border is row and column -1.
struct PanelCells {
  Panel panel;
  std::int64_t pair;
  std::int64_t first_row;
  std::int64_t first_column;
  int tile_columns;

  SOFTSW_INLINE PanelCells(const Panel& own, const Tile& tile, int border)
      : panel(own),
        pair(tile.pair),
        first_row(tile.first_row - border),
        first_column(tile.first_column + own.first - border),
        tile_columns(tile.columns) {}

  [[nodiscard]] SOFTSW_INLINE bool has(int i, int j) const {
    return unsigned(i) < unsigned(panel.rows) && j < panel.columns;
  }

  /// Beyond the matrix it is the table's last, which scores 0.
  [[nodiscard]] SOFTSW_INLINE int letter_of_column(const Letters& letters, int j) const {
    if (j >= panel.columns || first_column + j < 0) return max_cached_letters - 1;
    return letters.of_column(pair, first_column + j);
  }
};

/// Where a row's cells wait for their lanes.
enum class Waiting { in_vectors, on_chip, nowhere };

/// Gives each lane its columns of the row that it is on, or takes them. Memory is best read along
/// rows, so the cells wait in between. thread_rows.hpp and own_cells.hpp do it for a GPU, and the
/// files named vector_ for a CPU.
template <class Config, int Name,
          Waiting = Config::has_team       ? Waiting::nowhere
                    : Config::in_registers ? Waiting::on_chip
                                           : Waiting::in_vectors>
class SkewedRows;

/// The same for the entries of a small table, by the letters of two sequences.
template <class Config, bool = Config::in_registers>
class SkewedLetters;

}  // namespace softsw::detail
