#pragma once

#include <softsw/detail/node.hpp>
#include "numbers/temperature.hpp"
#include "tile/bounds.hpp"
#include "tile/data.hpp"

namespace softsw::detail {

/// The weights of the two gap steps into a node.
template <class Number, int States>
struct GapSteps {
  Node<Number, States> down;
  Node<Number, States> across;

  template <class Visit, class... Self>
  SOFTSW_INLINE static void members(Visit visit, Self&... self) {
    visit(self.down...);
    visit(self.across...);
  }

  [[nodiscard]] SOFTSW_INLINE Steps<Number, States> with(const Number& match) const {
    return {match, down, across};
  }
};

/// Or those of all its transitions.
template <class Number>
struct GapSteps<Number, general_states> : Each<Number> {
  [[nodiscard]] SOFTSW_INLINE Steps<Number, general_states> with(const Number& matched) const {
    return {matched,
            into(down),
            into(across),
            into(match),
            this->of[Transition::start],
            this->of[Transition::end]};
  }

  /// Part by part, so that the copy can stay in registers.
  [[nodiscard]] SOFTSW_INLINE GapSteps with_ends(const Number& start, const Number& end) const {
    const Number* own = this->of;
    return {{{own[0], own[1], own[2], own[3], own[4], own[5], own[6], own[7], own[8], start, end}}};
  }

  [[nodiscard]] SOFTSW_INLINE Node<Number, 3> into(Step step) const {
    const Number* own = this->of + transition(match, step);
    return {{own[match], own[down], own[across]}};
  }
};

template <class Number>
struct GapWeights {
  Number open;
  Number extend;

  /// Of a step down or across, from each state.
  template <int States>
  [[nodiscard]] SOFTSW_INLINE Node<Number, States> steps(Step step, const Rules& rules) const {
    if constexpr (States == 1) {
      return {{open}};
    } else {
      const Pays pays = rules.pays[step == down ? Transition::di : Transition::id];
      Number turn = pays == Pays::open ? open : extend;
      if (pays == Pays::forbidden) turn = Number::zero();
      if (step == down) return {{open, extend, turn}};
      return {{open, turn, extend}};
    }
  }
};

/// Turns scores into the weights of steps. Here the model's options become data.
template <class Number, int States>
class StepWeights {
  using Real = typename Number::Real;
  using Values = typename Number::Values;

 public:
  using Gap = GapWeights<Number>;

  const TileBounds<Real, Number::lanes> bounds;

  SOFTSW_INLINE StepWeights(const ForwardData& data, const Tile* tiles, int count, int stride = 1)
      : bounds(data.pairs, tiles, count, stride),
        rules_(data.pairs.rules),
        temperature_(data.how.temperature.read<Real>(tiles->pair), data.how.is_fast),
        span_cost_(Real(data.inputs.span_cost)),
        gaps_only_forbid_(data.how.goal == Goal::accurate_path) {
    if constexpr (Number::is_dual) {
      relative_temperature_direction_ = data.inputs.temperature_direction.read<Real>(tiles->pair) /
                                        data.how.temperature.read<Real>(tiles->pair);
    }
  }

  /// Whether a gap score or its direction can differ within a pair.
  SOFTSW_INLINE static bool gaps_vary(const ForwardData& data) {
    return data.inputs.open.varies() || data.inputs.extend.varies() ||
           (Number::is_dual &&
            (data.inputs.direction.open.varies() || data.inputs.direction.extend.varies()));
  }

  /// No match leads to the border, but for one of weight 1 that puts every path at the origin.
  template <class Index>
  [[nodiscard]] SOFTSW_INLINE Number on_border(const Number& match, Index i, Index j) const {
    return Number::one()
        .where(bounds.is_origin(i, j), Number::zero())
        .where(bounds.is_border(i, j), match);
  }

  /// No step leads out of the band.
  template <class Index>
  [[nodiscard]] SOFTSW_INLINE Number in_band(const Number& step, Index i, Index j) const {
    return step.where(bounds.is_in_band(i, j), Number::zero());
  }

