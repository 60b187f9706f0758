#include "wavefront/cell_sweep.hpp"

#include "passes/passes.hpp"
#include "wavefront/backends.hpp"
#include "wavefront/tile_crew.hpp"
#include "wavefront/wavefront.hpp"

#include <string>
#include <utility>

namespace softsw::detail {

/// One thread, on a tile of one cell.
struct CellCrew : TileCrew {
  static constexpr bool tries_narrow = false;
  static constexpr ScratchNeed need{1, 1, 3, sizeof(Wide<double, 1, true>), sizeof(double)};
  static constexpr std::int64_t scratch_bytes = need.backward(tries_plain) + need.strips(1);

  using TileCrew::TileCrew;

  SOFTSW_INLINE static constexpr int rows_at_once() { return 1; }

  template <class Work>
  SOFTSW_INLINE void each(int count, Work work) const {
    for (int k = 0; k < count; ++k) work(k);
  }

  template <Pass Which, class Feed, class RowState, class Visit>
  SOFTSW_INLINE void sweep(const Feed& feed, int /*first*/, int /*end*/, const RowState* entering,
                           RowState* leaving, Visit visit) const {
    RowState row = *entering;
    visit(row, 0, 0, feed.steps(0, 0), true);
    *leaving = row;
  }
};

struct CellKernel {
  const Batch* batch;
  std::int64_t pairs;  // In a recorded graph, the most that the batch may have.
  std::int64_t launch;

  KOKKOS_FUNCTION void operator()(std::int64_t item) const {
    const std::int64_t pair = item % pairs;
    const std::int64_t nth = item / pairs;
    const Diagonal diagonal = batch->diagonal(launch);
    if (pair >= batch->shape.pairs || !diagonal.has(nth, batch->nodes[pair])) return;
    const CellCrew crew(*batch, diagonal.tile(nth, pair, batch->nodes[pair]));
    if (!has_work(*batch, crew.tile(0))) return;
    // The next item is this cell of the next pair, which lies far away in memory.
    batch->scores.match.prefetch(pair + 1, crew.tile(0).first_row, crew.tile(0).first_column);

    alignas(double) std::byte memory[CellCrew::scratch_bytes];
    const Scratch scratch(memory, sizeof memory);
    const bool has_one_state = batch->rules.states == 1;
    if (batch->pass == Pass::forward) {
      has_one_state ? run_tile<Pass::forward, 1>(*batch, crew, scratch)
                    : run_tile<Pass::forward, 3>(*batch, crew, scratch);
    } else {
      has_one_state ? run_tile<Pass::backward, 1>(*batch, crew, scratch)
                    : run_tile<Pass::backward, 3>(*batch, crew, scratch);
    }
  }
};

struct StoreBatchKernel {
  Batch batch;
  Batch* block;

  static std::int64_t items() { return 1; }
  KOKKOS_FUNCTION void operator()(std::int64_t /*item*/) const { *block = batch; }
};

/// The nth diagonal from the start is as long as the nth from the end, so they serve both passes.
template <class ExecutionSpace>
struct CellLaunches {
  ExecutionSpace instance;
  Batch* block;
  std::int64_t pairs;
  Tiling tiling;

  static const std::string& label() {
    static const std::string text = "softsw::cells";
    return text;
  }

  [[nodiscard]] auto on(std::int64_t launch) const {
    return std::pair(Range<ExecutionSpace>(instance, 0, pairs * tiling.diagonal(launch).count),
                     CellKernel{block, pairs, launch});
  }
};

template <class ExecutionSpace>
std::unique_ptr<Recording<ExecutionSpace>> CellSweep<ExecutionSpace>::record(
    std::int64_t pairs, const Tiling& tiling) const {
  return std::make_unique<Recording<ExecutionSpace>>(
      instance_, tiling, CellLaunches<ExecutionSpace>{instance_, block_, pairs, tiling});
}

template <class ExecutionSpace>
void CellSweep<ExecutionSpace>::run(const Batch& batch,
                                    const Recording<ExecutionSpace>* recording) const {
  // A launch, unlike a copy from the host, takes its arguments along and never waits.
  launch_items(instance_, "softsw::store_arguments", StoreBatchKernel{batch, block_});
  if (recording != nullptr) {
    recording->replay(batch.tiling.diagonals());
  } else {
    run_wavefront(batch.tiling,
                  CellLaunches<ExecutionSpace>{instance_, block_, batch.shape.pairs, batch.tiling});
  }
}

#define SOFTSW_INSTANTIATE(Space, name) template class CellSweep<Space>;
SOFTSW_FOR_EACH_BACKEND(SOFTSW_INSTANTIATE)

}  // namespace softsw::detail
