#pragma once

// A GPU's lanes, each going to its own cells of an array.

#include "sweep/warp/cells.hpp"

namespace softsw::detail {

/// For what is rare.
template <class Config>
class OwnCells {
  using Real = typename Config::Real;
  static constexpr int columns = Config::max_columns;

 public:
  SOFTSW_INLINE OwnCells(const ArrayRef& array, const PanelCells& cells)
      : array_(array), cells_(cells), lane_(Config::Warp::thread()) {}

  /// On the border, a node reads the nearest cell.
  template <Pass Way>
  SOFTSW_INLINE void read_nearest(int step, Real* values) const {
    read_cells<Way>(step, values, [&](std::int64_t i, std::int64_t j) {
      return array_.template read<Real>(cells_.pair, bigger<std::int64_t>(i, 0),
                                        bigger<std::int64_t>(j, 0));
    });
  }

  /// Takes `at(row, column)` of the matrix, where the border's are -1.
  template <Pass Way, class At>
  SOFTSW_INLINE void read_cells(int step, Real* values, At at) const {
    SOFTSW_UNROLL
    for (int k = 0; k < columns; ++k) {
      const int j = lane_ * columns + k;
      const int i = step - lane_;
      values[k] = cells_.has(i, j) ? at(cells_.first_row + i, cells_.first_column + j) : 0;
    }
  }

  /// Calls `put(row, column, value)` within the matrix, along each row from right to left.
  template <class Put>
  SOFTSW_INLINE void write_cells(int step, const Real* values, Put put) const {
    Config::Warp::sync();
    SOFTSW_UNROLL
    for (int k = columns - 1; k >= 0; --k) {
      const int j = lane_ * columns + k;
      const int i = step - lane_;
      if (cells_.has(i, j) && cells_.first_row + i >= 0 && cells_.first_column + j >= 0)
        put(cells_.first_row + i, cells_.first_column + j, values[k]);
    }
  }

 protected:
  const ArrayRef& array_;
  const PanelCells& cells_;
  int lane_;
};

/// For a team, whose time is that of its steps. With so few warps at work, the cache holds each
/// sector until all its lanes have come to it. The members are those of thread_rows.hpp.
template <class Config, int Name>
class SkewedRows<Config, Name, Waiting::nowhere> : public OwnCells<Config> {
  using Warp = typename Config::Warp;
  static constexpr int columns = Config::max_columns;

 public:
  SOFTSW_INLINE SkewedRows(const ArrayRef& array, const PanelCells& cells, Scratch& /*scratch*/)
      : OwnCells<Config>(array, cells) {
    const int skipped = cells.first_row < 0 ? 1 : 0;
    const std::int64_t column = cells.first_column + this->lane_ * columns;
    const int first = column < 0 ? 1 : 0;
    const int end = smaller(cells.panel.columns - this->lane_ * columns, int{columns});
    lead_ = Warp::kept(this->lane_ + skipped);
    rows_ = Warp::kept(array.has_data() && first < end ? cells.panel.rows - skipped : 0);
    row_bytes_ = Warp::kept(int(array.strides.rows * sizeof(float)));
    const std::int64_t start = array.offset(cells.pair, cells.first_row + skipped, 0) + column;
    SOFTSW_UNROLL
    for (int k = 0; k < columns; ++k) {
      const int nearest = bigger(smaller(k, end - 1), first);
      firsts_[k] =
          Warp::kept(static_cast<std::byte*>(array.data) + (start + nearest) * sizeof(float));
      own_rows_[k] = Warp::kept(nearest == k ? rows_ : 0);
      ahead_[k] = float(array.number);
    }
  }

  SOFTSW_INLINE static constexpr std::int64_t scratch_bytes() { return 0; }

  template <Pass Way>
  SOFTSW_INLINE void start(float /*padding*/) {
    fetch(Way == Pass::forward ? 0 : this->cells_.panel.steps() - 1);
  }

  template <Pass Way, class Then = Nothing>
  SOFTSW_INLINE void read(int step, float* values, [[maybe_unused]] Then then = {}) {
    float own[columns];
    SOFTSW_UNROLL
    for (int k = 0; k < columns; ++k) values[k] = own[k] = ahead_[k];
    fetch(Way == Pass::forward ? step + 1 : step - 1);
    if constexpr (!std::is_same_v<Then, Nothing>) then(0, own);
  }

  SOFTSW_INLINE void write(int step, const float* values) const {
    const unsigned i = step - lead_;
    SOFTSW_UNROLL
    for (int k = 0; k < columns; ++k) {
      if (i < unsigned(own_rows_[k])) *cell(int(i), k) = values[k];
    }
  }

 private:
  [[nodiscard]] SOFTSW_INLINE float* cell(int i, int k) const {
    return reinterpret_cast<float*>(Warp::advanced(firsts_[k], i, row_bytes_));
  }

  SOFTSW_INLINE void fetch(int step) {
    const unsigned i = step - lead_;
    if (i >= unsigned(rows_)) return;
    SOFTSW_UNROLL
    for (int k = 0; k < columns; ++k) ahead_[k] = Warp::read_only(*cell(int(i), k));
  }

  /// The step at which the lane comes to the panel's first row within the matrix.
  int lead_;
  int rows_;
  int row_bytes_;
  /// For each column: the nearest cell of that row, and `rows_` if that is its own.
  std::byte* firsts_[columns];
  int own_rows_[columns];
  float ahead_[columns];
};

}  // namespace softsw::detail
