#pragma once

#include "base/inlining.hpp"

#include <softsw/shape.hpp>

#include <cstdint>

namespace softsw::detail {

/// Lengths that lie beside the scores, where only a kernel can read and check them.
struct StoredLengths {
  const void* data = nullptr;
  std::int64_t pair_stride = 0;
  std::int64_t axis_stride = 0;
  bool has_64_bits = false;

  [[nodiscard]] SOFTSW_INLINE bool given() const { return data != nullptr; }

  /// Axis 0 has the rows, and axis 1 the columns.
  [[nodiscard]] SOFTSW_INLINE std::int64_t at(std::int64_t pair, int axis) const {
    const std::int64_t nth = pair * pair_stride + axis * axis_stride;
    return has_64_bits ? static_cast<const std::int64_t*>(data)[nth]
                       : static_cast<const std::int32_t*>(data)[nth];
  }

  [[nodiscard]] SOFTSW_INLINE bool are_bad(std::int64_t pair, const Shape& shape) const {
    return given() && (std::uint64_t(at(pair, 0)) > std::uint64_t(shape.rows) ||
                       std::uint64_t(at(pair, 1)) > std::uint64_t(shape.columns));
  }
};

}  // namespace softsw::detail
