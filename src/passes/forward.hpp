#pragma once

// The forward pass over one tile, or over one in each SIMD lane.
//
// A pass is written once, for any Crew: the lanes of a vector, a team of threads, or one thread.
// A Crew has the tiles, and these:
//
//     each(count, work)    calls work(0) ... work(count - 1) in any order, and waits for them all
//     any(count, test)     whether any test(k) holds
//     feed(scratch)        what gives the steps of each node, and takes its derivatives
//     sweep(feed, ...)     visits the nodes of some rows, each after those that it depends on

#include "numbers/range_watch.hpp"
#include "passes/scratch.hpp"
#include "passes/totals.hpp"
#include "passes/weigher.hpp"
#include "recurrence/recurrence.hpp"

namespace softsw::detail {

/// Two sides of a tile. A sweep turns them into the other two.
template <class Column, class RowState>
struct Edges {
  Column* columns;
  RowState* rows;

  template <class Crew>
  SOFTSW_INLINE static Edges take(const Crew& crew, Scratch& scratch) {
    return {scratch.take<Column>(crew.width()), scratch.take<RowState>(crew.height())};
  }

  /// Room for the same edges in other numbers. If they are the same, so is the room.
  template <class Other, class Crew>
  SOFTSW_INLINE Other twin(const Crew& crew, Scratch& scratch) const {
    if constexpr (std::is_same_v<Other, Edges>) {
      return *this;
    } else {
      return Other::take(crew, scratch);
    }
  }

  /// The columns, and `count` rows from `first` if there are so many.
  template <class Crew, class Other, class Change>
  SOFTSW_INLINE void fill_from(const Crew& crew, const Other& other, Change change, int first = 0,
                               int count = max_tile_side) const {
    if constexpr (!std::is_same_v<Other, Edges>) {
      const auto assign = [&](auto& to, const auto& from) SOFTSW_LAMBDA { to = change(from); };
      crew.each(crew.width(), [&](int j) { zip(columns[j], other.columns[j], assign); });
      crew.each(smaller(count, crew.height() - first),
                [&](int k) { zip(rows[first + k], other.rows[first + k], assign); });
    }
  }
};

template <class Crew, class Number, int States>
class Forward {
 public:
  using Scale = SharedScale<Number>;
  using Full = typename Scale::Full;
  using Stored = typename Full::Stored;
  using Cell = Node<Number, States>;
  using Feed = typename Crew::template Feed<Number, States>;

  Feed feed;
  Scale scale;
  Edges<Cell, Row<Number, States>> edges;

  /// Reads the tiles' top and left edges.
  SOFTSW_INLINE Forward(const Batch& batch, const Crew& crew, Scratch& scratch)
      : feed(crew.template feed<Number, States>(scratch)),
        batch_(batch),
        crew_(crew),
        full_(FullEdges::take(crew, scratch)) {
    enter();
    edges = full_.template twin<decltype(edges)>(crew, scratch);
    rescale(0);
  }

  /// The whole pass. Returns false, having changed nothing, if it needs wider numbers.
  SOFTSW_INLINE bool run() {
    const auto restore = [&](const Number& weight) { return scale.restore(weight); };
    for (int first = 0; first < crew_.height(); first += rows_per_scale) {
      if (first > 0) rescale(first);
      const int end = smaller(first + rows_per_scale, crew_.height());
      if (!sweep(first, end, edges.columns, 0, edges.rows)) return false;
      full_.fill_from(crew_, edges, restore, first, rows_per_scale);
    }
    leave();
    return true;
  }

  /// Computes rows [first, end). `table` has the row above them, and gets each `stride` after the
  /// one before. Gives up, and returns false, soon after a weight leaves the range of Number.
  SOFTSW_INLINE bool sweep(int first, int end, Cell* table, int stride,
                           Row<Number, States>* right) {
    const Number start = batch_.rules.border > 0 ? Number::zero() : scale.start();
    const Ending ending = batch_.rules.ending;
    const auto& frame = feed.weigher.frame;
    RangeWatch<Number> watch;
    const auto advance = [=, &watch](Row<Number, States>& row, int i, auto j,
                                     const Steps<Number, States>& steps, auto is_inside)
                             SOFTSW_LAMBDA {
                               Cell* above = table + (i - first) * stride + j;
                               above[stride] = row.advance(steps, *above, start, ending, is_inside);
                               watch.see(row.left.state, is_inside);
                             };
    for (int from = first; from < end; from += crew_.rows_at_once()) {
      const int to = smaller(from + crew_.rows_at_once(), end);
      crew_.template sweep<Pass::forward>(feed, from, to, edges.rows, right, advance);
      if constexpr (Number::may_fail) {
        const auto has_failed = [&](int k) {
          const auto is_spoiled = !is_held(right[from + k].sum);
          return frame.has_row(from + k) & is_spoiled;
        };
        if (crew_.any(to - from, has_failed)) return false;
      }
      if constexpr (is_plain<Number>) {
        if (any_lane(frame.has_row(0) & watch.has_left())) return false;
      }
    }
    return true;
  }

