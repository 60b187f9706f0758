#pragma once

#include <Kokkos_Core.hpp>

#include <type_traits>

namespace softsw {

/// Kokkos::DefaultHostExecutionSpace, unless that is one that softsw ignores, such as Threads.
#ifdef KOKKOS_ENABLE_OPENMP
using DefaultHostExecutionSpace = Kokkos::OpenMP;
#else
using DefaultHostExecutionSpace = Kokkos::Serial;
#endif

/// Kokkos::DefaultExecutionSpace, unless that is one that softsw ignores, such as SYCL.
#if defined(KOKKOS_ENABLE_CUDA)
using DefaultExecutionSpace = Kokkos::Cuda;
#elif defined(SOFTSW_ENABLE_HIP)
using DefaultExecutionSpace = Kokkos::HIP;
#else
using DefaultExecutionSpace = DefaultHostExecutionSpace;
#endif

using DefaultMemorySpace = DefaultExecutionSpace::memory_space;

/// Whether the library is compiled for an execution space.
template <class ExecutionSpace>
inline constexpr bool is_compiled_for =
#ifdef KOKKOS_ENABLE_SERIAL
    std::is_same_v<ExecutionSpace, Kokkos::Serial> ||
#endif
    std::is_same_v<ExecutionSpace, DefaultHostExecutionSpace> ||
    std::is_same_v<ExecutionSpace, DefaultExecutionSpace>;

}  // namespace softsw
