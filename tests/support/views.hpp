#pragma once

#include "app/io/host_batch.hpp"

#include <softsw/spaces.hpp>

#include <vector>

namespace softsw::test {

/// A copy.
template <class Memory = DefaultMemorySpace, class Real>
auto view_of(const io::HostArray<Real>& array) {
  const auto [pairs, rows, columns] = array.shape;
  Kokkos::View<Real***, Kokkos::LayoutRight, Memory> view("array", pairs, rows, columns);
  Kokkos::deep_copy(view, Kokkos::View<const Real***, Kokkos::LayoutRight, Kokkos::HostSpace>(
                              array.values.data(), pairs, rows, columns));
  return view;
}

/// A View's values in the order of its memory, once all queued work has finished.
template <class View>
auto to_vector(const View& view) {
  Kokkos::fence();
  const auto host = Kokkos::create_mirror_view_and_copy(Kokkos::HostSpace(), view);
  return std::vector<typename View::non_const_value_type>(host.data(), host.data() + host.size());
}

}  // namespace softsw::test
