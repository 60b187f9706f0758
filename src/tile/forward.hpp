#pragma once

// The forward pass over one tile, or over one in each SIMD lane.
//
// The pass is written once, for any Executor that goes along the rows: the lanes of a vector, or
// one thread. A warp goes down the columns, and has its own passes. An Executor has the tiles, and:
//
//     each(count, work)   calls work(0) ... work(count - 1) in any order, and waits for them all
//     any(count, test)    whether any test(k) holds
//     loader(...)         what gives the steps of each node, and takes its derivatives
//     sweep(...)          visits the nodes of some rows, each after those that it depends on
//
// A visit gets its row's state and the node from the row before, and returns the node for the next
// row. Where those are kept is the executor's own affair.

#include <softsw/detail/recurrence.hpp>
#include "base/scratch.hpp"
#include "numbers/range_watch.hpp"
#include "tile/step_weights.hpp"
#include "tile/totals.hpp"

namespace softsw::detail {

/// Two sides of a tile. A sweep turns them into the other two.
template <class Column, class RowState>
struct Edges {
  Column* columns;
  RowState* rows;

  template <class Executor>
  SOFTSW_INLINE static Edges take(const Executor& executor, Scratch& scratch) {
    return {scratch.take<Column>(executor.width()), scratch.take<RowState>(executor.height())};
  }

  /// Room for the same edges in other numbers. If they are the same, so is the room.
  template <class Other, class Executor>
  SOFTSW_INLINE Other twin(const Executor& executor, Scratch& scratch) const {
    if constexpr (std::is_same_v<Other, Edges>) {
      return *this;
    } else {
      return Other::take(executor, scratch);
    }
  }

  /// The columns, and `count` rows from `first` if there are so many.
  template <class Executor, class Other, class Change>
  SOFTSW_INLINE void fill_from(const Executor& executor, const Other& other, Change change,
                               int first = 0, int count = max_tile_side) const {
    if constexpr (!std::is_same_v<Other, Edges>) {
      const auto assign = [&](auto& to, const auto& from) SOFTSW_LAMBDA { to = change(from); };
      executor.each(executor.width(), [&](int j) { zip(columns[j], other.columns[j], assign); });
      executor.each(smaller(count, executor.height() - first),
                    [&](int k) { zip(rows[first + k], other.rows[first + k], assign); });
    }
  }
};

/// The rows of nodes that a sweep starts from and leaves. With a stride of 0, each replaces the
/// last.
template <class Cell>
struct NodeRows {
  Cell* cells;
  int first;
  int stride;

  /// `visit` turns the node before (i, j) into that after it.
  template <class Visit>
  SOFTSW_INLINE void update(int i, std::ptrdiff_t j, Visit visit) const {
    Cell* before = cells + (i - first) * stride + j;
    assign(before[stride], visit(*before));
  }
};

template <class Executor, class Number, int States>
class Forward {
 public:
  using Scale = SharedScale<Number>;
  using Full = typename Scale::Full;
  using Stored = typename Full::Stored;
  using Cell = Node<Number, States>;
  using Loader = typename Executor::template Loader<Number, States>;

  Loader loader;
  Scale scale;
  Edges<Cell, Row<Number, States>> edges;

  /// Reads the tiles' top and left edges. With `gradients`, the loader takes derivatives too.
  SOFTSW_INLINE Forward(const ForwardData& data, const Executor& executor, Scratch& scratch,
                        const Gradients* gradients = nullptr)
      : loader(executor.template loader<Number, States>(data, gradients, scratch)),
        data_(data),
        executor_(executor),
        full_(FullEdges::take(executor, scratch)) {
    enter();
    edges = full_.template twin<decltype(edges)>(executor, scratch);
    rescale(0);
  }

  /// The whole pass. Returns false, having changed nothing, if it needs wider numbers.
  SOFTSW_INLINE bool run() {
    const auto restore = [&](const Number& weight) { return scale.restore(weight); };
    for (int first = 0; first < executor_.height(); first += rows_per_scale) {
      if (first > 0) rescale(first);
      const int end = smaller(first + rows_per_scale, executor_.height());
      if (!sweep(first, end, edges.columns, 0, edges.rows)) return false;
      full_.fill_from(executor_, edges, restore, first, rows_per_scale);
    }
    leave();
    return true;
  }

  /// Computes rows [first, end). `table` has the row above them, and gets each `stride` after the
  /// one before. Gives up, and returns false, soon after a weight leaves the range of Number.
  SOFTSW_INLINE bool sweep(int first, int end, Cell* table, int stride,
                           Row<Number, States>* right) {
    const Number start = data_.pairs.rules.border > 0 ? Number::zero() : scale.start();
    const Ending ending = data_.pairs.rules.ending;
    const auto& bounds = loader.weights.bounds;
    RangeWatch<Number> watch;
    const auto advance = [=, &watch](Row<Number, States>& row, const Cell& above, int /*i*/,
                                     auto /*j*/, const Steps<Number, States>& steps, auto is_inside)
                             SOFTSW_LAMBDA {
                               Cell node = row.advance(steps, above, start, ending, is_inside);
                               watch.see(node.state, is_inside);
                               return node;
                             };
    for (int from = first; from < end; from += executor_.rows_at_once()) {
      const int to = smaller(from + executor_.rows_at_once(), end);
      executor_.template sweep<Pass::forward>(loader, from, to, edges.rows, right,
                                              NodeRows<Cell>{table, first, stride}, advance);
      if constexpr (Number::may_fail) {
        const auto has_failed = [&](int k) {
          const auto is_out_of_range = !is_held(right[from + k].sum);
          return bounds.has_row(from + k) & is_out_of_range;
        };
        if (executor_.any(to - from, has_failed)) return false;
      }
      if constexpr (is_block_float<Number>) {
        if (any_lane(bounds.has_row(0) & watch.has_left())) return false;
      }
    }
    return true;
  }

