#pragma once

#include "base/backends.hpp"
#include "base/lanes.hpp"
#include "base/launch.hpp"

#include <algorithm>
#include <cstdint>
#include <cstring>
#include <vector>

namespace softsw::detail {

/// A launch takes its arguments along and never waits. A copy from pageable memory may wait for the
/// stream, or read its source after the next call has changed it.
template <class T>
struct StoreEntries {
  /// A kernel's arguments have 4 KB.
  static constexpr std::int64_t room = 3840 / sizeof(T);

  T* list;
  std::int64_t count;
  T entries[room];

  [[nodiscard]] std::int64_t items() const { return count; }
  KOKKOS_FUNCTION void operator()(std::int64_t nth) const { list[nth] = entries[nth]; }
};

/// A list in the workspace that the host fills. To a device, only the parts that change are sent,
/// until a graph has been captured that may overwrite them at any time.
template <class T, class ExecutionSpace>
class MirroredList {
  static constexpr bool on_host = runs_on_host<ExecutionSpace>;
  /// No entry is ever negative.
  static constexpr T unknown{-1, -1};

 public:
  MirroredList(T* list, std::int64_t capacity)
      : list_(list), sent_(on_host || list == nullptr ? 0 : capacity, unknown) {}

  [[nodiscard]] const T* for_host() const { return on_host ? list_ : sent_.data(); }

  T* for_kernel_to_fill(const ExecutionSpace& instance) {
    is_in_graph_ = is_in_graph_ || is_captured(instance);
    std::fill(sent_.begin(), sent_.end(), unknown);
    return list_;
  }

  template <class EntryOf>
  void fill([[maybe_unused]] const ExecutionSpace& instance, std::int64_t count, EntryOf entry_of) {
    if constexpr (on_host) {
      for (std::int64_t nth = 0; nth < count; ++nth) list_[nth] = entry_of(nth);
    } else {
      is_in_graph_ = is_in_graph_ || is_captured(instance);
      for (std::int64_t first = 0; first < count; first += StoreEntries<T>::room) {
        StoreEntries<T> part{list_ + first, smaller(count - first, StoreEntries<T>::room), {}};
        for (int nth = 0; nth < part.count; ++nth) part.entries[nth] = entry_of(first + nth);
        if (!is_in_graph_ && std::memcmp(part.entries, &sent_[first], part.count * sizeof(T)) == 0)
          continue;
        launch_items(instance, "softsw::store_list", part);
        std::copy_n(part.entries, part.count, &sent_[first]);
      }
    }
  }

 private:
  T* list_;
  std::vector<T> sent_;
  bool is_in_graph_ = false;
};

}  // namespace softsw::detail
