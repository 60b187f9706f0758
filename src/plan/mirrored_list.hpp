#pragma once

#include "wavefront/backends.hpp"

#include <cstdint>
#include <cstring>
#include <vector>

namespace softsw::detail {

/// A list in the workspace that the host fills. To a device, it is sent only when it changes.
template <class T, class ExecutionSpace>
class MirroredList {
  static constexpr bool on_host = runs_on_host<ExecutionSpace>;

 public:
  /// No entry is ever negative, so the first ones all count as changed.
  MirroredList(T* list, std::int64_t capacity)
      : list_(list), sent_(on_host || list == nullptr ? 0 : capacity, T{-1, -1}) {}

  [[nodiscard]] const T* for_host() const { return on_host ? list_ : sent_.data(); }

  template <class EntryOf>
  void fill(const ExecutionSpace& instance, std::int64_t count, EntryOf entry_of) {
    T* entries = on_host ? list_ : sent_.data();
    bool must_send = false;
    for (std::int64_t nth = 0; nth < count; ++nth) {
      const T entry = entry_of(nth);
      must_send |= !on_host && std::memcmp(&entry, entries + nth, sizeof entry) != 0;
      entries[nth] = entry;
    }
    if constexpr (!on_host) {
      // CUDA has staged pageable memory when the copy returns, so the next call may overwrite it.
      if (!must_send) return;
      Kokkos::deep_copy(instance,
                        Kokkos::View<T*, typename ExecutionSpace::memory_space>(list_, count),
                        Kokkos::View<T*, Kokkos::HostSpace>(entries, count));
    }
  }

 private:
  T* list_;
  std::vector<T> sent_;
};

}  // namespace softsw::detail
