#pragma once

#include "base/lanes.hpp"

#include <cstdint>
#include <limits>

namespace softsw::detail {

/// The IEEE 754 layout of float and double.
template <class Real>
struct Format {
  using Bits = std::conditional_t<sizeof(Real) == 4, std::int32_t, std::int64_t>;
  static constexpr int fraction_bits = std::numeric_limits<Real>::digits - 1;
  static constexpr Bits bias = std::numeric_limits<Real>::max_exponent - 1;
  static constexpr Bits exponent_field = (2 * bias + 1) << fraction_bits;
  static constexpr Bits all_but_sign = std::numeric_limits<Bits>::max();
  static constexpr Real nan = std::numeric_limits<Real>::quiet_NaN();
  static constexpr Real infinity = std::numeric_limits<Real>::infinity();
};

/// Numbers that are not negative are ordered as their upper 32 bits are, which compare soonest.
template <class Values>
using Words = Lanes<std::uint32_t, sizeof(Values) / 4>;

template <class Values>
SOFTSW_INLINE Words<Values> words_of(Values values) {
  return bit_cast<Words<Values>>(values);
}

/// 2^power in each lane, from 0 at -bias up to infinity at bias + 1.
template <class Real, class Result = Real, class Bits>
SOFTSW_INLINE Result power_of_two(Bits power) {
  constexpr std::size_t bytes = sizeof(Result);
  using Unsigned = Lanes<std::make_unsigned_t<typename Format<Real>::Bits>, bytes / sizeof(Real)>;
  return bit_cast<Result>(bit_cast<Unsigned>(power + Format<Real>::bias)
                          << Format<Real>::fraction_bits);
}

/// The same for any power.
template <class Real, class Result, class Bits>
SOFTSW_INLINE Result saturated_power_of_two(Bits power) {
  constexpr auto bias = Format<Real>::bias;
  return power_of_two<Real, Result>(
      select(power < bias, bigger(power, splat<Bits>(-bias)), splat<Bits>(bias + 1)));
}

}  // namespace softsw::detail
