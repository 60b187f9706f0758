#pragma once

// The plain wavefront, which the schedules `diagonal` and `graph` run. It has no tiles, no SIMD and
// no number that can fail, and every faster sweep must give its bits.

#include <softsw/detail/recurrence.hpp>
#include "base/backends.hpp"
#include "base/launch.hpp"
#include "tile/direct_loader.hpp"
#include "tile/totals.hpp"

namespace softsw::detail {

/// Computes one node from the node above it and the row's state to its left.
template <class Number, int States>
SOFTSW_INLINE void advance_node(const ForwardData& data, const Steps<Number, States>& steps,
                                const Tile& node) {
  using Real = typename Number::Real;
  using Cell = Node<Number, States>;
  using RowState = Row<Number, States>;
  const TileEdges& edges = data.forward.edges;
  const Ending ending = data.pairs.rules.ending;
  const bool is_local = ending != Ending::corner;
  const Number zero = Number::zero();

  const Cell above = node.has_above ? edges.above<Cell>(node, 0) : Cell::all(zero);
  RowState row{Cell::all(zero), node.down == 0 && !is_local ? Number::one() : zero, zero};
  if (node.has_left) row = edges.left_of<RowState>(node, 0);
  if (!is_local || node.first_column % sum_block_columns<Real> == 0) row.sum = zero;

  row.advance(steps, above, is_local ? Number::one() : zero, ending, true);
  for (Number& state : row.left.state) state = held_as<Number>(state);
  row.sum = held_as<Number>(row.sum);

  if (node.has_below) edges.below<Cell>(node, 0) = row.left;
  if (data.keeps_right_edge(node)) edges.right_of<RowState>(node, 0) = row;
  if (is_local ? ends_sum_block<Real>(data, node) : node.is_last()) {
    const auto sum = held_as<typename Number::Total>(row.sum);
    is_local ? end_sum_block<Real>(data, node, sum_above<Number>(data, node) + sum)
             : conclude<Real>(data, node.pair, sum);
  }
}

/// Some of one pair's nodes on one anti-diagonal. None of them needs another.
template <class Number, int States>
SOFTSW_APART void advance_nodes(const ForwardData& data, std::int64_t pair, const Diagonal& part) {
  const PairLengths nodes = data.pairs.nodes[pair];
  const Tile whole{pair, 0, 0, 0, 0, int(nodes.rows), int(nodes.columns), true, true};
  if (nodes.rows == 0 || nodes.columns == 0) {
    return end_sum_block<typename Number::Real>(data, whole, Number::Total::zero());
  }
  const DirectLoader<Number, States> loader(data, whole);
  const Band band = data.pairs.band(pair);
  auto ahead = loader.match_score(int(part.first), int(part.index - part.first));
  for (auto i = int(part.first), end = int(part.first + part.count); i < end; ++i) {
    const auto j = int(part.index - i);
    // Each score lies in another cache line, so it is read one node early.
    const auto score = ahead;
    if (i + 1 < end) ahead = loader.match_score(i + 1, j - 1);
    const Tile node = Diagonal{{}, part.index, i, 1}.tile(0, pair, nodes, band);
    advance_node(data, loader.steps(i, j, score), node);
  }
}

template <int States>
SOFTSW_INLINE void sweep_part(const ForwardData& data, std::int64_t pair, const Diagonal& part) {
  switch (data.how.of(pair).arithmetic()) {
    case Arithmetic::max_plus:
      return advance_nodes<MaxPlus<>, States>(data, pair, part);
    case Arithmetic::single_precision:
      return advance_nodes<Wide<float>, States>(data, pair, part);
    case Arithmetic::double_precision:
      return advance_nodes<Wide<double>, States>(data, pair, part);
    case Arithmetic::dual:
      return advance_nodes<Wide<double, 1, true>, States>(data, pair, part);
  }
}

/// The backward pass is in cell_sweep.cpp.
template <int States>
SOFTSW_INLINE void sweep_part(const BackwardData& data, std::int64_t pair, const Diagonal& part);

/// An item is one part of one pair's diagonal. It reads the data from memory, since a recorded
/// graph freezes its arguments; `pairs` is then the most that a call may have.
template <class Data>
struct DiagonalKernel {
  const Data* data;
  std::int64_t pairs;
  std::int64_t part_length;
  std::int64_t launch;

  KOKKOS_FUNCTION void operator()(std::int64_t item) const {
    const std::int64_t pair = item % pairs;
    if (pair >= data->pairs.shape.pairs) return;
    // Parts are cut from the whole batch's diagonal, so that neighbouring items take the same
    // nodes.
    const std::int64_t index = data->pairs.template diagonal_in<Data::pass>(launch);
    const std::int64_t first =
        data->pairs.tiling.diagonal(index).first + item / pairs * part_length;
    Diagonal part = Tiling({}, data->pairs.nodes[pair], data->pairs.band(pair)).diagonal(index);
    const std::int64_t end = smaller(first + part_length, part.first + part.count);
    part.first = bigger(first, part.first);
    part.count = end - part.first;
    if (part.count <= 0) return;
    // The next item starts at this node of the next pair, far away in memory.
    data->inputs.matches.array.prefetch(pair + 1, part.first, part.index - part.first);
    const int states = data->pairs.rules.states;
    if (states == general_states) return sweep_part<general_states>(*data, pair, part);
    states == 1 ? sweep_part<1>(*data, pair, part) : sweep_part<3>(*data, pair, part);
  }
};

/// With no bound, HIP compiles for blocks of 1,024 threads, which leave too few registers.
template <class ExecutionSpace>
using DiagonalItems = Range<ExecutionSpace, Kokkos::LaunchBounds<256, 1>>;

/// A sequential loop over anti-diagonals [first, end), with a parallel_for over the batch inside.
/// `parallel_for` launches the kernel, or records it.
template <class ExecutionSpace, class Data, class ParallelFor>
void run_diagonals(const ExecutionSpace& instance, const Data* data, std::int64_t pairs,
                   const Tiling& nodes, bool keeps_nodes, std::int64_t first, std::int64_t end,
                   ParallelFor parallel_for) {
  static const std::string label =
      Data::pass == Pass::forward ? "softsw::forward::cells" : "softsw::backward::cells";
  // A GPU has a thread for each node. Nodes that are kept lie with their pairs side by side.
  const std::int64_t part_length = runs_on_host<ExecutionSpace> && !keeps_nodes ? 128 : 1;
  for (std::int64_t diagonal = first; diagonal < end; ++diagonal) {
    const std::int64_t parts = divide_up(nodes.most_on(diagonal), part_length);
    parallel_for(label, DiagonalItems<ExecutionSpace>(instance, 0, pairs * parts),
                 DiagonalKernel<Data>{data, pairs, part_length, diagonal});
  }
}

}  // namespace softsw::detail
