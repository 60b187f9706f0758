#include "sweep/cell/cell_sweep.hpp"

#include "sweep/cell/plain_wavefront.hpp"
#include "sweep/single_tile.hpp"
#include "tile/passes.hpp"

namespace softsw::detail {

/// One thread, on a tile of one node.
struct CellExecutor : SingleTile {
  using SingleTile::SingleTile;

  SOFTSW_INLINE static constexpr int rows_at_once() { return 1; }

  template <class Work>
  SOFTSW_INLINE void each(int count, Work work) const {
    for (int k = 0; k < count; ++k) work(k);
  }

  template <Pass Which, class Loader, class RowState, class Cell, class Visit>
  SOFTSW_INLINE void sweep(const Loader& loader, int /*first*/, int /*end*/,
                           const RowState* entering, RowState* leaving, NodeRows<Cell> nodes,
                           Visit visit) const {
    RowState row = *entering;
    nodes.update(0, 0, [&](const Cell& before) SOFTSW_LAMBDA {
      return visit(row, before, 0, 0, loader.steps(0, 0), true);
    });
    *leaving = row;
  }
};

template <int States>
struct CellScratch {
  static constexpr ScratchNeed need{
      1, 1, States, sizeof(Wide<double, 1, true>), sizeof(double), counted_kinds(States) + 1};
  static constexpr std::int64_t bytes = need.backward(false) + need.strips(1);
};

template <int States>
SOFTSW_INLINE void sweep_part(const BackwardData& data, std::int64_t pair, const Diagonal& part) {
  alignas(double) std::byte memory[CellScratch<States>::bytes];
  for (std::int64_t nth = 0; nth < part.count; ++nth) {
    const CellExecutor executor(
        part.tile(nth, pair, data.pairs.nodes[pair], data.pairs.band(pair)));
    if (has_work(data, executor.tile(0)))
      run_widest<States>(data, executor, Scratch(memory, sizeof memory));
  }
}

template <class Data>
struct StoreData {
  Data data;
  Data* block;
  TileCounts counts;

  static std::int64_t items() { return 1; }

  KOKKOS_FUNCTION void operator()(std::int64_t /*item*/) const {
    *block = data;
    // Each node is a tile, and none falls back.
    for (std::int64_t pair = 0; counts.given() && pair < data.pairs.shape.pairs; ++pair) {
      const Tiling nodes = data.pairs.tiling_of(pair);
      for (std::int64_t index = 0; index < nodes.diagonals(); ++index)
        counts.add(Executor::cell, widest_of(data.how.of(pair).arithmetic()),
                   nodes.diagonal(index).count);
    }
  }
};

template <class ExecutionSpace>
void CellSweep<ExecutionSpace>::record(std::int64_t pairs, const Tiling& nodes,
                                       bool goes_backward) {
  const auto record_pass = [&](Pass pass, const auto* data) {
    recordings_[int(pass)].emplace(instance_, nodes.diagonals(), [&](auto... rest) {
      run_diagonals(instance_, data, pairs, nodes, goes_backward, rest...);
    });
  };
  record_pass(Pass::forward, static_cast<const ForwardData*>(block_));
  if (goes_backward) record_pass(Pass::backward, block_);
}

template <class ExecutionSpace>
template <class Data>
void CellSweep<ExecutionSpace>::run(const Data& data, const TileCounts& counts) const {
  Data* block = block_;
  // A launch, unlike a copy from the host, takes its arguments along and never waits.
  launch_items(instance_, "softsw::store_arguments", StoreData<Data>{data, block, counts});
  const Tiling& nodes = data.pairs.tiling;
  // A capture cannot take the launch of another graph.
  if (const auto& recording = recordings_[int(Data::pass)]; recording && !is_captured(instance_))
    return recording->replay(nodes.diagonals());
  run_diagonals(instance_, block, data.pairs.shape.pairs, nodes, data.how.goal != Goal::score, 0,
                nodes.diagonals(), launch<DiagonalItems<ExecutionSpace>, DiagonalKernel<Data>>);
}

#define SOFTSW_INSTANTIATE(Space, name)                                             \
  template class CellSweep<Space>;                                                  \
  template void CellSweep<Space>::run(const ForwardData&, const TileCounts&) const; \
  template void CellSweep<Space>::run(const BackwardData&, const TileCounts&) const;
SOFTSW_FOR_EACH_BACKEND(SOFTSW_INSTANTIATE)

}  // namespace softsw::detail
