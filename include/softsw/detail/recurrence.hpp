#pragma once

#include <softsw/detail/node.hpp>

// Here and in the sweeps' inner loops, few local structs are const: g++ 12 keeps such a one in
// memory, which can cost a third of the speed.

namespace softsw::detail {

/// The weight 1. Its type fuses a sum with the product that follows, which changes the rounding.
struct One {};

template <class Number>
SOFTSW_INLINE Number matched(const Number& match, const Number& start, const Number& diagonal) {
  return match * (start + diagonal);
}

template <class Number>
SOFTSW_INLINE Number matched(const Number& match, One /*start*/, const Number& diagonal) {
  return multiply_add(match, diagonal, match);
}

// A weight of starting or ending in a node, with the transition for that if the model has one.

template <class Number, int States, class Across, class Weight>
SOFTSW_INLINE Weight starting(const Steps<Number, States, Across>& steps, const Weight& weight) {
  if constexpr (States == general_states) return steps.start * weight;
  return weight;
}

template <class Number, int States, class Across>
SOFTSW_INLINE Number ended(const Steps<Number, States, Across>& steps, const Number& weight) {
  if constexpr (States == general_states) return steps.end * weight;
  return weight;
}

/// The recurrence of smooth Smith-Waterman. Every model, schedule and back end runs this one.
///
/// Z[i][j] holds the total weight exp(score / T) of the alignments that reach node (i, j), by their
/// last step. A match starts an alignment or extends one, and each step weighs the states apart:
///
///     Z[i][j].match  = match * (start + total of (onward * Z[i-1][j-1]))
///     Z[i][j].down   = total of (down * Z[i-1][j])
///     Z[i][j].across = total of (across * Z[i][j-1])
///
/// `onward` is 1 unless the model has transitions. `start` is 1 in the local mode, and else 0. The
/// score is T * log(sum of the alignments that end). A Row walks along i from left to right, and
/// holds what the next node needs from those before.
template <class Number, int States>
struct Row {
  using Cell = Node<Number, States>;

  Cell left;
  Number diagonal;
  Number sum;

  template <class Visit, class... Self>
  SOFTSW_INLINE static void members(Visit visit, Self&... self) {
    visit(self.left...);
    visit(self.diagonal...);
    visit(self.sum...);
  }

  /// A neighbour is a Node, or anything else that knows its `total` and what it gives when
  /// `weighed`.
  template <class Across, class Above, class Left, class Start>
  SOFTSW_INLINE static Node<Number, 3> arrivals(const Steps<Number, States, Across>& steps,
                                                const Number& diagonal, const Above& above,
                                                const Left& left, const Start& start) {
    // In this order, a node can take the registers of the one above it.
    Number from_above = above.weighed(steps.down);
    return {{matched(steps.match, starting(steps, start), diagonal), from_above,
             left.weighed(steps.across)}};
  }

  /// Gives the node that follows three neighbours, and adds the alignments that end there to `sum`.
  /// `is_inside` is false in lanes that are in padding.
  template <class Across, class Above, class Left, class Start, class Condition>
  SOFTSW_INLINE static Cell next(const Steps<Number, States, Across>& steps, const Number& diagonal,
                                 const Above& above, const Left& left, const Start& start,
                                 Ending ending, Condition is_inside, Number& sum) {
    Node<Number, 3> arrived = arrivals(steps, diagonal, above, left, start);
    Cell node;
    if constexpr (States == 1) {
      // Their total, with the products fused.
      Number from_above = multiply_add(steps.down.total(), above.total(), arrived.after(match));
      node = {{multiply_add(steps.across.total(), left.total(), from_above).normalised()}};
    } else {
      for (int s = 0; s < 3; ++s) node.state[s] = arrived.state[s].normalised();
      if constexpr (States == general_states)
        node.state[3] = node.weighed(steps.onward).normalised();
    }
    // A sweep finds NaN and overflow by the row's sum. So that sees every state.
    const Number all = node.total();
    if (ending == Ending::any) {
      sum = sum + ended(steps, all).where(is_inside, Number::zero());
    } else if (ending == Ending::corner) {
      sum = all.propagate_nan(sum).where(is_inside, sum);
    } else {
      const Number last = ending == Ending::match ? arrived.after(match) : steps.match * diagonal;
      sum =
          sum + ended(steps, last).normalised().propagate_nan(all).where(is_inside, Number::zero());
    }
    return node;
  }

  /// Moves to the next node, and returns it.
  template <class Condition>
  SOFTSW_INLINE Cell advance(const Steps<Number, States>& steps, const Cell& above,
                             const Number& start, Ending ending, Condition is_inside) {
    Number next_diagonal = above.onward();
    left = next(steps, diagonal, above, left, start, ending, is_inside, sum);
    diagonal = next_diagonal;
    return left;
  }

  /// What the next node's match extends.
  [[nodiscard]] SOFTSW_INLINE Number before_match(const Steps<Number, States>& /*steps*/,
                                                  const Cell& /*above*/) const {
    return diagonal;
  }

  // In time warping the three steps have a common factor, so a node is a match from any neighbour.

  [[nodiscard]] SOFTSW_INLINE Number before_match(const WarpingSteps<Number>& steps,
                                                  const Cell& above) const {
    return sum_of(diagonal, above.total(), steps.across * left.total());
  }

  /// `left` is not normalised, so that the next node need not wait for that. It lasts a few dozen.
  template <class Condition>
  SOFTSW_INLINE Cell advance(const WarpingSteps<Number>& steps, const Cell& above,
                             const Number& /*start*/, Ending /*corner*/, Condition is_inside) {
    left = {{steps.match * before_match(steps, above)}};
    diagonal = above.onward();
    Number node = left.total().normalised();
    sum = node.where(is_inside, sum);
    return {{node}};
  }
};

template <class A, class B, int States, class Visit>
SOFTSW_INLINE void zip(Row<A, States>& a, const Row<B, States>& b, Visit visit) {
  zip(a.left, b.left, visit);
  visit(a.diagonal, b.diagonal);
  visit(a.sum, b.sum);
}

}  // namespace softsw::detail
