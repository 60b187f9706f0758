#pragma once

// Shares out each diagonal's tiles among a CPU's threads.

#include "sweep/fallback.hpp"
#include "sweep/wavefront.hpp"
#include "tile/traceback.hpp"

#include <algorithm>
#include <atomic>
#include <cstdint>
#include <tuple>

namespace softsw::detail {

/// What a CPU's threads need beside a pass's data.
struct HostThreads {
  const Kernels& kernels;
  /// The one that tiles are grouped for.
  Executor executor;
  ExecutorScratch scratch;
  /// It has room for the longest diagonal of every pair.
  Tile* tiles;
  TileCounts counts;
};

/// For the host, where a launch has finished when it returns.
template <class ExecutionSpace, class Data>
class HostSweep {
 public:
  HostSweep(const ExecutionSpace& instance, const Data& data, const HostThreads& threads)
      : instance_(instance), data_(data), threads_(threads) {}

  void launch_on(const Diagonal& diagonal, const std::string& label) const {
    const std::int64_t count = list_tiles(diagonal);
    const std::int64_t most = threads_.scratch.executors;
    std::int64_t group = group_size(threads_.executor, data_.how);
    if (is_worth_a_thread(data_.pairs.tiling.largest()) && count > 0)
      group = smaller(group, divide_up(count, most));
    const std::int64_t threads = smaller(most, divide_up(count, group));
    std::atomic<std::int64_t> next{threads * group};
    // Each thread takes the next group of tiles until none is left.
    launch_threads(instance_, label, threads, [&](std::int64_t thread) {
      for (auto first = thread * group; first < count; first = next.fetch_add(group)) {
        run_group(threads_.kernels, data_, threads_.tiles + first,
                  int(smaller(group, count - first)), threads_.scratch.of(thread), threads_.counts);
      }
    });
  }

 private:
  /// Lists the diagonal's tiles with like sizes together, since a group costs its greatest height
  /// times its greatest width.
  [[nodiscard]] std::int64_t list_tiles(const Diagonal& diagonal) const {
    Tile* const tiles = threads_.tiles;
    Tile* end = tiles;
    for (std::int64_t pair = 0; pair < data_.pairs.shape.pairs; ++pair) {
      const Diagonal own = data_.pairs.tiling_of(pair).diagonal(diagonal.index);
      for (std::int64_t nth = 0; nth < own.count; ++nth) {
        *end = own.tile(nth, pair, data_.pairs.nodes[pair], data_.pairs.band(pair));
        if (has_work(data_, *end)) ++end;
      }
    }
    const auto is_larger = [](const Tile& a, const Tile& b) {
      return std::tuple(a.columns / 16, a.rows, a.columns) >
             std::tuple(b.columns / 16, b.rows, b.columns);
    };
    if (!std::is_sorted(tiles, end, is_larger)) std::sort(tiles, end, is_larger);
    return end - tiles;
  }

  ExecutionSpace instance_;
  const Data& data_;
  HostThreads threads_;
};

}  // namespace softsw::detail
