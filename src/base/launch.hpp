#pragma once

#include "base/gpu.hpp"

#include <cstdint>
#include <string>

namespace softsw::detail {

template <class ExecutionSpace>
using Range = Kokkos::RangePolicy<ExecutionSpace, Kokkos::IndexType<std::int64_t>>;

/// Passes a kernel to CUDA as an argument. By default a large one goes through constant memory, and
/// the launch waits on the host.
template <class Policy>
auto as_argument(const Policy& policy) {
  return Kokkos::Experimental::require(policy,
                                       Kokkos::Experimental::WorkItemProperty::HintLightWeight);
}

/// Kokkos::parallel_for, checked.
template <class Policy, class Kernel>
void launch(const std::string& label, const Policy& policy, const Kernel& kernel) {
  Kokkos::parallel_for(label, policy, kernel);
  check_launched<typename Policy::execution_space>(label);
}

/// For a kernel that counts its own items. Each type of kernel has one name.
template <class ExecutionSpace, class Kernel>
void launch_items(const ExecutionSpace& instance, const char* name, const Kernel& kernel) {
  static const std::string label = name;
  launch(label, as_argument(Range<ExecutionSpace>(instance, 0, kernel.items())), kernel);
}

}  // namespace softsw::detail
