#pragma once

#include "base/inlining.hpp"

#include <softsw/shape.hpp>

#include <cstdint>

namespace softsw::detail {

struct TakenCell {
  std::int64_t row;
  std::int64_t column;
  /// Which of the pair's hits matches it.
  std::int64_t hit;
};

/// The cells that earlier hits have matched, and that are masks from then on.
struct TakenCells {
  /// By pair, and then by row.
  const TakenCell* cells = nullptr;
  /// Where each pair's begin, and the last pair's end.
  const std::int64_t* firsts = nullptr;
  /// Only those of so many hits count.
  std::int64_t hits = 0;
  /// Where the matrix lies, if it is a part of the pair's.
  PairLengths origin = {};

  [[nodiscard]] SOFTSW_INLINE bool given() const { return hits > 0; }

  /// Calls `visit(column)`. The row may be the border, and the column beyond the matrix.
  template <class Visit>
  SOFTSW_INLINE void each_in_row(std::int64_t pair, std::int64_t row, Visit visit) const {
    if (row < 0) return;
    row += origin.rows;
    std::int64_t nth = firsts[pair];
    const std::int64_t end = firsts[pair + 1];
    for (std::int64_t beyond = end; nth < beyond;) {
      const std::int64_t middle = (nth + beyond) / 2;
      cells[middle].row < row ? nth = middle + 1 : beyond = middle;
    }
    for (; nth < end && cells[nth].row == row; ++nth) {
      const TakenCell cell = cells[nth];
      if (cell.hit < hits && cell.column >= origin.columns) visit(cell.column - origin.columns);
    }
  }
};

}  // namespace softsw::detail
