#pragma once

#include "tile/transition_scores.hpp"

namespace softsw::detail {

/// What the transitions of a single path earn, and add to the derivatives. Each belongs to a node:
/// a gap step to the one that it arrives in, and a match to the one that it leaves.
struct PathSteps {
  const BackwardData& data;
  std::int64_t pair;

  /// Its score, or its direction.
  template <int States>
  [[nodiscard]] SOFTSW_INLINE double earned(int transition, const PairLengths& node,
                                            bool is_direction) const {
    const KernelInputs& in = data.inputs;
    const int border = data.pairs.rules.border;
    const auto read = [&](const ArrayRef& array) SOFTSW_LAMBDA {
      return cells().template read<double>(array, transition, node.rows - border,
                                           node.columns - border);
    };
    if constexpr (States == general_states) {
      return read((is_direction ? in.transition_directions : in.transitions).of[transition]);
    } else {
      if (extends(transition)) return read(is_direction ? in.direction.extend : in.extend);
      return read(is_direction ? in.direction.open : in.open);
    }
  }

  /// After the counts have been cleared, and before they are summed. Those get the pair's
  /// weight later.
  template <int States>
  SOFTSW_INLINE void count(int transition, const PairLengths& node, double times,
                           double weight) const {
    const Gradients& to = data.gradients;
    if (!to.counts_gaps()) return;
    const int kind = States == general_states ? transition
                     : extends(transition)    ? extension
                                              : opening;
    const ArrayRef gradient = States == general_states ? to.transitions.of[transition]
                              : kind == opening        ? to.open
                                                       : to.extend;
    const int border = data.pairs.rules.border;
    const bool is_on_border =
        smaller(node.rows, node.columns) < border && !leads_onward(transition);
    if (gradient.is_per_cell() && !is_on_border) {
      return cells().add(gradient, transition, node.rows - border, node.columns - border,
                         times * weight);
    }
    count_in(to.row_counts, pair, node.rows, kind) += times;
    count_in(to.column_counts, pair, node.columns, kind) += times;
  }

 private:
  [[nodiscard]] SOFTSW_INLINE TransitionCells cells() const {
    return {pair, data.pairs.lengths(pair)};
  }

  /// With constant indices, so that a GPU's arguments stay where they are.
  [[nodiscard]] SOFTSW_INLINE bool extends(int transition) const {
    bool found = false;
    SOFTSW_UNROLL
    for (int t = Transition::mi; t <= Transition::dd; ++t)
      found |= t == transition && data.pairs.rules.pays[t] == Pays::extend;
    return found;
  }
};

}  // namespace softsw::detail
