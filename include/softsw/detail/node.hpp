#pragma once

#include <softsw/detail/inlining.hpp>

namespace softsw::detail {

/// The steps of an alignment, in the order in which they win ties.
enum Step : int { match, down, across };

/// Which of the alignments that reach a node may end there.
enum class Ending {
  any,
  match,
  /// With a match that is not the first.
  later_match,
  /// All of them, at the last node alone.
  corner,
};

/// With transitions, a match too depends on the step before. A node then holds a fourth number
/// beside its three states: what they give to the match that follows.
inline constexpr int general_states = 4;

/// The weights of a step across that may not follow one down. Its type spares a product with 0.
template <class Number>
struct NoTurn {
  Number open;
  Number extend;
};

/// A weight for each kind of last step. With one state, the kinds are not told apart.
template <class Number, int States>
struct Node {
  static_assert(States == 1 || States == 3 || States == general_states);

  Number state[States];

  template <class Visit, class... Self>
  SOFTSW_INLINE static void members(Visit visit, Self&... self) {
    visit(self.state[match]...);
    if constexpr (States > 1) {
      visit(self.state[down]...);
      visit(self.state[across]...);
    }
    if constexpr (States == general_states) visit(self.state[3]...);
  }

  SOFTSW_INLINE static Node all(const Number& weight) {
    Node node;
    for (Number& each : node.state) each = weight;
    return node;
  }

  SOFTSW_INLINE static Node of_onward(const Number& weight) {
    Node node = all(Number::zero());
    node.state[States == general_states ? 3 : 0] = weight;
    return node;
  }

  /// The same for each last step, and nothing for a match to follow.
  SOFTSW_INLINE static Node of_states(const Number& weight) {
    Node node = all(weight);
    if constexpr (States == general_states) node.state[3] = Number::zero();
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

  /// What it gives to a match on its diagonal.
  [[nodiscard]] SOFTSW_INLINE Number onward() const {
    if constexpr (States == general_states) {
      return state[3];
    } else {
      return total();
    }
  }

  /// The total of `weights * *this`.
  template <int Count>
  [[nodiscard]] SOFTSW_INLINE Number weighed(const Node<Number, Count>& weights) const {
    Number sum = weights.state[0] * state[0];
    for (int s = 1; s < Count; ++s) sum = multiply_add(weights.state[s], state[s], sum);
    return sum;
  }

  [[nodiscard]] SOFTSW_INLINE Number weighed(const NoTurn<Number>& weights) const {
    return multiply_add(weights.extend, after(across), weights.open * after(match));
  }

  /// State by state, for those of the other.
  template <int Count>
  SOFTSW_INLINE Node<Number, Count> operator*(const Node<Number, Count>& other) const {
    Node<Number, Count> product;
    for (int s = 0; s < Count; ++s) product.state[s] = state[s] * other.state[s];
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

/// With transitions, also for the match out of the node, and for a path that starts or ends in it.
template <class Number>
struct Steps<Number, general_states> {
  Number match;
  Node<Number, 3> down;
  Node<Number, 3> across;
  Node<Number, 3> onward;
  Number start;
  Number end;
};

/// In time warping, a step of any kind earns the cell that it arrives in.
template <class Number>
struct WarpingSteps {
  Number match;
  /// 1 if a step across is allowed, and else 0.
  Number across;
};

}  // namespace softsw::detail
