#pragma once

// The execution spaces that the library is compiled for, and what differs between Kokkos releases.

#include <Kokkos_Core.hpp>

#include <type_traits>

#ifdef KOKKOS_ENABLE_CUDA
#define SOFTSW_IF_CUDA(code) code
#else
#define SOFTSW_IF_CUDA(code)
#endif

#ifdef KOKKOS_ENABLE_OPENMP
#define SOFTSW_IF_OPENMP(code) code
#else
#define SOFTSW_IF_OPENMP(code)
#endif

#ifdef KOKKOS_ENABLE_SERIAL
#define SOFTSW_IF_SERIAL(code) code
#else
#define SOFTSW_IF_SERIAL(code)
#endif

/// Expands `each(execution space, name)` for every back end of this build, the default one first.
#define SOFTSW_FOR_EACH_BACKEND(each)              \
  SOFTSW_IF_CUDA(each(Kokkos::Cuda, "cuda"))       \
  SOFTSW_IF_OPENMP(each(Kokkos::OpenMP, "openmp")) \
  SOFTSW_IF_SERIAL(each(Kokkos::Serial, "serial"))

namespace softsw::detail {

template <class ExecutionSpace>
inline constexpr bool runs_on_host =
    std::is_same_v<typename ExecutionSpace::memory_space, Kokkos::HostSpace>;

/// Before 3.7, Kokkos aborts if OpenMP is used from a thread that did not initialise it.
template <class ExecutionSpace>
bool is_usable_on_this_thread() {
#if defined(KOKKOS_ENABLE_OPENMP) && KOKKOS_VERSION < 30700
  return !std::is_same_v<ExecutionSpace, Kokkos::OpenMP> || Kokkos::OpenMP::impl_is_initialized();
#else
  return true;
#endif
}

}  // namespace softsw::detail
