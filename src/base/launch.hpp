#pragma once

#include "base/gpu.hpp"

#include <cstdint>
#include <string>

namespace softsw::detail {

template <class ExecutionSpace, class... Traits>
using Range = Kokkos::RangePolicy<ExecutionSpace, Kokkos::IndexType<std::int64_t>, Traits...>;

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

/// Calls `work(0)` to `work(count - 1)` on a thread each, for a back end on the host.
template <class ExecutionSpace, class Work>
void launch_threads(const ExecutionSpace& instance, const std::string& label, std::int64_t count,
                    const Work& work) {
  // Other threads would only be waited for.
  SOFTSW_IF_SERIAL(if (count <= 1) return launch(label, Range<Kokkos::Serial>(0, count), work);)
  launch(label, Range<ExecutionSpace>(instance, 0, count, Kokkos::ChunkSize(1)), work);
}

/// For a kernel that counts its own items. Each type of kernel has one name.
template <class ExecutionSpace, class Kernel>
void launch_items(const ExecutionSpace& instance, const char* name, const Kernel& kernel) {
  static const std::string label = name;
  launch(label, as_argument(Range<ExecutionSpace>(instance, 0, kernel.items())), kernel);
}

}  // namespace softsw::detail
