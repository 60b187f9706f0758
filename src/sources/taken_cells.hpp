#pragma once

#include <softsw/detail/inlining.hpp>

#include <softsw/shape.hpp>

#include <cstdint>

namespace softsw::detail {

struct TakenCell {
  std::int64_t row;
  std::int64_t column;
  /// Which of the pair's hits matches it.
  std::int64_t hit;

  SOFTSW_INLINE friend bool operator<(const TakenCell& a, const TakenCell& b) {
    return a.row != b.row ? a.row < b.row : a.column < b.column;
  }
};

/// The cells that earlier hits have matched, and that are masks from then on.
struct TakenCells {
  /// By pair, then by row, and then by column.
  const TakenCell* cells = nullptr;
  /// Where each pair's begin, and the last pair's end.
  const std::int64_t* firsts = nullptr;
  /// Only those of so many hits count.
  std::int64_t hits = 0;
  /// Where the matrix lies, if it is a part of the pair's.
  PairLengths origin = {};

  [[nodiscard]] SOFTSW_INLINE bool given() const { return hits > 0; }

  /// Calls `visit(k)` for each taken cell (row, first + k) with k under `count`. The row or the
  /// first column may be the border.
  template <class Visit>
  SOFTSW_INLINE void each_in_row(std::int64_t pair, std::int64_t row, std::int64_t first, int count,
                                 Visit visit) const {
    if (row < 0) return;
    const TakenCell start{origin.rows + row, origin.columns + (first < 0 ? 0 : first), 0};
    std::int64_t nth = firsts[pair];
    const std::int64_t end = firsts[pair + 1];
    for (std::int64_t beyond = end; nth < beyond;) {
      const std::int64_t middle = (nth + beyond) / 2;
      cells[middle] < start ? nth = middle + 1 : beyond = middle;
    }
    for (; nth < end && cells[nth].row == start.row; ++nth) {
      const std::int64_t k = cells[nth].column - origin.columns - first;
      if (k >= count) break;
      if (cells[nth].hit < hits) visit(int(k));
    }
  }
};

}  // namespace softsw::detail