 private:
  using FullEdges = Edges<Node<Full, States>, Row<Full, States>>;
  static constexpr int band_width = band_columns<typename Number::Real>;

  /// Over a whole tile, the weights of similar sequences would outgrow a float.
  static constexpr int rows_per_scale =
      is_plain<Number> && sizeof(typename Number::Real) == 4 ? 64 : max_tile_side;

  SOFTSW_INLINE void rescale(int first) {
    if constexpr (is_plain<Number>) choose_scale(first);
    const auto remove = [&](const Full& weight) { return scale.remove(weight); };
    edges.fill_from(crew_, full_, remove, first, rows_per_scale);
  }

  SOFTSW_INLINE void enter() const {
    const Frontier frontier = batch_.forward;
    const bool has_origin = batch_.rules.border > 0;
    const auto nothing = Node<Full, States>::all(Full::zero());
    crew_.each(crew_.width(), [&](int j) { full_.columns[j] = nothing; });
    crew_.each(crew_.height(), [&](int i) {
      full_.rows[i] = {nothing, Full::zero(), Full::zero()};
    });
    for (int lane = 0; lane < crew_.count(); ++lane) {
      const Tile tile = crew_.tile(lane);
      if (tile.down > 0) {
        crew_.each(tile.columns, [&](int j) {
          load_lane(full_.columns[j], lane, frontier.above<Node<Stored, States>>(tile, j));
        });
      }
      if (tile.across > 0) {
        const bool starts_sum = has_origin || tile.first_column % band_width == 0;
        crew_.each(tile.rows, [&](int i) {
          auto row = frontier.left_of<Row<Stored, States>>(tile, i);
          if (starts_sum) row.sum = Stored::zero();
          load_lane(full_.rows[i], lane, row);
        });
      } else if (tile.down == 0 && has_origin) {
        crew_.each(1, [&](int i) { full_.rows[i].diagonal.set(lane, Full::Single::one()); });
      }
    }
  }

  SOFTSW_INLINE void choose_scale(int first) {
    scale = {};
    const auto& frame = feed.weigher.frame;
    const Full start = batch_.rules.border > 0 ? Full::zero() : Full::one();
    for (int j = 0; j < crew_.width(); ++j) {
      for (const Full& state : full_.columns[j].state)
        scale.admit(state, start, frame.has_column(j));
    }
    for (int i = first; i < smaller(first + rows_per_scale, crew_.height()); ++i) {
      const Row<Full, States>& row = full_.rows[i];
      for (const Full& state : row.left.state) scale.admit(state, start, frame.has_row(i));
      scale.admit(row.diagonal, start, frame.has_row(i));
      scale.admit(row.sum, Full::zero(), frame.has_row(i));
    }
  }

  /// A tile that is smaller than the others ends its pair, so the edges that padding has overrun
  /// are those that nothing reads.
  SOFTSW_INLINE void leave() const {
    const Frontier frontier = batch_.forward;
    // A local path's end is found by the rows' sums.
    const bool keeps_sums = batch_.goal != Goal::score && batch_.walks();
    for (int lane = 0; lane < crew_.count(); ++lane) {
      const Tile tile = crew_.tile(lane);
      if (!tile.ends_rows) {
        crew_.each(tile.columns, [&](int j) {
          store_lane(frontier.below<Node<Stored, States>>(tile, j), full_.columns[j], lane);
        });
      }
      if (!tile.ends_columns || keeps_sums) {
        crew_.each(tile.rows, [&](int i) {
          store_lane(frontier.right_of<Row<Stored, States>>(tile, i), full_.rows[i], lane);
        });
      }
    }
    collect(batch_, crew_, [&](int i) { return full_.rows[i].sum; });
  }

  const Batch& batch_;
  const Crew& crew_;
  FullEdges full_;
};

}  // namespace softsw::detail
