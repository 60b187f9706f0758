#pragma once

#include "passes/batch.hpp"
#include "wavefront/gpu.hpp"

#include <Kokkos_Core.hpp>

#include <cstdint>
#include <string>

namespace softsw::detail {

/// Every kernel of the library is launched here.
template <class Policy, class Kernel>
void launch(const std::string& label, const Policy& policy, const Kernel& kernel) {
  Kokkos::parallel_for(label, policy, kernel);
  check_launched<typename Policy::execution_space>(label);
}

/// The one driver: a sequential loop over anti-diagonals [first, end) of tiles, with one
/// parallel_for over the batch inside. The sweep supplies its kernel; `issue` runs or records it.
template <class Sweep, class Issue>
void run_wavefront(const Sweep& sweep, std::int64_t first, std::int64_t end, Issue issue) {
  for (std::int64_t nth = first; nth < end; ++nth) {
    const auto [policy, kernel] = sweep.on(nth);
    issue(sweep.label(), policy, kernel);
  }
}

/// Runs all the diagonals now.
template <class Sweep>
void run_wavefront(const Tiling& tiling, const Sweep& sweep) {
  run_wavefront(sweep, 0, tiling.diagonals(),
                [](const std::string& label, const auto& policy, const auto& kernel) {
                  launch(label, policy, kernel);
                });
}

/// Passes a kernel to CUDA as an argument. By default one as large as a Batch goes through constant
/// memory, and the launch waits on the host.
template <class Policy>
auto as_argument(const Policy& policy) {
  return Kokkos::Experimental::require(policy,
                                       Kokkos::Experimental::WorkItemProperty::HintLightWeight);
}

template <class ExecutionSpace>
using Range = Kokkos::RangePolicy<ExecutionSpace, Kokkos::IndexType<std::int64_t>>;

/// Launches a kernel that counts its own items. Each type of kernel has one name.
template <class ExecutionSpace, class Kernel>
void launch_items(const ExecutionSpace& instance, const char* name, const Kernel& kernel) {
  static const std::string label = name;
  launch(label, as_argument(Range<ExecutionSpace>(instance, 0, kernel.items())), kernel);
}

}  // namespace softsw::detail