 private:
  using FullEdges = Edges<Node<Full, States>, Row<Full, States>>;
  static constexpr int block_width = sum_block_columns<typename Number::Real>;

  /// Over a whole tile, the weights of similar sequences would outgrow a float.
  static constexpr int rows_per_scale =
      is_block_float<Number> && sizeof(typename Number::Real) == 4 ? 64 : max_tile_side;

  SOFTSW_INLINE void rescale(int first) {
    if constexpr (is_block_float<Number>) choose_scale(first);
    const auto remove = [&](const Full& weight) { return scale.remove(weight); };
    edges.fill_from(executor_, full_, remove, first, rows_per_scale);
  }

  SOFTSW_INLINE void enter() const {
    const TileEdges stored = data_.forward.edges;
    const bool has_origin = data_.pairs.rules.border > 0;
    const auto nothing = Node<Full, States>::all(Full::zero());
    executor_.each(executor_.width(), [&](int j) { full_.columns[j] = nothing; });
    executor_.each(executor_.height(), [&](int i) {
      full_.rows[i] = {nothing, Full::zero(), Full::zero()};
    });
    for (int lane = 0; lane < executor_.count(); ++lane) {
      const Tile tile = executor_.tile(lane);
      if (tile.has_above) {
        executor_.each(tile.columns, [&](int j) {
          load_lane(full_.columns[j], lane, stored.above<Node<Stored, States>>(tile, j));
        });
      }
      if (tile.has_left) {
        const bool starts_sum = has_origin || tile.first_column % block_width == 0;
        executor_.each(tile.rows, [&](int i) {
          auto row = stored.left_of<Row<Stored, States>>(tile, i);
          if (starts_sum) row.sum = Stored::zero();
          load_lane(full_.rows[i], lane, row);
        });
      } else if (tile.down == 0 && has_origin) {
        executor_.each(1, [&](int i) { full_.rows[i].diagonal.set(lane, Full::Single::one()); });
      }
    }
  }

  SOFTSW_INLINE void choose_scale(int first) {
    scale = {};
    const auto& bounds = loader.weights.bounds;
    const Full start = data_.pairs.rules.border > 0 ? Full::zero() : Full::one();
    for (int j = 0; j < executor_.width(); ++j) {
      for (const Full& state : full_.columns[j].state)
        scale.admit(state, start, bounds.has_column(j));
    }
    for (int i = first; i < smaller(first + rows_per_scale, executor_.height()); ++i) {
      const Row<Full, States>& row = full_.rows[i];
      for (const Full& state : row.left.state) scale.admit(state, start, bounds.has_row(i));
      scale.admit(row.diagonal, start, bounds.has_row(i));
      scale.admit(row.sum, Full::zero(), bounds.has_row(i));
    }
  }

  /// A tile that is smaller than the others ends its pair, so the edges that padding has overrun
  /// are those that nothing reads.
  SOFTSW_INLINE void leave() const {
    const TileEdges stored = data_.forward.edges;
    for (int lane = 0; lane < executor_.count(); ++lane) {
      const Tile tile = executor_.tile(lane);
      if constexpr (is_max_plus<Number>) {
        if (data_.forward.changes.given()) note_changes(lane);
      }
      if (tile.has_below) {
        executor_.each(tile.columns, [&](int j) {
          store_lane(stored.below<Node<Stored, States>>(tile, j), full_.columns[j], lane);
        });
      }
      if (data_.keeps_right_edge(tile)) {
        executor_.each(tile.rows, [&](int i) {
          store_lane(stored.right_of<Row<Stored, States>>(tile, i), full_.rows[i], lane);
        });
      }
    }
    collect<Pass::forward>(data_, executor_, [&](int i) { return full_.rows[i].sum; });
  }

  SOFTSW_OUTLINE void note_changes(int lane) const {
    const Tile tile = executor_.tile(lane);
    const auto any_differs = [lane](int count, const auto* computed, auto stored_at) {
      for (int k = 0; k < count; ++k) {
        const auto stored = stored_at(k);
        if (TileChanges::differ(single_of<std::decay_t<decltype(stored)>>(computed[k], lane),
                                stored))
          return true;
      }
      return false;
    };
    const TileEdges stored = data_.forward.edges;
    data_.forward.changes.note(
        tile,
        any_differs(tile.has_below ? tile.columns : 0, full_.columns,
                    [&](int j) { return stored.below<Node<Stored, States>>(tile, j); }),
        any_differs(tile.has_right ? tile.rows : 0, full_.rows,
                    [&](int i) { return stored.right_of<Row<Stored, States>>(tile, i); }));
  }

  const ForwardData& data_;
  const Executor& executor_;
  FullEdges full_;
};

}  // namespace softsw::detail
