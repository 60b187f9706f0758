#pragma once

#include <softsw/arrays.hpp>
#include <softsw/inputs.hpp>

#include <Kokkos_Core.hpp>

#include <cstddef>
#include <cstdint>
#include <vector>

namespace softsw::io {

/// A batch that owns its data, on the host and in C order.
template <class Real>
struct HostBatch {
  Shape shape;
  std::vector<Real> scores;
  std::vector<PairLengths> lengths;

  /// A batch of zeros with no padding.
  static HostBatch zeros(const Shape& shape) {
    return {shape, std::vector<Real>(shape.pairs * shape.rows * shape.columns),
            std::vector<PairLengths>(shape.pairs, {shape.rows, shape.columns})};
  }

  [[nodiscard]] std::size_t index(std::int64_t pair, std::int64_t row, std::int64_t column) const {
    return (pair * shape.rows + row) * shape.columns + column;
  }

  Real& at(std::int64_t pair, std::int64_t row, std::int64_t column) {
    return scores[index(pair, row, column)];
  }

  [[nodiscard]] Real at(std::int64_t pair, std::int64_t row, std::int64_t column) const {
    return scores[index(pair, row, column)];
  }

  /// Padding is not counted.
  [[nodiscard]] std::int64_t cells() const {
    std::int64_t count = 0;
    for (const PairLengths& pair : lengths) count += pair.rows * pair.columns;
    return count;
  }

  /// The scores where ExecutionSpace can read them: a copy on a device, borrowed on the host.
  template <class ExecutionSpace>
  [[nodiscard]] auto scores_on(const ExecutionSpace& /*instance*/) const {
    const Kokkos::View<Real***, Kokkos::LayoutRight, Kokkos::HostSpace> host(
        const_cast<Real*>(scores.data()), shape.pairs, shape.rows, shape.columns);
    return Kokkos::create_mirror_view_and_copy(typename ExecutionSpace::memory_space(), host);
  }
};

/// The values of a rank-1 View in any memory space, once all queued work has finished.
template <class View>
auto to_vector(const View& view) {
  Kokkos::fence();
  const auto host = Kokkos::create_mirror_view_and_copy(Kokkos::HostSpace(), view);
  return std::vector<typename View::non_const_value_type>(host.data(), host.data() + host.size());
}

}  // namespace softsw::io