  /// A dual weight's slope is T times its derivative. V is homogeneous in the scores and T, so a
  /// rise of T acts as a fall of every score in proportion.
  template <int Ways, bool AreFit = false>
  SOFTSW_INLINE void weigh(const Values* scores, const Values* direction, Number* weights) const {
    Number own[Ways];  // No store can alias these.
    if constexpr (AreFit) {
      temperature_.template weigh_fit<Number, Ways>(scores, own);
    } else {
      temperature_.template weigh<Number, Ways>(scores, own);
    }
    SOFTSW_UNROLL
    for (int way = 0; way < Ways; ++way) {
      if constexpr (Number::is_dual) {
        auto& [value, slope] = own[way].mantissa;
        slope = value * (direction[way] - scores[way] * relative_temperature_direction_);
        if (!AreFit) slope = select(value > 0, slope, value);
      }
      assign(weights[way], own[way]);
    }
  }

  [[nodiscard]] SOFTSW_INLINE const Temperature<Real>& temperature() const { return temperature_; }

  [[nodiscard]] SOFTSW_INLINE Number weight(Values score, Values direction) const {
    Number result;
    weigh<1>(&score, &direction, &result);
    return result;
  }

  [[nodiscard]] SOFTSW_INLINE Gap gap(const StepScores<Values>& scores,
                                      const StepScores<Values>& direction) const {
    const Number open = gap_weight(scores.open, direction.open, span_cost_);
    if (States == 1 || !rules_.is_affine) return {open, open};
    return {open, gap_weight(scores.extend, direction.extend, span_cost_)};
  }

  /// For a node in the band, and on no free edge.
  [[nodiscard]] SOFTSW_INLINE GapSteps<Number, States> gap_steps(const Gap& gap) const {
    return {gap.template steps<States>(down, rules_), gap.template steps<States>(across, rules_)};
  }

  /// A free step may follow any other, and the step after it scores as after a match.
  template <class Index>
  [[nodiscard]] SOFTSW_INLINE GapSteps<Number, States> gap_steps(const Gap& gap, Index i,
                                                                 Index j) const {
    const auto steps_of = [&](Step step, auto is_free, [[maybe_unused]] auto follows_free)
                              SOFTSW_LAMBDA {
                                auto own = gap.template steps<States>(step, rules_);
                                if constexpr (States == 3) {
                                  Number& turn = own.state[step == down ? across : down];
                                  turn = gap.open.where(follows_free, turn);
                                }
                                SOFTSW_UNROLL
                                for (int s = 0; s < States; ++s) {
                                  own.state[s] = Number::one().where(is_free, own.state[s]);
                                  if (bounds.crosses_band_edge())
                                    own.state[s] = in_band(own.state[s], i, j);
                                }
                                return own;
                              };
    return {steps_of(down, bounds.is_free_column(j), bounds.leaves_free_row(i)),
            steps_of(across, bounds.is_free_row(i), bounds.leaves_free_column(j))};
  }

  [[nodiscard]] SOFTSW_INLINE Number transition_weight(int transition, Values score,
                                                       Values direction) const {
    return gap_weight(score, direction, leads_to_gap(transition) ? span_cost_ : 0);
  }

  /// `gap_steps`, for the weights of a node's transitions.
  template <class Index>
  SOFTSW_INLINE void free_and_bound(Each<Number>& steps, Index i, Index j) const {
    if (rules_.has_free_ends) {
      bounds.each_after_free_step(i, j, [&](Step from, Step to, auto follows) SOFTSW_LAMBDA {
        Number& own = steps.of[transition(from, to)];
        own = steps.of[transition(match, to)].where(follows, own);
      });
      bounds.each_free_step(i, j, [&](int t, auto is_free) SOFTSW_LAMBDA {
        steps.of[t] = Number::one().where(is_free, steps.of[t]);
      });
    }
    if (!bounds.crosses_band_edge()) return;
    SOFTSW_UNROLL
    for (Number& step : steps.of) step = in_band(step, i, j);
  }

 private:
  [[nodiscard]] SOFTSW_INLINE Number gap_weight(Values score, Values direction,
                                                [[maybe_unused]] Real span_cost) const {
    if constexpr (is_max_plus<Number>) {
      if (gaps_only_forbid_) {
        return Number::zero().where(temperature_.forbids(score),
                                    Number{splat<Values>(0 - span_cost)});
      }
    }
    return weight(score, direction);
  }

  Rules rules_;
  Temperature<Real> temperature_;
  Real relative_temperature_direction_ = 0;
  Real span_cost_;
  bool gaps_only_forbid_;
};

}  // namespace softsw::detail
