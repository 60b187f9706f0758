#pragma once

#include "passes/forward.hpp"

namespace softsw::detail {

/// Rows [first, end) of a tile, with all their nodes.
template <class Number, int States>
struct Strip {
  int first;
  int end;
  int width;
  /// Starts with the row above the strip.
  const Node<Number, States>* table;
  const Row<Number, States>* left_edge;

  [[nodiscard]] SOFTSW_INLINE const Node<Number, States>& above(int i, int j) const {
    return table[(i - first) * width + j];
  }

  /// The Row that computed node (i, j). Its sum is that at the tile's left edge.
  [[nodiscard]] SOFTSW_INLINE Row<Number, States> row_before(int i, int j) const {
    if (j == 0) return left_edge[i];
    return {above(i + 1, j - 1), above(i, j - 1).total(), left_edge[i].sum};
  }
};

/// Computes a tile again from its checkpoints, and gives it to `consume` in strips from the bottom
/// up. The strips are as tall as the rest of the scratch allows. If the tile needs wider numbers,
/// it returns false before the first of them.
template <class Crew, class Number, int States, class Consume>
SOFTSW_INLINE bool replay(const Crew& crew, Forward<Crew, Number, States>& forward, Scratch scratch,
                          Consume consume) {
  using Cell = Node<Number, States>;
  const int height = crew.height();
  const int width = crew.width();

  auto* spent = scratch.take<Row<Number, States>>(height);
  const std::int64_t room = (scratch.room_for<Number>() - Crew::lanes + 1) / width;
  int strip = height;
  while (strip > 1 && ScratchNeed::held(height, strip, States) > room) --strip;
  const int last = (height - 1) / strip;
  Cell* table = scratch.take<Cell>((strip + 1 + last) * width);
  auto* matches = scratch.take<Number>(strip * width + Crew::lanes - 1);
  const auto top_of = [&](int nth) {
    return nth == 0 ? forward.edges.columns : table + (strip + nth) * width;
  };

  // Down the tile to find each strip's top, and then up again.
  for (int turn = 0; turn <= 2 * last; ++turn) {
    const int nth = turn <= last ? turn : 2 * last - turn;
    const int first = nth * strip;
    const int end = smaller(first + strip, height);
    crew.each(width, [&](int j) { table[j] = top_of(nth)[j]; });
    forward.feed.keep_matches(matches, first);
    if (!forward.sweep(first, end, table, width, spent)) return false;
    if (turn < last) {
      crew.each(width, [&](int j) { top_of(nth + 1)[j] = table[strip * width + j]; });
    } else {
      consume(Strip<Number, States>{first, end, width, table, forward.edges.rows});
    }
  }
  return true;
}

}  // namespace softsw::detail
