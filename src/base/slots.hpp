#pragma once

#include <softsw/detail/inlining.hpp>

#include <cstddef>
#include <cstdint>

namespace softsw::detail {

/// One array for each pair, and maybe for each level of tiles. Strides are in bytes, since the type
/// of the numbers may be known only to the kernel.
struct Slots {
  std::byte* data = nullptr;
  std::int64_t pair_stride = 0;
  std::int64_t level_stride = 0;
  std::int64_t stride = 0;

  template <class T>
  [[nodiscard]] SOFTSW_INLINE T& at(std::int64_t pair, std::int64_t index = 0,
                                    std::int64_t level = 0) const {
    return *reinterpret_cast<T*>(data + pair * pair_stride + level * level_stride + index * stride);
  }
};

}  // namespace softsw::detail
