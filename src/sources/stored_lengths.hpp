#pragma once

#include <softsw/detail/inlining.hpp>

#include <softsw/shape.hpp>

#include <cstdint>

namespace softsw::detail {

/// Two integers for each pair, in the caller's memory.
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
};

}  // namespace softsw::detail
