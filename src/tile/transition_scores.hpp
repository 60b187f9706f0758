#pragma once

// Where a node reads its transitions, and writes their derivatives.

#include "tile/data.hpp"

namespace softsw::detail {

/// For one pair. Rows and columns are those of the matrix, in which the border's are -1.
struct TransitionCells {
  std::int64_t pair;
  PairLengths lengths;

  /// A node beyond the matrix reads the nearest cell. No match leads out of it, so that scores 0.
  template <class Real>
  [[nodiscard]] SOFTSW_INLINE Real read(const ArrayRef& array, int transition, std::int64_t row,
                                        std::int64_t column) const {
    if (leads_onward(transition)) {
      if (++row >= lengths.rows && array.strides.rows != 0) return 0;
      if (++column >= lengths.columns && array.strides.columns != 0) return 0;
    }
    return array.read<Real>(pair, nearest(row, lengths.rows), nearest(column, lengths.columns));
  }

  /// To a gradient that has a value for each cell. The border's own steps are summed apart.
  SOFTSW_INLINE void add(const ArrayRef& gradient, int transition, std::int64_t row,
                         std::int64_t column, double value) const {
    const int further = leads_onward(transition) ? 1 : 0;
    row += further;
    column += further;
    if (row < 0 || column < 0 || row >= lengths.rows || column >= lengths.columns) return;
    gradient.write(pair, row, column, value + gradient.read(pair, row, column));
  }

 private:
  SOFTSW_INLINE static std::int64_t nearest(std::int64_t index, std::int64_t length) {
    return bigger<std::int64_t>(smaller(index, length - 1), 0);
  }
};

}  // namespace softsw::detail
