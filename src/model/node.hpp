#pragma once

#include "base/lanes.hpp"

namespace softsw::detail {

/// The steps of an alignment, in the order in which they win ties.
enum Step : int { match, down, across };

/// The weights of a step across that may not follow one down. Its type spares a product with 0.
template <class Number>
struct NoTurn {
  Number open;
  Number extend;
};

/// A weight for each kind of last step. With one state, the kinds are not told apart.
template <class Number, int States>
struct Node {
  static_assert(States == 1 || States == 3);

  Number state[States];

  template <class Visit, class... Self>
  SOFTSW_INLINE static void members(Visit visit, Self&... self) {
    visit(self.state[match]...);
    if constexpr (States == 3) {
      visit(self.state[down]...);
      visit(self.state[across]...);
    }
  }

  SOFTSW_INLINE static Node all(const Number& weight) {
    Node node;
    for (Number& each : node.state) each = weight;
    return node;
  }

  SOFTSW_INLINE static Node of_total(const Number& weight) {
    Node node = all(Number::zero());
    node.state[match] = weight;
    return node;
  }

  [[nodiscard]] SOFTSW_INLINE const Number& after(Step step) const {
    return state[States == 1 ? 0 : step];
  }

  [[nodiscard]] SOFTSW_INLINE Number total() const {
    if constexpr (States == 1) {
      return state[0];
    } else {
      return sum_of(state[match], state[down], state[across]);
    }
  }

  /// The total of `weights * *this`.
  [[nodiscard]] SOFTSW_INLINE Number weighed(const Node& weights) const {
    Number sum = weights.state[0] * state[0];
    for (int s = 1; s < States; ++s) sum = multiply_add(weights.state[s], state[s], sum);
    return sum;
  }

  [[nodiscard]] SOFTSW_INLINE Number weighed(const NoTurn<Number>& weights) const {
    return multiply_add(weights.extend, after(across), weights.open * after(match));
  }

  /// State by state.
  SOFTSW_INLINE friend Node operator*(const Node& a, const Node& b) {
    Node product;
    for (int s = 0; s < States; ++s) product.state[s] = a.state[s] * b.state[s];
    return product;
  }
};

/// Calls `visit` on each number of one node, with the like number of another.
template <class A, class B, int States, class Visit>
SOFTSW_INLINE void zip(Node<A, States>& a, const Node<B, States>& b, Visit visit) {
  for (int s = 0; s < States; ++s) visit(a.state[s], b.state[s]);
}

/// Something for each step into a node. A gap step has one for each state that it may leave.
template <class Number, int States, class Across = Node<Number, States>>
struct Steps {
  Number match;
  Node<Number, States> down;
  Across across;
};

}  // namespace softsw::detail
