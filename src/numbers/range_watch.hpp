#pragma once

#include "numbers/block_float.hpp"

namespace softsw::detail {

/// Looks at the states of each node that a sweep computes, and tells whether one was beyond the
/// limits. Only block floats need that: the others turn into NaN.
template <class Number>
struct RangeWatch {
  template <int States, class Condition>
  SOFTSW_INLINE void see(const Number (&/*states*/)[States], Condition /*is_inside*/) {}
};

template <class Real, int Count, bool IsDual>
class RangeWatch<BlockFloat<Real, Count, IsDual>> {
  using Number = BlockFloat<Real, Count, IsDual>;
  using Values = typename Number::Values;
  using Limits = typename Number::Limits;
  using Bits = Lanes<std::make_unsigned_t<typename Format<Real>::Bits>, Count>;

 public:
  template <int States, class Condition>
  SOFTSW_INLINE void see(const Number (&states)[States], Condition is_inside) {
    const auto bits_of = [&](const Number& state) SOFTSW_LAMBDA {
      return bit_cast<Bits>(value_of(state.where(is_inside, Number::one()).mantissa));
    };
    if constexpr (Number::takes_masks) {
      for (const Number& state : states) {
        least_ = smaller(least_, words_of(bits_of(state) - 1));  // 0 wraps, and may stay.
        most_ = bigger(most_, words_of(bits_of(state)));
      }
    } else {
      // A gap's state is at least one step's weight times the match before it. Overflow shows in
      // the row's sum.
      least_ = smaller(least_, words_of(bits_of(states[0])));
    }
  }

  [[nodiscard]] SOFTSW_INLINE auto has_left() const {
    auto has_left = bit_cast<Values>(least_) < power_of_two<Real>(Limits::floor);
    if constexpr (Number::takes_masks) {
      has_left |= bit_cast<Values>(most_) > power_of_two<Real>(Limits::ceiling);
    }
    return has_left;
  }

 private:
  Words<Values> least_ = words_of(splat<Values>(Real{1}));
  Words<Values> most_{};
};

}  // namespace softsw::detail
