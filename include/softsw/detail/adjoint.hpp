#pragma once

#include <softsw/detail/recurrence.hpp>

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
  /// its B. `end` is 1 / total if an alignment may end in any node, and else 0. With transitions,
  /// every lane must be inside.
  template <class Condition>
  SOFTSW_INLINE BackStep step_back(const Row<Number, States>& forward,
                                   const Steps<Number, States>& steps, const Cell& above,
                                   const Number& start, Ending ending, const Number& end,
                                   Condition is_inside, Cell column) {
    constexpr int states = States == 1 ? 1 : 3;
    const bool ends_in_match = ending == Ending::match || ending == Ending::later_match;
    Number ends = ended(steps, end);
    Number matching = States == general_states ? column.onward().trimmed() : Number::zero();
    Node<Number, states> after;
    for (int s = 0; s < states; ++s) {
      const Number& below = column.state[s];
      const Number& right = from_right.state[s];
      Number all = ends_in_match ? below + right : sum_of(below, ends, right);
      if constexpr (States == general_states)
        all = multiply_add(steps.onward.state[s], matching, all);
      after.state[s] = all.trimmed();
    }
    const Number extended =
        steps.match * (ends_in_match ? after.after(match) + ends : after.after(match));
    Number started = starting(steps, start) *
                     (ending == Ending::later_match ? steps.match * after.after(match) : extended);
    auto upward = steps.down * decltype(after)::all(after.after(down));
    auto leftward = steps.across * decltype(after)::all(after.after(across));

    // In place: g++ would copy it through memory, and so compute what nobody reads.
    BackStep back;
    Steps<Number, States>& uses = back.uses;
    uses.match = multiply_add(forward.diagonal, extended, started);
    uses.down = above * upward;
    uses.across = forward.left * leftward;
    if constexpr (States == general_states) {
      auto node = forward.arrivals(steps, forward.diagonal, above, forward.left, start);
      uses.onward = node * (steps.onward * Node<Number, 3>::all(matching));
      uses.start = started;
      const Number last =
          ending == Ending::match ? node.after(match) : steps.match * forward.diagonal;
      uses.end = ends * (ends_in_match ? last : node.total());
      for (int s = 0; s < states; ++s) column.state[s] = upward.state[s];
      column.state[3] = from_diagonal;
    } else {
      for (int s = 0; s < states; ++s) {
        column.state[s] = multiply_add(steps.down.state[s], after.after(down), from_diagonal)
                              .where(is_inside, column.state[s]);
      }
    }
    for (int s = 0; s < states; ++s)
      from_right.state[s] = leftward.state[s].where(is_inside, Number::zero());
    from_diagonal = extended.where(is_inside, Number::zero());
    back.column = column;
    return back;
  }

  /// For time warping. `forward.diagonal` is its `before_match`, and what goes to the left is not
  /// normalised.
  SOFTSW_INLINE BackStep step_back(const Row<Number, States>& forward,
                                   const WarpingSteps<Number>& steps, const Cell& /*above*/,
                                   const Number& /*start*/, Ending /*corner*/,
                                   const Number& /*end*/, bool /*is_inside*/, const Cell& column) {
    const Number extended = steps.match * (column.total() + from_right.total());
    Cell upward{{(extended + from_diagonal).normalised()}};
    from_right = {{steps.across * extended}};
    from_diagonal = extended;
    Cell none = Cell::all(Number::zero());
    return {upward, {forward.diagonal * extended, none, none}};
  }
};

template <class A, class B, int States, class Visit>
SOFTSW_INLINE void zip(AdjointRow<A, States>& a, const AdjointRow<B, States>& b, Visit visit) {
  zip(a.from_right, b.from_right, visit);
  visit(a.from_diagonal, b.from_diagonal);
}

}  // namespace softsw::detail
