#pragma once

// From the probability of each step into a node to what it adds to the derivatives.

#include <softsw/detail/node.hpp>
#include "tile/data.hpp"

namespace softsw::detail {

template <class T>
struct GapUses {
  T after_match;
  T after_turn;
  T after_like;

  template <class Visit, class... Self>
  SOFTSW_INLINE static void members(Visit visit, Self&... self) {
    visit(self.after_match...);
    visit(self.after_turn...);
    visit(self.after_like...);
  }

  SOFTSW_INLINE friend GapUses operator+(const GapUses& a, const GapUses& b) {
    return {a.after_match + b.after_match, a.after_turn + b.after_turn,
            a.after_like + b.after_like};
  }
};

template <class Number, int States>
class StepUses {
  using Real = typename Number::Real;
  using Values = typename Number::Values;
  using Mantissa = typename Number::Mantissa;

 public:
  /// Where `gaps_may_vary` is known to be false, the code for that case drops out.
  SOFTSW_INLINE StepUses(const BackwardData& data, std::int64_t pair, bool gaps_may_vary = true)
      : rules_(data.pairs.rules),
        per_temperature_(splat<Values>(1 / data.how.temperature.read<Real>(pair))),
        frees_(gaps_may_vary && rules_.has_free_ends),
        opens_by_cell_(gaps_may_vary && data.gradients.open.is_per_cell()),
        extensions_by_cell_(gaps_may_vary && data.gradients.extend.is_per_cell()),
        by_column_(gaps_may_vary && data.gradients.counts_columns) {}

  /// What a probability adds to the derivatives. Within rounding of 0 or 1 it is taken for exact:
  /// the noise would be multiplied by score / T, and differ between number types.
  [[nodiscard]] SOFTSW_INLINE Values reported(const Mantissa& probability) const {
    const Values value = value_of(probability);
    if constexpr (is_fast_narrow<Number>) {
      return loosely_smaller(value, splat<Values>(Real{1}));
    } else if constexpr (is_fast<Number> && Number::is_dual) {
      return probability.slope * per_temperature_;
    } else if constexpr (is_fast<Number>) {
      return value;
    } else {
      const auto is_nil = value < 0x1p-150;
      const auto is_sure = value > 1 - 0x1p-45;
      if constexpr (Number::is_dual) {
        return select(is_nil | is_sure, Values{}, probability.slope * per_temperature_);
      } else {
        return select(is_nil, Values{}, select(is_sure, splat<Values>(1.0), value));
      }
    }
  }

  /// The probabilities of the gap steps into node (i, j) that earn a score, by the step before.
  template <class Bounds, class Index>
  [[nodiscard]] SOFTSW_INLINE GapUses<Mantissa> of_gaps(const Steps<Number, States>& uses,
                                                        const Bounds& bounds, Index i,
                                                        Index j) const {
    if (!frees_) return of_gaps(uses);
    const auto of_step = [](const Node<Number, States>& from, [[maybe_unused]] Step step,
                            auto is_free, [[maybe_unused]] auto follows_free) SOFTSW_LAMBDA {
      GapUses<Mantissa> own{from.after(match).unscaled(), Mantissa{}, Mantissa{}};
      if constexpr (States == 3) {
        Mantissa turn = from.after(step == down ? across : down).unscaled();
        own = {own.after_match + either(follows_free, turn, Mantissa{}),
               either(follows_free, Mantissa{}, turn), from.after(step).unscaled()};
      }
      return either(is_free, GapUses<Mantissa>{}, own);
    };
    return of_step(uses.down, down, bounds.is_free_column(j), bounds.leaves_free_row(i)) +
           of_step(uses.across, across, bounds.is_free_row(i), bounds.leaves_free_column(j));
  }

  /// For a node on no free edge.
  SOFTSW_INLINE static GapUses<Mantissa> of_gaps(const Steps<Number, States>& uses) {
    const auto both = [&](Step downward, Step sideways) SOFTSW_LAMBDA {
      return uses.down.after(downward).unscaled() + uses.across.after(sideways).unscaled();
    };
    if constexpr (States == 1) return {both(match, match), Mantissa{}, Mantissa{}};
    return {both(match, match), both(across, down), both(down, across)};
  }

  /// The probabilities that such a step opens a gap, and that it extends one.
  [[nodiscard]] SOFTSW_INLINE StepScores<Mantissa> by_score(const GapUses<Mantissa>& uses) const {
    Mantissa opens = uses.after_match;
    Mantissa extensions = uses.after_like;
    if constexpr (States == 3) {
      // If a turn down is forbidden, so is one across.
      const bool turn_opens = rules_.pays[Transition::di] != Pays::extend;
      if (turn_opens) opens = opens + uses.after_turn;
      if (!turn_opens) extensions = extensions + uses.after_turn;
      if (!rules_.is_affine) {
        opens = opens + extensions;
        extensions = Mantissa{};
      }
    }
    return {Mantissa{}, opens, extensions};
  }

  /// Adds the steps into node (i, j) to the sums of its row and its column. Gap steps within the
  /// matrix go straight to a gradient that has a value for each cell, by `put(opens, extensions)`.
  template <class Bounds, class Index, class Put>
  SOFTSW_INLINE void count(StepScores<Values> uses, const StepScores<Values>& scores,
                           const Bounds& bounds, Index i, Index j, StepCounts<Values, States>& row,
                           StepCounts<Values, States>& column, Put put) const {
    const auto earned = [](Values use, Values score)
                            SOFTSW_LAMBDA { return select(use == 0, use, use * score); };
    Values sum = earned(uses.open, scores.open);
    if constexpr (States == 3) sum += earned(uses.extend, scores.extend);
    if (rules_.border > 0 || opens_by_cell_ || extensions_by_cell_) {
      put(uses.open, uses.extend);
      const auto is_border = bounds.is_border(i, j);
      uses.match = select(is_border, Values{}, uses.match);
      if (opens_by_cell_) uses.open = select(is_border, uses.open, Values{});
      if (extensions_by_cell_) uses.extend = select(is_border, uses.extend, Values{});
    }
    const auto add_to = [&](StepCounts<Values, States>& line) SOFTSW_LAMBDA {
      line.kinds.of[opening] += uses.open;
      if constexpr (States == 3) line.kinds.of[extension] += uses.extend;
    };
    add_to(row);
    if (by_column_) add_to(column);
    row.earned += sum + earned(uses.match, scores.match);
  }

 private:
  Rules rules_;
  Values per_temperature_;
  bool frees_;
  bool opens_by_cell_;
  bool extensions_by_cell_;
  bool by_column_;
};

}  // namespace softsw::detail
