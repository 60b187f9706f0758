#pragma once

// StepUses, for a model with transitions.

#include "tile/step_uses.hpp"

namespace softsw::detail {

template <class Number>
class TransitionUses : public StepUses<Number, 1> {
  using Values = typename Number::Values;
  using Mantissa = typename Number::Mantissa;
  using Counts = StepCounts<Values, general_states>;

 public:
  SOFTSW_INLINE TransitionUses(const BackwardData& data, std::int64_t pair,
                               bool /*may_vary*/ = true)
      : StepUses<Number, 1>(data, pair),
        frees_(data.pairs.rules.has_free_ends),
        by_column_(data.gradients.counts_columns) {
    SOFTSW_UNROLL
    for (int t = 0; t < Transition::count; ++t)
      by_cell_ |= unsigned(data.gradients.transitions.of[t].is_per_cell()) << t;
  }

  /// Adds the steps of node (i, j) to the sums of its row and its column. Those for a gradient that
  /// has a value for each cell go to `put(transition, use)`, and to the sums only from the border.
  template <class Condition, class Bounds, class Index, class Put>
  SOFTSW_INLINE void count(const Steps<Number, general_states>& uses, Condition is_inside,
                           const Each<Values>& scores, Values match_score, const Bounds& bounds,
                           Index i, Index j, Counts& row, Counts& column, Put put) const {
    const auto earned = [](Values use, Values score)
                            SOFTSW_LAMBDA { return select(use == 0, use, use * score); };
    const auto report = [&](const Mantissa& use) SOFTSW_LAMBDA {
      return select(is_inside, this->reported(use), Values{});
    };
    const auto is_border = bounds.is_border(i, j);
    const Each<Mantissa> paid = by_transition(uses, bounds, i, j);
    Values sum = earned(select(is_border, Values{}, report(uses.match.unscaled())), match_score);
    SOFTSW_UNROLL
    for (int t = 0; t < Transition::count; ++t) {
      Values use = report(paid.of[t]);
      sum += earned(use, scores.of[t]);
      if ((by_cell_ >> t & 1) != 0) {
        put(t, use);
        use = leads_onward(t) ? Values{} : select(is_border, use, Values{});
      }
      row.kinds.of[t] += use;
      if (by_column_) column.kinds.of[t] += use;
    }
    row.earned += sum;
  }

 private:
  /// A free step pays nothing, and the step after it pays as after a match.
  template <class Bounds, class Index>
  [[nodiscard]] SOFTSW_INLINE Each<Mantissa> by_transition(
      const Steps<Number, general_states>& uses, const Bounds& bounds, Index i, Index j) const {
    Each<Mantissa> paid;
    SOFTSW_UNROLL
    for (int s = 0; s < 3; ++s) {
      paid.of[transition(Step(s), match)] = uses.onward.state[s].unscaled();
      paid.of[transition(Step(s), down)] = uses.down.state[s].unscaled();
      paid.of[transition(Step(s), across)] = uses.across.state[s].unscaled();
    }
    paid.of[Transition::start] = uses.start.unscaled();
    paid.of[Transition::end] = uses.end.unscaled();
    if (!frees_) return paid;
    bounds.each_after_free_step(i, j, [&](Step from, Step to, auto follows) SOFTSW_LAMBDA {
      Mantissa& own = paid.of[transition(from, to)];
      Mantissa& after_match = paid.of[transition(match, to)];
      after_match = after_match + either(follows, own, Mantissa{});
      own = either(follows, Mantissa{}, own);
    });
    bounds.each_free_step(i, j, [&](int t, auto is_free) SOFTSW_LAMBDA {
      paid.of[t] = either(is_free, Mantissa{}, paid.of[t]);
    });
    return paid;
  }

  bool frees_;
  bool by_column_;
  unsigned by_cell_ = 0;
};

template <class Number, int States>
using UsesOf =
    std::conditional_t<States == general_states, TransitionUses<Number>, StepUses<Number, States>>;

}  // namespace softsw::detail
