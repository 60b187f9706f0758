#pragma once

// The backward pass over one tile, for paths.

#include "sweep/warp/replay.hpp"
#include "tile/trace_tile.hpp"

namespace softsw::detail {

/// A panel's nodes by row and column, for its tracebacks.
template <class Config>
struct PanelNodes {
  using Number = typename Config::Single;
  using Cell = Node<Number, Config::states>;

  const NodeTable<Config>& table;
  const typename ForwardTile<Config>::Edge* left;
  int per_lane;
  int first_column;
  int end_column;
  int first_row = 0;

  [[nodiscard]] SOFTSW_INLINE Cell above(int i, int j) const {
    const int lane = (j - first_column) / per_lane;
    return table.nodes(i - 1 + lane)[(j - first_column) % per_lane].template of_lane<Cell>(lane);
  }

  /// Its sum is that at the panel's left edge.
  [[nodiscard]] SOFTSW_INLINE Row<Number, Config::states> row_before(int i, int j) const {
    const Number sum = left != nullptr ? left[i].sum : Number::zero();
    if (j > first_column) return {above(i + 1, j - 1), above(i, j - 1).onward(), sum};
    return {left != nullptr ? left[i].node : Cell::all(Number::zero()),
            table.diagonals(i).template of_lane<Number>(0), sum};
  }
};

template <class Config>
SOFTSW_INLINE bool run_trace(const BackwardData& data, const Panels<Config>& panels,
                             Scratch scratch) {
  const Tile& tile = panels.tile;
  ForwardTile<Config> forward(data, panels, false, scratch);
  Scratch for_tables = scratch;
  for_tables.take<std::byte>(ForwardPanel<Config>::scratch_bytes);
  return replay_panels(forward, Keep::nodes, scratch, for_tables,
                       [&](int nth, const NodeTable<Config>& table) SOFTSW_LAMBDA {
                         const Panel panel = panels[nth];
                         const PanelNodes<Config> nodes{table, forward.edge(nth), panel.per_lane,
                                                        panel.first, panel.first + panel.columns};
                         trace_nodes<typename Config::Single, Config::states>(
                             data, WarpExecutor<typename Config::Warp>(tile), tile, nodes);
                         return true;
                       });
}

}  // namespace softsw::detail
