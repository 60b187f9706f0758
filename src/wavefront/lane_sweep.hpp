#pragma once

// The CPU's sweep: each SIMD lane takes a tile of its own, from any pair.

#include "passes/walker.hpp"
#include "wavefront/lane_passes.hpp"
#include "wavefront/wavefront.hpp"

#include <algorithm>
#include <atomic>
#include <cstdint>
#include <string>
#include <tuple>
#include <utility>

namespace softsw::detail {

/// For the host, where a launch has finished when it returns.
template <class ExecutionSpace>
class LaneSweep {
 public:
  /// `tiles` has room for the longest diagonal of every pair.
  LaneSweep(const ExecutionSpace& instance, const Batch& batch, const CrewScratch& scratch,
            Tile* tiles)
      : instance_(instance), batch_(batch), scratch_(scratch), tiles_(tiles) {}

  [[nodiscard]] const std::string& label() const {
    static const std::string forward = "softsw::forward::lanes";
    static const std::string backward = "softsw::backward::lanes";
    return batch_.pass == Pass::forward ? forward : backward;
  }

  [[nodiscard]] auto on(std::int64_t launch) const {
    const std::int64_t count = list_tiles(batch_.diagonal(launch));
    const int lanes = lanes_for(batch_.arithmetic());
    const std::int64_t crews = smaller(scratch_.crews, divide_up(count, lanes));
    next_ = crews * lanes;
    return std::pair(Range<ExecutionSpace>(instance_, 0, crews, Kokkos::ChunkSize(1)),
                     Kernel{this, count, lanes});
  }

 private:
  /// Each crew takes the next group of tiles until none is left.
  struct Kernel {
    const LaneSweep* sweep;
    std::int64_t count;
    int lanes;

    void operator()(std::int64_t crew) const {
      const Batch& batch = sweep->batch_;
      const auto pass = batch.pass == Pass::forward ? forward_in_lanes : backward_in_lanes;
      for (auto first = crew * lanes; first < count; first = sweep->next_.fetch_add(lanes)) {
        pass(batch, sweep->tiles_ + first, int(smaller<std::int64_t>(lanes, count - first)),
             sweep->scratch_.of(crew));
      }
    }
  };

  /// Lists the diagonal's tiles with like sizes together, since a group costs its greatest height
  /// times its greatest width.
  [[nodiscard]] std::int64_t list_tiles(const Diagonal& diagonal) const {
    Tile* end = tiles_;
    for (std::int64_t pair = 0; pair < batch_.shape.pairs; ++pair) {
      const PairLengths& nodes = batch_.nodes[pair];
      const Diagonal own = Tiling(diagonal.size, nodes).diagonal(diagonal.index);
      for (std::int64_t nth = 0; nth < own.count; ++nth) {
        *end = own.tile(nth, pair, nodes);
        if (has_work(batch_, *end)) ++end;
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
  const Batch& batch_;
  CrewScratch scratch_;
  Tile* tiles_;
  mutable std::atomic<std::int64_t> next_{0};
};

}  // namespace softsw::detail
