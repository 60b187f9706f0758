#pragma once

#include "base/lanes.hpp"

#include <softsw/shape.hpp>

#include <cstdint>

namespace softsw::detail {

/// The nodes (i, j) with lowest <= j - i <= highest. By default, all.
struct Band {
  static constexpr std::int64_t far = std::int64_t{1} << 60;

  std::int64_t lowest = -far;
  std::int64_t highest = far;

  [[nodiscard]] SOFTSW_INLINE bool is_bounded() const { return lowest > -far || highest < far; }
  [[nodiscard]] SOFTSW_INLINE std::int64_t width() const { return highest - lowest; }

  /// Stretched from the diagonal of a matrix's first corner to that of its last.
  [[nodiscard]] SOFTSW_INLINE Band around(const PairLengths& extents) const {
    const std::int64_t last = extents.columns - extents.rows;
    return {lowest + smaller<std::int64_t>(last, 0), highest + bigger<std::int64_t>(last, 0)};
  }

  [[nodiscard]] SOFTSW_INLINE Band widened(std::int64_t by) const {
    return {lowest - by, highest + by};
  }

  [[nodiscard]] SOFTSW_INLINE Band transposed() const { return {-highest, -lowest}; }

  [[nodiscard]] SOFTSW_INLINE std::int64_t first_column(std::int64_t row) const {
    return bigger<std::int64_t>(row + lowest, 0);
  }

  [[nodiscard]] SOFTSW_INLINE std::int64_t end_column(std::int64_t row,
                                                      std::int64_t columns) const {
    return smaller(row + highest + 1, columns);
  }

  /// In a matrix, at most.
  [[nodiscard]] SOFTSW_INLINE double cells(const PairLengths& extents) const {
    return double(extents.rows) * double(smaller(width() + 1, extents.columns));
  }
};

}  // namespace softsw::detail
