#pragma once

#include <softsw/shape.hpp>

#include <Kokkos_Core.hpp>

#include <array>
#include <cstdint>
#include <type_traits>

namespace softsw {

/// Borrows any View of the same rank, in any layout, without a copy. A stride of 0 broadcasts.
template <class Data, class MemorySpace>
using StridedView = Kokkos::View<Data, Kokkos::LayoutStride, MemorySpace, Kokkos::MemoryUnmanaged>;

/// The shape of a pairs x rows x columns View.
template <class Data, class... Properties>
Shape shape_of(const Kokkos::View<Data, Properties...>& batch) {
  static_assert(int(Kokkos::View<Data, Properties...>::rank) == 3,
                "a batch is a View of pairs x rows x columns");
  return {std::int64_t(batch.extent(0)), std::int64_t(batch.extent(1)),
          std::int64_t(batch.extent(2))};
}

/// Borrows a View of rank 0 to 3 as pairs x rows x columns, by NumPy's rule: its last axis is the
/// columns, and an axis that is missing or has extent 1 stands for all.
template <class Value, class MemorySpace>
class Broadcast {
 public:
  /// Holds no View.
  Broadcast() = default;

  template <class Data, class... Properties>
  Broadcast(const Kokkos::View<Data, Properties...>& view) : data_(view.data()), given_(true) {
    using View = Kokkos::View<Data, Properties...>;
    constexpr int rank = int(View::rank);
    static_assert(rank <= 3, "the View must broadcast to pairs x rows x columns");
    static_assert(Kokkos::SpaceAccessibility<MemorySpace, typename View::memory_space>::assignable,
                  "the View must be in the memory space of the call");
    for (int axis = 0; axis < rank; ++axis) {
      extents_[3 - rank + axis] = std::int64_t(view.extent(axis));
      strides_[3 - rank + axis] = std::int64_t(view.stride(axis));
    }
  }

  [[nodiscard]] bool given() const { return given_; }
  [[nodiscard]] Value* data() const { return data_; }
  [[nodiscard]] Shape extents() const { return {extents_[0], extents_[1], extents_[2]}; }
  [[nodiscard]] Shape strides() const { return {strides_[0], strides_[1], strides_[2]}; }

 private:
  Value* data_ = nullptr;
  std::array<std::int64_t, 3> extents_{1, 1, 1};
  std::array<std::int64_t, 3> strides_{};
  bool given_ = false;
};

namespace detail {

/// The View as rank 3, with its last axis at `axis`. One before that is the pairs.
template <class View>
auto along_axis(const View& view, int axis) {
  constexpr int last = int(View::rank) - 1;
  Kokkos::LayoutStride layout(1, 0, 1, 0, 1, 0);
  layout.dimension[0] = last == 0 ? 1 : view.extent(0);
  layout.stride[0] = view.stride(0);
  layout.dimension[axis] = view.extent(last);
  layout.stride[axis] = view.stride(last);
  return StridedView<typename View::value_type***, typename View::memory_space>(view.data(),
                                                                                layout);
}

}  // namespace detail

/// Borrows a View of one value a pair as pairs x 1 x 1.
template <class View>
auto per_pair(const View& view) {
  static_assert(int(View::rank) == 1);
  return detail::along_axis(view, 0);
}

/// Borrows a View of rows, or of pairs x rows, as one value for each position of the query.
template <class View>
auto per_row(const View& view) {
  static_assert(int(View::rank) == 1 || int(View::rank) == 2);
  return detail::along_axis(view, 1);
}

/// Borrows a View of columns, or of pairs x columns, as one value for each position of the target.
template <class View>
auto per_column(const View& view) {
  static_assert(int(View::rank) == 1 || int(View::rank) == 2);
  return detail::along_axis(view, 2);
}

}  // namespace softsw
