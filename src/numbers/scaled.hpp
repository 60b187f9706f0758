#pragma once

#include "numbers/lanes.hpp"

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
  static constexpr Real nan = std::numeric_limits<Real>::quiet_NaN();
};

/// 2^power in each lane, from 0 at -bias up to infinity at bias + 1.
template <class Real, class Result = Real, class Bits>
SOFTSW_INLINE Result power_of_two(Bits power) {
  return bit_cast<Result>((power + Format<Real>::bias) << Format<Real>::fraction_bits);
}

/// No number may pass through more factors than this between two calls of `held_as`.
inline constexpr int max_unchecked_steps = 512;

/// What keeps exponents from wrapping. A number enters a tile within `carried`, and each step adds
/// at most `step`, so it stays within twice `carried`: far from `of_zero`, which in turn can be
/// added to itself.
template <class Integer>
struct ExponentLimits {
  static constexpr Integer step = Integer{1} << (sizeof(Integer) == 4 ? 17 : 48);
  static constexpr Integer carried = step * max_unchecked_steps;
  static constexpr Integer of_zero = -8 * carried;
};

/// A weight exp(score / T), held as mantissa * 2^exponent, in each of `Count` lanes.
///
/// The mantissa is 0, NaN, or at least 1, so no product is ever subnormal. A weight that the
/// exponent cannot hold becomes NaN. Short of that, the exponent's width changes no bit of a
/// result.
template <class RealType, class IntegerType, int Count = 1>
struct Scaled {
  using Real = RealType;
  using Integer = IntegerType;
  using Mantissa = Lanes<Real, Count>;
  using Exponent = Lanes<Integer, Count>;
  using Bits = Lanes<typename Format<Real>::Bits, Count>;
  using Limits = ExponentLimits<Integer>;
  static constexpr int lanes = Count;

  Mantissa mantissa;
  Exponent exponent;

  SOFTSW_INLINE static Scaled zero() { return {Mantissa{}, splat<Exponent>(Limits::of_zero)}; }
  SOFTSW_INLINE static Scaled one() { return {splat<Mantissa>(Real{1}), Exponent{}}; }

  SOFTSW_INLINE friend Scaled operator*(const Scaled& a, const Scaled& b) {
    return {a.mantissa * b.mantissa, a.exponent + b.exponent};
  }

  SOFTSW_INLINE friend Scaled operator+(const Scaled& a, const Scaled& b) {
    const Exponent top = bigger(a.exponent, b.exponent);
    return {multiply_add(a.mantissa, a.scale_to(top), b.mantissa * b.scale_to(top)), top};
  }

  /// The same weight with its mantissa in [1, 2). Scaling by a product, where bit tricks would be
  /// shorter, keeps 0 and NaN.
  [[nodiscard]] SOFTSW_INLINE Scaled normalised() const {
    using F = Format<Real>;
    const Bits field = bit_cast<Bits>(mantissa) & F::exponent_field;
    const auto shift = convert<Exponent>((field >> F::fraction_bits) - F::bias);
    return {mantissa * bit_cast<Mantissa>(((2 * F::bias) << F::fraction_bits) - field),
            select(mantissa > 0, exponent + shift, zero().exponent)};
  }

  /// This weight in the lanes where the condition holds, and zero in the others.
  template <class Condition>
  [[nodiscard]] SOFTSW_INLINE Scaled only_where(Condition condition) const {
    return {select(condition, mantissa, zero().mantissa),
            select(condition, exponent, zero().exponent)};
  }

 private:
  /// 2^(exponent - top), or 0 where that underflows.
  [[nodiscard]] SOFTSW_INLINE Mantissa scale_to(Exponent top) const {
    const Exponent field = bigger(exponent - (top - Format<Real>::bias), Exponent{});
    return bit_cast<Mantissa>(convert<Bits>(field) << Format<Real>::fraction_bits);
  }
};

/// Holds every weight that the library supports.
template <class Real, int Count = 1>
using Wide = Scaled<Real, std::int64_t, Count>;

/// Its exponent is the size of its mantissa. In float that doubles the lanes, and serves at all but
/// very low temperatures.
template <class Real, int Count = 1>
using Narrow = Scaled<Real, typename Format<Real>::Bits, Count>;

/// Moves one weight to another Scaled type, checking its range.
template <class To, class Real, class Integer>
SOFTSW_INLINE To held_as(const Scaled<Real, Integer>& from) {
  using ToReal = typename To::Real;
  // Beyond the widest range a tiny weight counts as zero. The product keeps NaN.
  constexpr Integer least = sizeof(Integer) == 4 ? ExponentLimits<Integer>::of_zero / 2
                                                 : -ExponentLimits<Integer>::carried;
  if (from.exponent < least) return {ToReal(from.mantissa * 0), To::Limits::of_zero};
  if (from.exponent < -To::Limits::carried || from.exponent > To::Limits::carried) {
    return {Format<ToReal>::nan, To::Limits::of_zero};
  }
  return {ToReal(from.mantissa), typename To::Integer(from.exponent)};
}

/// Whether a weight has stayed within its type's range, in each lane.
template <class Number>
SOFTSW_INLINE auto is_held(const Number& weight) {
  using Real = typename Number::Real;
  return weight.mantissa < power_of_two<Real>(Format<Real>::bias);
}

}  // namespace softsw::detail
