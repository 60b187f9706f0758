#pragma once

// The CPU's sweep: each SIMD lane takes a tile of its own, from any pair.

#include "wavefront/batch.hpp"

#include <Kokkos_Core.hpp>

#include <algorithm>
#include <cstdint>
#include <string>
#include <tuple>
#include <utility>

namespace softsw::detail {

/// Sweeps up to `register_lanes<Real>` independent tiles at once. Empty ones must come last.
template <class Real>
void sweep_lanes(const Batch<Real>& batch, const Tile* tiles, int count);

template <class Real>
struct LaneKernel {
  static constexpr int lanes = register_lanes<Real>;

  const Batch<Real>* batch;
  const Tile* tiles;
  std::int64_t count;

  [[nodiscard]] std::int64_t groups() const { return divide_up(count, lanes); }

  void operator()(std::int64_t item) const {
    // Tiles are sorted by size, so taking groups from both ends gives each thread a like share.
    const std::int64_t first = lanes * (item % 2 == 0 ? item / 2 : groups() - 1 - item / 2);
    sweep_lanes(*batch, tiles + first, int(smaller<std::int64_t>(lanes, count - first)));
  }
};

/// For the host, where a launch has finished when it returns.
template <class Real, class ExecutionSpace>
struct LaneSweep {
  using Policy = Kokkos::RangePolicy<ExecutionSpace, Kokkos::IndexType<std::int64_t>,
                                     Kokkos::Schedule<Kokkos::Dynamic>>;

  ExecutionSpace instance;
  const Batch<Real>& batch;
  Tile* tiles;  // Room for the longest diagonal of every pair.

  static const std::string& label() {
    static const std::string text = "softsw::forward::lanes";
    return text;
  }

  [[nodiscard]] auto on(const Diagonal& diagonal) const {
    const LaneKernel<Real> kernel{&batch, tiles, list_tiles(diagonal)};
    return std::pair(Policy(instance, 0, kernel.groups(), Kokkos::ChunkSize(1)), kernel);
  }

 private:
  /// Lists the diagonal's tiles with like sizes together, since a group costs its greatest height
  /// times its greatest width.
  [[nodiscard]] std::int64_t list_tiles(const Diagonal& diagonal) const {
    Tile* end = tiles;
    for (std::int64_t pair = 0; pair < batch.pairs; ++pair) {
      const PairLengths& lengths = batch.lengths[pair];
      const Diagonal own = Tiling(diagonal.size, lengths).diagonal(diagonal.index);
      for (std::int64_t nth = 0; nth < own.count; ++nth) *end++ = own.tile(nth, pair, lengths);
    }
    const auto is_larger = [](const Tile& a, const Tile& b) {
      return std::tuple(a.columns / 16, a.rows, a.columns) >
             std::tuple(b.columns / 16, b.rows, b.columns);
    };
    if (!std::is_sorted(tiles, end, is_larger)) std::sort(tiles, end, is_larger);
    return end - tiles;
  }
};

}  // namespace softsw::detail
