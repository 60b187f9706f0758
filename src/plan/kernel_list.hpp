#pragma once

#include "base/backends.hpp"

#include <softsw/calls.hpp>

#include <vector>

namespace softsw::detail {

/// A list in the memory of the kernels. On a GPU, each copy waits for them. On the host nothing
/// goes through Kokkos, which would wait for a GPU too, and so start it.
template <class T, class ExecutionSpace>
class KernelList {
  using Bytes = Kokkos::View<char*, typename ExecutionSpace::memory_space>;
  using HostBytes = Kokkos::View<char*, Kokkos::HostSpace>;

 public:
  T* send(std::vector<T> values) {
    values_ = std::move(values);
    return lend(values_);
  }

  /// The kernels only read it, and it must not change until they have.
  T* lend(std::vector<T>& values) {
    if constexpr (runs_on_host<ExecutionSpace>) return values.data();
    bytes_ = new_result<char*, ExecutionSpace>("softsw::list", values.size() * sizeof(T));
    Kokkos::deep_copy(bytes_, HostBytes(reinterpret_cast<char*>(values.data()), bytes_.size()));
    return reinterpret_cast<T*>(bytes_.data());
  }

  static std::vector<T> fetch(const T* first, std::int64_t count) {
    if constexpr (runs_on_host<ExecutionSpace>) return std::vector<T>(first, first + count);
    std::vector<T> values(count);
    const std::size_t bytes = values.size() * sizeof(T);
    Kokkos::deep_copy(HostBytes(reinterpret_cast<char*>(values.data()), bytes),
                      Bytes(reinterpret_cast<char*>(const_cast<T*>(first)), bytes));
    return values;
  }

 private:
  std::vector<T> values_;
  Bytes bytes_;
};

}  // namespace softsw::detail
