#pragma once

// A strip: a few neighbouring positions of one sequence, held in registers while the letters of
// another pass through. A lane of a CPU's vector and a thread of a GPU's warp run the same code.

#include <softsw/detail/recurrence.hpp>
#include "base/parts.hpp"
#include "sweep/strip/data.hpp"
#include "tile/step_weights.hpp"

namespace softsw::detail {

/// All that a node's neighbour in one direction needs of it. That is less than its three states.
template <class Number, int States>
struct Outflow {
  Number all;
  /// With the gap step to that neighbour.
  OnlyIf<States != 1, Number> gap;

  template <class Visit, class... Self>
  SOFTSW_INLINE static void members(Visit visit, Self&... self) {
    visit(self.all...);
    visit(self.gap...);
  }

  [[nodiscard]] SOFTSW_INLINE const Number& total() const { return all; }

  template <class Weights>
  [[nodiscard]] SOFTSW_INLINE Number weighed([[maybe_unused]] const Weights& weights) const {
    if constexpr (States != 1) {
      return gap;
    } else {
      return weights.total() * all;
    }
  }
};

/// A running float sum would drift, so each lane's is moved here now and then.
template <class Number>
struct Totals {
  double of_lane[Number::lanes];

  SOFTSW_INLINE void add(const Number& sum) {
    for (int lane = 0; lane < Number::lanes; ++lane) of_lane[lane] += lane_of(sum.mantissa, lane);
  }

  SOFTSW_INLINE void add(const Totals& other) {
    for (int lane = 0; lane < Number::lanes; ++lane) of_lane[lane] += other.of_lane[lane];
  }
};

template <class Number>
SOFTSW_INLINE GapWeights<Number> gap_weights_of(const StripData& data) {
  return {{splat<typename Number::Values>(data.weight_of(data.open.read<float>()))},
          {splat<typename Number::Values>(data.weight_of(data.extend.read<float>()))}};
}

/// The states and their rounding are those of the tiles.
template <class NumberType, int States, Ending End, class Across = Node<NumberType, States>>
struct PlainForm {
  using Number = NumberType;
  static constexpr int states = States;
  static constexpr Ending ending = End;
  static constexpr bool sums_by_row = true;
  /// No product is less than the start times two steps, and that is still a normal float.
  static constexpr int start_exponent = 2 * Unwatched::step + 2 - Format<float>::bias;

  Steps<Number, States, Across> steps;
  Number start{splat<typename Number::Values>(power_of_two<float>(start_exponent))};

  SOFTSW_INLINE explicit PlainForm(const StripData& data) {
    const auto gap = gap_weights_of<Number>(data);
    assign(steps.down, gap.template steps<States>(down, data.rules));
    if constexpr (std::is_same_v<Across, NoTurn<Number>>) {
      steps.across = {gap.open, gap.extend};
    } else {
      assign(steps.across, gap.template steps<States>(across, data.rules));
    }
  }

  SOFTSW_INLINE void pass_on(const Node<Number, States>& node, Outflow<Number, States>& below,
                             Outflow<Number, States>& right) const {
    below.all = right.all = node.total();
    if constexpr (States == 3) {
      below.gap = node.weighed(steps.down);
      right.gap = node.weighed(steps.across);
    }
  }
};

/// For the model of a search. The gap states are held divided by the weight of opening, and the
/// start weighs 1, so a node takes five fused products and one sum.
template <class NumberType>
struct FactoredForm {
  using Number = NumberType;
  static constexpr int states = 3;
  static constexpr Ending ending = Ending::match;
  static constexpr bool sums_by_row = false;
  static constexpr int start_exponent = 0;

  /// `pass_on` has weighed the gap steps before a node is reached.
  Steps<Number, 3> steps{};
  One start;
  GapWeights<Number> gap;

  SOFTSW_INLINE explicit FactoredForm(const StripData& data) : gap(gap_weights_of<Number>(data)) {}

  SOFTSW_INLINE void pass_on(const Node<Number, 3>& node, Outflow<Number, 3>& below,
                             Outflow<Number, 3>& right) const {
    const Number opening = multiply_add(gap.open, node.after(across), node.after(match));
    below.all = right.all = multiply_add(gap.open, node.after(down), opening);
    below.gap = multiply_add(gap.extend, node.after(down), opening);
    right.gap = multiply_add(gap.extend, node.after(across), node.after(match));
  }
};

/// For a profile, whose transitions vary by row. It holds those of `Size` rows.
template <class NumberType, Ending End, int Size>
struct ProfileForm {
  using Number = NumberType;
  static constexpr int states = general_states;
  static constexpr Ending ending = End;
  static constexpr bool sums_by_row = false;
  static constexpr int start_exponent = 0;

  struct Position {
    Steps<Number, states> steps;
    Number start;

    SOFTSW_INLINE void pass_on(const Node<Number, states>& node, Outflow<Number, states>& below,
                               Outflow<Number, states>& right) const {
      below.all = right.all = node.onward();
      below.gap = node.weighed(steps.down);
      right.gap = node.weighed(steps.across);
    }
  } positions[Size];

