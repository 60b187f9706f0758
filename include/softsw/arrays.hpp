#pragma once

#include <Kokkos_Core.hpp>

#include <cstdint>

namespace softsw {

/// Borrows any View of the same rank, in any layout, without a copy. A stride of 0 broadcasts.
template <class Data, class MemorySpace>
using StridedView = Kokkos::View<Data, Kokkos::LayoutStride, MemorySpace, Kokkos::MemoryUnmanaged>;

/// The extents of a batch, padding included. Rows run along the query, columns along the target.
struct Shape {
  std::int64_t pairs = 0;
  std::int64_t rows = 0;
  std::int64_t columns = 0;
};

/// The shape of a pairs x rows x columns View.
template <class Data, class... Properties>
Shape shape_of(const Kokkos::View<Data, Properties...>& batch) {
  static_assert(int(Kokkos::View<Data, Properties...>::rank) == 3,
                "a batch is a View of pairs x rows x columns");
  return {std::int64_t(batch.extent(0)), std::int64_t(batch.extent(1)),
          std::int64_t(batch.extent(2))};
}

}  // namespace softsw
