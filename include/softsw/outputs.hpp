#pragma once

#include <softsw/arrays.hpp>

namespace softsw {

/// Where a call writes. An empty View means "skip it".
template <class Real, class MemorySpace>
struct Outputs {
  /// One smooth alignment score a pair.
  StridedView<Real*, MemorySpace> score = {};
};

}  // namespace softsw
