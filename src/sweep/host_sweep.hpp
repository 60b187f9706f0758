#pragma once

// Shares out each diagonal's tiles among a CPU's threads.

#include "base/scratch.hpp"
#include "sweep/stalls.hpp"
#include "sweep/wavefront.hpp"
#include "tile/traceback.hpp"

#include <algorithm>
#include <atomic>
#include <cstdint>
#include <tuple>
#include <utility>

namespace softsw::detail {

/// For the host, where a launch has finished when it returns. `Vectors` runs some tiles at once on
/// one thread.
template <class ExecutionSpace, class Data, class Vectors>
class HostSweep {
 public:
  static constexpr const char* name = Vectors::name;

  /// `tiles` has room for the longest diagonal of every pair.
  HostSweep(const ExecutionSpace& instance, const Data& data, const ExecutorScratch& scratch,
            Tile* tiles)
      : instance_(instance), data_(data), scratch_(scratch), tiles_(tiles) {}

  template <class Launch>
  void on(const Diagonal& diagonal, Launch launch) const {
    const std::int64_t count = list_tiles(diagonal);
    const auto start = Stalls::now();
    const std::int64_t threads = stalls_.favour_one_thread(start) ? 1 : scratch_.executors;
    int lanes = Vectors::tiles_at_once(data_.how);
    if (is_worth_a_thread(data_.pairs.tiling.largest()) && count > 0)
      lanes = int(smaller<std::int64_t>(lanes, divide_up(count, threads)));
    const std::int64_t executors = smaller(threads, divide_up(count, lanes));
    next_ = executors * lanes;
    // Other threads would only be waited for.
    SOFTSW_IF_SERIAL(if (executors <= 1) return launch(Range<Kokkos::Serial>(0, executors),
                                                       Kernel{this, count, lanes});)
    Stalls::Seconds alone{};
    launch(Range<ExecutionSpace>(instance_, 0, executors, Kokkos::ChunkSize(1)),
           Kernel{this, count, lanes, &alone});
    stalls_.note(start, Stalls::now(), alone);
  }

 private:
  /// Each executor takes the next group of tiles until none is left.
  struct Kernel {
    const HostSweep* sweep;
    std::int64_t count;
    int lanes;
    /// The first executor's estimate of its time for all groups.
    Stalls::Seconds* alone = nullptr;

    void operator()(std::int64_t executor) const {
      const bool estimates = executor == 0 && alone != nullptr;
      const auto start = estimates ? Stalls::thread_time() : Stalls::Seconds();
      std::int64_t groups = 0;
      for (auto first = executor * lanes; first < count; first = sweep->next_.fetch_add(lanes)) {
        Vectors::run(sweep->data_, sweep->tiles_ + first,
                     int(smaller<std::int64_t>(lanes, count - first)),
                     sweep->scratch_.of(executor));
        ++groups;
      }
      if (estimates) *alone = (Stalls::thread_time() - start) / groups * divide_up(count, lanes);
    }
  };

  /// Lists the diagonal's tiles with like sizes together, since a group costs its greatest height
  /// times its greatest width.
  [[nodiscard]] std::int64_t list_tiles(const Diagonal& diagonal) const {
    Tile* end = tiles_;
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
    if (!std::is_sorted(tiles_, end, is_larger)) std::sort(tiles_, end, is_larger);
    return end - tiles_;
  }

  ExecutionSpace instance_;
  const Data& data_;
  ExecutorScratch scratch_;
  Tile* tiles_;
  mutable std::atomic<std::int64_t> next_{0};
  mutable Stalls stalls_;
};

}  // namespace softsw::detail
