#pragma once

// The plain wavefront: a tile is one cell, and the batch axis is innermost.

#include "wavefront/batch.hpp"

#include <Kokkos_Core.hpp>

#include <cstdint>
#include <string>
#include <utility>

namespace softsw::detail {

template <class Real>
struct CellKernel {
  const Batch<Real>* batch;
  std::int64_t pairs;  // In a recorded graph, the most that the batch may have.
  Diagonal diagonal;

  KOKKOS_FUNCTION void operator()(std::int64_t item) const {
    using Number = Wide<Real>;
    const std::int64_t pair = item % pairs;
    const std::int64_t nth = item / pairs;
    if (pair >= batch->pairs || !diagonal.has(nth, batch->lengths[pair])) return;

    const Tile cell = diagonal.tile(nth, pair, batch->lengths[pair]);
    const Frontier<Real>& frontier = batch->frontier;
    auto row = frontier.template enter_row<Number>(cell, 0);
    if (cell.rows > 0) {
      const Real score = batch->source(pair, cell.first_row, cell.first_column);
      row.advance(batch->temperature().template weight<Number>(score),
                  batch->template gap<Number>(), frontier.template enter_column<Number>(cell, 0));
      frontier.leave_column(cell, 0, row.left);
      frontier.leave_row(cell, 0, row);
    }
    batch->finish(cell, [&](int /*i*/) { return row.sum; });
  }
};

template <class Real>
struct StoreBatchKernel {
  Batch<Real> batch;
  Batch<Real>* block;

  KOKKOS_FUNCTION void operator()(std::int64_t /*item*/) const { *block = batch; }
};

/// Its kernels read the batch from `block`, since a recorded graph freezes their arguments.
template <class Real, class ExecutionSpace>
struct CellSweep {
  using Policy = Kokkos::RangePolicy<ExecutionSpace, Kokkos::IndexType<std::int64_t>>;

  ExecutionSpace instance;
  Batch<Real>* block;
  std::int64_t pairs;

  static const std::string& label() {
    static const std::string text = "softsw::forward::cells";
    return text;
  }

  /// A launch, unlike a copy from the host, takes its arguments along and never waits.
  void store(const Batch<Real>& batch) const {
    static const std::string text = "softsw::store_arguments";
    Kokkos::parallel_for(text, Policy(instance, 0, 1), StoreBatchKernel<Real>{batch, block});
  }

  [[nodiscard]] auto on(const Diagonal& diagonal) const {
    return std::pair(Policy(instance, 0, pairs * diagonal.count),
                     CellKernel<Real>{block, pairs, diagonal});
  }
};

}  // namespace softsw::detail
