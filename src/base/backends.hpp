#pragma once

// The execution spaces that the library is compiled for, and what differs between Kokkos releases.

#include "base/text.hpp"

#include <softsw/spaces.hpp>

#include <string>
#include <type_traits>

#if defined(KOKKOS_ENABLE_CUDA)
#define SOFTSW_GPU_NAME "cuda"
#elif defined(SOFTSW_ENABLE_HIP)
#define SOFTSW_GPU_NAME "hip"
#endif

#ifdef SOFTSW_GPU_NAME
#define SOFTSW_IF_GPU(code) code
#else
#define SOFTSW_IF_GPU(code)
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
#define SOFTSW_FOR_EACH_BACKEND(each)                         \
  SOFTSW_IF_GPU(each(::softsw::detail::Gpu, SOFTSW_GPU_NAME)) \
  SOFTSW_IF_OPENMP(each(Kokkos::OpenMP, "openmp"))            \
  SOFTSW_IF_SERIAL(each(Kokkos::Serial, "serial"))

namespace softsw::detail {

SOFTSW_IF_GPU(using Gpu = DefaultExecutionSpace;)

template <class ExecutionSpace>
inline constexpr bool runs_on_host =
    std::is_same_v<typename ExecutionSpace::memory_space, Kokkos::HostSpace>;

/// Calls `use` with a null pointer to a back end's execution space. With no name, it is the
/// default.
template <class Use>
auto with_backend(const std::string& backend, Use use) {
  // NOLINTBEGIN(bugprone-macro-parentheses)
#define SOFTSW_DISPATCH(Space, name) \
  if (backend.empty() || backend == (name)) return use(static_cast<Space*>(nullptr));
  // NOLINTEND(bugprone-macro-parentheses)
  SOFTSW_FOR_EACH_BACKEND(SOFTSW_DISPATCH)
#undef SOFTSW_DISPATCH
  refuse("this build has no back end named ", backend);
}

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
