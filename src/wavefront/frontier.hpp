#pragma once

#include "numbers/scaled.hpp"
#include "recurrence/recurrence.hpp"
#include "wavefront/tiling.hpp"

#include <cstdint>

namespace softsw::detail {

/// Rows are summed in the working precision across bands of this many columns, and those sums in
/// double. The order never depends on the tiles, so neither does the result.
inline constexpr int band_columns = max_tile_side;

/// One array for each pair.
template <class T>
struct PerPair {
  T* data = nullptr;
  std::int64_t pair_stride = 0;
  std::int64_t stride = 0;

  SOFTSW_INLINE T& operator()(std::int64_t pair, std::int64_t index) const {
    return data[pair * pair_stride + index * stride];
  }
};

/// All that passes between tiles: the edge of the region computed so far, linear in rows + columns.
/// Tiles on the matrix's border do not read it, so it needs no clearing between calls.
template <class Real>
struct Frontier {
  PerPair<Wide<Real>> columns;
  PerPair<Row<Wide<Real>>> rows;
  PerPair<Wide<double>> bands;

  /// Z just above the tile's column j.
  template <class Number>
  [[nodiscard]] SOFTSW_INLINE Number enter_column(const Tile& tile, int j) const {
    if (tile.first_row == 0) return Number::zero();
    return held_as<Number>(columns(tile.pair, tile.first_column + j));
  }

  template <class Number>
  SOFTSW_INLINE void leave_column(const Tile& tile, int j, const Number& bottom) const {
    if (!tile.ends_rows) columns(tile.pair, tile.first_column + j) = held_as<Wide<Real>>(bottom);
  }

  template <class Number>
  [[nodiscard]] SOFTSW_INLINE Row<Number> enter_row(const Tile& tile, int i) const {
    if (tile.first_column == 0) return Row<Number>::start();
    const auto& row = rows(tile.pair, tile.first_row + i);
    const bool starts_band = tile.first_column % band_columns == 0;
    return {held_as<Number>(row.left), held_as<Number>(row.diagonal),
            starts_band ? Number::zero() : held_as<Number>(row.sum)};
  }

  template <class Number>
  SOFTSW_INLINE void leave_row(const Tile& tile, int i, const Row<Number>& row) const {
    if (tile.ends_columns) return;
    rows(tile.pair, tile.first_row + i) = {held_as<Wide<Real>>(row.left),
                                           held_as<Wide<Real>>(row.diagonal),
                                           held_as<Wide<Real>>(row.sum)};
  }

  /// Collects `sum_of(i)` for each of the tile's rows. After the pair's last tile it returns true,
  /// and `total` is the sum of all Z.
  template <class SumOfRow>
  SOFTSW_INLINE bool collect(const Tile& tile, SumOfRow sum_of, Wide<double>& total) const {
    if (!tile.ends_columns && (tile.first_column + tile.columns) % band_columns != 0) return false;
    const std::int64_t band = tile.first_column / band_columns;
    total = tile.first_row == 0 ? Wide<double>::zero() : bands(tile.pair, band);
    for (int i = 0; i < tile.rows; ++i) total = total + held_as<Wide<double>>(sum_of(i));
    if (!tile.ends_rows || !tile.ends_columns) {
      bands(tile.pair, band) = total;
      return false;
    }
    for (std::int64_t earlier = 0; earlier < band; ++earlier) {
      total = total + bands(tile.pair, earlier);
    }
    return true;
  }
};

}  // namespace softsw::detail