  SOFTSW_INLINE explicit ProfileForm(const StripData& /*data*/) {}

  SOFTSW_INLINE void set(int nth, const ProfileRow& row) {
    GapSteps<Number, states> weights;
    SOFTSW_UNROLL
    for (int t = 0; t < Transition::count; ++t)
      weights.of[t] = {splat<typename Number::Values>(row.transitions.of[t])};
    positions[nth] = {weights.with(Number::zero()), Number::one()};
  }
};

template <class Form>
inline constexpr bool is_of_profile = Form::states == general_states;

/// The form that the nth of the query's positions has.
template <class Form>
SOFTSW_INLINE auto& form_at(Form& form, [[maybe_unused]] int nth) {
  if constexpr (is_of_profile<Form>) {
    return form.positions[nth];
  } else {
    return form;
  }
}

/// Calls `use` with a null pointer to the cheapest form that serves the data. So many `Positions`
/// of a profile are at work at once.
template <class Number, int Positions, class Use>
void with_form(const StripData& data, Use use) {
  const Rules& rules = data.rules;
  if (data.profile != nullptr) {
    if (rules.ending == Ending::any)
      return use(static_cast<ProfileForm<Number, Ending::any, Positions>*>(nullptr));
    return use(static_cast<ProfileForm<Number, Ending::match, Positions>*>(nullptr));
  }
  if (rules.ending == Ending::match && rules.pays[Transition::id] == Pays::forbidden) {
    if (data.is_fast && rules.pays[Transition::di] == Pays::open)
      return use(static_cast<FactoredForm<Number>*>(nullptr));
    return use(static_cast<PlainForm<Number, 3, Ending::match, NoTurn<Number>>*>(nullptr));
  }
  const auto with_states = [&](auto ending) {
    constexpr Ending end = decltype(ending)::value;
    rules.states == 1 ? use(static_cast<PlainForm<Number, 1, end>*>(nullptr))
                      : use(static_cast<PlainForm<Number, 3, end>*>(nullptr));
  };
  if (rules.ending == Ending::any)
    return with_states(std::integral_constant<Ending, Ending::any>());
  rules.ending == Ending::match
      ? with_states(std::integral_constant<Ending, Ending::match>())
      : with_states(std::integral_constant<Ending, Ending::later_match>());
}

/// `Size` positions of a query if it `HoldsQuery`, and else of a target.
template <class Form, int Size, bool HoldsQuery>
struct HeldStrip {
  using Number = typename Form::Number;
  using Flow = Outflow<Number, Form::states>;
  /// Whether the sums are those of the passing rows, and so go from strip to strip.
  static constexpr bool passes_sums = Form::sums_by_row && !HoldsQuery;
  /// Where their order is free, two spare each node the wait for the one before.
  static constexpr int sum_count = Form::sums_by_row && HoldsQuery ? Size : 2;

  /// One letter on its way through the strip.
  struct Letter {
    /// Against each position. They are 0 in the padding.
    const Number* weights;
    /// It comes from the strip before, and goes on to the next. So does a sum that is passed.
    Flow link;
    Number sum;
  };

  Flow held[Size];
  /// The total that came with the last letter.
  Number corner;
  Number sums[sum_count];

  /// Each node waits for the one before it, so a CPU takes several letters at once.
  template <int Count, class IsInside>
  SOFTSW_INLINE void advance(Form& form, Letter (&letters)[Count], IsInside is_inside) {
    Number diagonals[Count];
    SOFTSW_UNROLL
    for (int nth = 0; nth < Count; ++nth) {
      diagonals[nth] = corner;
      corner = letters[nth].link.all;
    }
    SOFTSW_UNROLL
    for (int k = 0; k < Size; ++k) {
      SOFTSW_UNROLL
      for (int nth = 0; nth < Count; ++nth) {
        Letter& letter = letters[nth];
        const Number diagonal = diagonals[nth];
        diagonals[nth] = held[k].all;
        Flow& above = HoldsQuery ? letter.link : held[k];
        Flow& left = HoldsQuery ? held[k] : letter.link;
        Number& sum = passes_sums ? letter.sum : sums[(Form::sums_by_row ? k : nth) % sum_count];
        const auto take_step = [&](auto is_counted) SOFTSW_LAMBDA {
          auto& own = form_at(form, HoldsQuery ? k : nth);
          own.steps.match = letter.weights[k];
          own.pass_on(Row<Number, Form::states>::next(own.steps, diagonal, above, left, own.start,
                                                      Form::ending, is_counted, sum),
                      above, left);
        };
        // Only gaps reach the padding.
        Form::ending == Ending::any ? take_step(is_inside(k)) : take_step(true);
      }
    }
  }

  SOFTSW_INLINE void move_sums_to(Totals<Number>& totals) {
    SOFTSW_UNROLL
    for (Number& sum : sums) {
      totals.add(sum);
      sum = Number::zero();
    }
  }
};

}  // namespace softsw::detail
