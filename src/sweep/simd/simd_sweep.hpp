#pragma once

// The CPU's sweep: each SIMD lane takes a tile of its own, from any pair.

#include "sweep/simd/passes.hpp"
#include "sweep/wavefront.hpp"
#include "tile/traceback.hpp"

#include <algorithm>
#include <atomic>
#include <cstdint>
#include <tuple>
#include <utility>

namespace softsw::detail {

/// For the host, where a launch has finished when it returns.
template <class ExecutionSpace, class Data>
class SimdSweep {
 public:
  static constexpr const char* name = "lanes";

  /// `tiles` has room for the longest diagonal of every pair.
  SimdSweep(const ExecutionSpace& instance, const Data& data, const ExecutorScratch& scratch,
            Tile* tiles)
      : instance_(instance), data_(data), scratch_(scratch), tiles_(tiles) {}

  [[nodiscard]] auto on(const Diagonal& diagonal) const {
    const std::int64_t count = list_tiles(diagonal);
    const int lanes = lanes_for(data_.how.arithmetic());
    const std::int64_t executors = smaller(scratch_.executors, divide_up(count, lanes));
    next_ = executors * lanes;
    return std::pair(Range<ExecutionSpace>(instance_, 0, executors, Kokkos::ChunkSize(1)),
                     Kernel{this, count, lanes});
  }

 private:
  /// Each executor takes the next group of tiles until none is left.
  struct Kernel {
    const SimdSweep* sweep;
    std::int64_t count;
    int lanes;

    void operator()(std::int64_t executor) const {
      for (auto first = executor * lanes; first < count; first = sweep->next_.fetch_add(lanes)) {
        run_in_lanes(sweep->data_, sweep->tiles_ + first,
                     int(smaller<std::int64_t>(lanes, count - first)),
                     sweep->scratch_.of(executor));
      }
    }
  };

  /// Lists the diagonal's tiles with like sizes together, since a group costs its greatest height
  /// times its greatest width.
  [[nodiscard]] std::int64_t list_tiles(const Diagonal& diagonal) const {
    Tile* end = tiles_;
    for (std::int64_t pair = 0; pair < data_.pairs.shape.pairs; ++pair) {
      const PairLengths& nodes = data_.pairs.nodes[pair];
      const Diagonal own = Tiling(diagonal.size, nodes).diagonal(diagonal.index);
      for (std::int64_t nth = 0; nth < own.count; ++nth) {
        *end = own.tile(nth, pair, nodes);
        if (has_work(data_, *end)) ++end;
      }
    }
    const auto is_larger = [](const Tile& a, const Tile& b) {
      return std::tuple(a.columns / 16, a.rows, a.columns) >
             std::tuple(b.columns / 16, b.rows, b.columns);
    };
    if (!std::is_sorted(tiles_, end, is_larger)) std::sort(tiles_, end, is_larger);
    return end - tiles_;
  }

  ExecutionSpace instance_;
  const Data& data_;
  ExecutorScratch scratch_;
  Tile* tiles_;
  mutable std::atomic<std::int64_t> next_{0};
};

}  // namespace softsw::detail
