#pragma once

#include "model/recurrence.hpp"

namespace softsw::detail {

/// The derivative of Row::advance, which walks a row from right to left.
///
/// B[i][j] is the derivative of log(total weight) by Z[i][j]: the weight of all ways to go on from
/// there, over the total. A step's probability is the Z before it, times its weight, times the B
/// after it.
template <class Number, int States>
struct AdjointRow {
  using Cell = Node<Number, States>;

  /// What the node to the right adds to this node's B, and to that of the node above.
  Cell from_right;
  Number from_diagonal;

  template <class Visit, class... Self>
  SOFTSW_INLINE static void members(Visit visit, Self&... self) {
    visit(self.from_right...);
    visit(self.from_diagonal...);
  }

  struct BackStep {
    /// What this row adds to the B of the node above.
    Cell column;
    /// The probability of each step into the node.
    Steps<Number, States> uses;
  };

  /// Moves to the node that `forward` is about to compute. `column` is what the row below adds to
  /// its B. `end` is 1 / total if an alignment may end in any node, and else 0.
  template <class Condition>
  SOFTSW_INLINE BackStep step_back(const Row<Number, States>& forward,
                                   const Steps<Number, States>& steps, const Cell& above,
                                   const Number& start, Ending ending, const Number& end,
                                   Condition is_inside, Cell column) {
    const bool ends_in_match = ending == Ending::match || ending == Ending::later_match;
    Cell onward;
    for (int s = 0; s < States; ++s) {
      const Number& below = column.state[s];
      const Number& right = from_right.state[s];
      onward.state[s] = (ends_in_match ? below + right : sum_of(below, end, right)).trimmed();
    }
    const Number extended =
        steps.match * (ends_in_match ? onward.after(match) + end : onward.after(match));
    const Number started =
        ending == Ending::later_match ? steps.match * onward.after(match) : extended;
    const Cell upward = steps.down * Cell::all(onward.after(down));
    const Cell leftward = steps.across * Cell::all(onward.after(across));

    for (int s = 0; s < States; ++s) {
      column.state[s] = multiply_add(steps.down.state[s], onward.after(down), from_diagonal)
                            .where(is_inside, column.state[s]);
      from_right.state[s] = leftward.state[s].where(is_inside, Number::zero());
    }
    from_diagonal = extended.where(is_inside, Number::zero());
    return {column,
            {multiply_add(forward.diagonal, extended, start * started), above * upward,
             forward.left * leftward}};
  }
};

template <class A, class B, int States, class Visit>
SOFTSW_INLINE void zip(AdjointRow<A, States>& a, const AdjointRow<B, States>& b, Visit visit) {
  zip(a.from_right, b.from_right, visit);
  visit(a.from_diagonal, b.from_diagonal);
}

}  // namespace softsw::detail
