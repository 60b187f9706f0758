#pragma once

#include "base/backends.hpp"

#include <cstddef>
#include <memory>
#include <new>
#include <string>

namespace softsw::detail {

/// An array that a back end's kernels can reach, and that nothing has written yet.
template <class T, class ExecutionSpace, bool = runs_on_host<ExecutionSpace>>
class Memory {
 public:
  Memory() = default;
  Memory(const std::string& label, std::size_t count)
      : view_(Kokkos::view_alloc(Kokkos::WithoutInitializing, label), count) {}

  [[nodiscard]] T* data() const { return view_.data(); }

 private:
  Kokkos::View<T*, typename ExecutionSpace::memory_space> view_;
};

/// From Kokkos 3.7 to 4.2, freeing a View on the host waits for the GPU. So this is none, but
/// Kokkos Tools still hear of it.
template <class T, class ExecutionSpace>
class Memory<T, ExecutionSpace, true> {
 public:
  Memory() = default;
  Memory(const std::string& label, std::size_t count) {
    const auto space = Kokkos::Profiling::make_space_handle(Kokkos::HostSpace::name());
    const std::size_t bytes = count * sizeof(T);
    block_.reset(::operator new(bytes, line), [=](void* block) {
      Kokkos::Profiling::deallocateData(space, label, block, bytes);
      ::operator delete(block, line);
    });
    Kokkos::Profiling::allocateData(space, label, block_.get(), bytes);
  }

  [[nodiscard]] T* data() const { return static_cast<T*>(block_.get()); }

 private:
  static constexpr std::align_val_t line{64};

  std::shared_ptr<void> block_;
};

}  // namespace softsw::detail
