#pragma once

#include "tile/forward.hpp"

namespace softsw::detail {

/// Rows [first, end) of a tile, with all their nodes.
template <class Number, int States>
struct Strip {
  int first;
  int end;
  int pitch;
  /// Starts with the row above the strip. Each row has its column -1 too.
  const Node<Number, States>* table;
  const Row<Number, States>* left_edge;
  const Row<Number, States>* right_edge;

  template <class Index>
  [[nodiscard]] SOFTSW_INLINE const Node<Number, States>& above(int i, Index j) const {
    return (table + (i - first) * pitch)[j];
  }

  /// The Row that computed node (i, j). Its sum is that at the tile's left edge.
  template <class Index>
  [[nodiscard]] SOFTSW_INLINE Row<Number, States> row_before(int i, Index j) const {
    return {above(i + 1, j - 1), above(i, j - 1).onward(), left_edge[i].sum};
  }
};

/// Computes a tile again from its checkpoints, and gives it to `consume` in strips from the bottom
/// up. The strips are as tall as the rest of the scratch allows. If the tile needs wider numbers,
/// it returns false before the first of them, or when `consume` does.
template <class Executor, class Number, int States, class Consume>
SOFTSW_INLINE bool replay(const Executor& executor, Forward<Executor, Number, States>& forward,
                          Scratch scratch, Consume consume) {
  using Cell = Node<Number, States>;
  const int height = executor.height();
  const int width = executor.width();
  const int pitch = width + 1;
  const Row<Number, States>* left_edge = forward.edges.rows;

  auto* spent = scratch.take<Row<Number, States>>(height);
  const std::int64_t room = (scratch.room_for<Number>() - Executor::overrun) / pitch;
  int strip = height;
  while (strip > 1 && ScratchNeed::held(height, strip, States) > room) --strip;
  const int last = (height - 1) / strip;
  Cell* table = scratch.take<Cell>((strip + 1 + last) * pitch) + 1;
  auto* matches = scratch.take<Number>(strip * pitch + Executor::overrun);
  const auto top_of = [&](int nth) {
    return nth == 0 ? forward.edges.columns : table + (strip + nth) * pitch;
  };

  // Down the tile to find each strip's top, and then up again. The lowest strip is swept only
  // once, so it is a whole one.
  for (int turn = 0; turn <= 2 * last; ++turn) {
    const int nth = turn <= last ? turn : 2 * last - turn;
    const int end = height - (last - nth) * strip;
    const int first = bigger(end - strip, 0);
    executor.each(width, [&](int j) { table[j] = top_of(nth)[j]; });
    executor.each(end - first + 1, [&](int k) {
      table[k * pitch - 1] =
          k > 0 ? left_edge[first + k - 1].left : Cell::of_onward(left_edge[first].diagonal);
    });
    forward.loader.keep_matches(matches, first, pitch);
    if (!forward.sweep(first, end, table, pitch, spent)) return false;
    if (turn < last) {
      executor.each(width, [&](int j) { top_of(nth + 1)[j] = table[(end - first) * pitch + j]; });
    } else if (!consume(Strip<Number, States>{first, end, pitch, table, left_edge, spent})) {
      return false;
    }
  }
  return true;
}

}  // namespace softsw::detail
