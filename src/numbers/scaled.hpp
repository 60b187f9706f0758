#pragma once

#include "numbers/dual.hpp"
#include "numbers/format.hpp"

#include <cstdint>

namespace softsw::detail {

/// No number may pass through more factors between two calls of `held_as`.
inline constexpr int max_unchecked_steps = 2048;

/// What keeps exponents from wrapping. A number enters a tile within `carried`, and each step adds
/// at most `step`, so it stays within five times `carried`: far from `of_zero`, which in turn can
/// be added to itself.
template <class Integer>
struct ExponentLimits {
  static constexpr Integer step = Integer{1} << (sizeof(Integer) == 4 ? 17 : 48);
  static constexpr Integer carried = step * (max_unchecked_steps / 4);
  static constexpr Integer of_zero = -8 * carried;
};

/// A weight exp(score / T), held as mantissa * 2^exponent, in each of `Count` lanes.
///
/// The mantissa is 0, NaN, or at least 1, so no product is ever subnormal. A weight that the
/// exponent cannot hold becomes NaN. Short of that, the exponent's width changes no bit of a
/// result.
template <class RealType, class IntegerType, int Count = 1, bool IsDual = false>
struct Scaled {
  using Real = RealType;
  using Integer = IntegerType;
  using Values = Lanes<Real, Count>;
  using Mantissa = MantissaOf<Real, Count, IsDual>;
  using Exponent = Lanes<Integer, Count>;
  using Bits = Lanes<typename Format<Real>::Bits, Count>;
  using Limits = ExponentLimits<Integer>;
  /// One lane of it.
  using Single = Scaled<Real, Integer, 1, IsDual>;
  /// As it waits between tiles.
  using Stored = Scaled<Real, std::int64_t, 1, IsDual>;
  /// As a pair's rows are added up.
  using Total = Scaled<double, std::int64_t, 1, IsDual>;
  static constexpr int lanes = Count;
  static constexpr bool is_dual = IsDual;
  /// Whether NaN may mean no more than that a wider number is needed.
  static constexpr bool may_fail = sizeof(Integer) == 4;

  Mantissa mantissa;
  Exponent exponent;

  template <class Visit, class... Self>
  SOFTSW_INLINE static void members(Visit visit, Self&... self) {
    visit(self.mantissa...);
    visit(self.exponent...);
  }

  SOFTSW_INLINE static Scaled zero() { return {Mantissa{}, splat<Exponent>(Limits::of_zero)}; }
  SOFTSW_INLINE static Scaled one() {
    return {constant<Mantissa>(splat<Values>(Real{1})), Exponent{}};
  }

  SOFTSW_INLINE friend Scaled operator*(const Scaled& a, const Scaled& b) {
    return {a.mantissa * b.mantissa, a.exponent + b.exponent};
  }

  SOFTSW_INLINE friend Scaled operator+(const Scaled& a, const Scaled& b) {
    const Exponent top = bigger(a.exponent, b.exponent);
    return {multiply_add(a.mantissa, a.scale_to(top), b.mantissa * b.scale_to(top)), top};
  }

  /// (a + b) + c, in fewer operations.
  SOFTSW_INLINE friend Scaled sum_of(const Scaled& a, const Scaled& b, const Scaled& c) {
    const Exponent top = bigger(bigger(a.exponent, b.exponent), c.exponent);
    const Mantissa two = multiply_add(a.mantissa, a.scale_to(top), b.mantissa * b.scale_to(top));
    return {multiply_add(c.mantissa, c.scale_to(top), two), top};
  }

  /// a * b + c, rounded once. However small c is, it may still tip a product that lies halfway
  /// between two floats, so it is not scaled down to 0.
  SOFTSW_INLINE friend Scaled multiply_add(const Scaled& a, const Scaled& b, const Scaled& c) {
    const Scaled first{a.mantissa, a.exponent + b.exponent};
    const Exponent top = bigger(first.exponent, c.exponent);
    const Mantissa addend = c.mantissa * c.scale_to(top, IsDual ? 0 : 1);
    return {multiply_add(first.mantissa * first.scale_to(top), b.mantissa, addend), top};
  }

  /// The same weight with its mantissa in [1, 2). Scaling by a product, where bit tricks would be
  /// shorter, keeps 0 and NaN.
  [[nodiscard]] SOFTSW_INLINE Scaled normalised() const {
    using F = Format<Real>;
    const Bits field = bit_cast<Bits>(value_of(mantissa)) & F::exponent_field;
    const auto shift = convert<Exponent>((field >> F::fraction_bits) - F::bias);
    return {mantissa * bit_cast<Values>(((2 * F::bias) << F::fraction_bits) - field),
            select(value_of(mantissa) > 0, exponent + shift, zero().exponent)};
  }

  /// `normalised`, for the backward pass.
  [[nodiscard]] SOFTSW_INLINE Scaled trimmed() const { return normalised(); }

  /// The weight as an ordinary number.
  [[nodiscard]] SOFTSW_INLINE Mantissa unscaled() const { return mantissa * scale_to(Exponent{}); }

  /// This weight, or NaN where the other is.
  [[nodiscard]] SOFTSW_INLINE Scaled propagate_nan(const Scaled& other) const {
    return {multiply_add(other.mantissa, Values{}, mantissa), exponent};
  }

  template <class Condition>
  [[nodiscard]] SOFTSW_INLINE Scaled where(Condition condition, const Scaled& otherwise) const {
    return {select(condition, mantissa, otherwise.mantissa),
            select(condition, exponent, otherwise.exponent)};
  }

  [[nodiscard]] SOFTSW_INLINE Single lane(int index) const {
    return {lane_of(mantissa, index), lane_of(exponent, index)};
  }

  SOFTSW_INLINE void set(int index, const Single& single) {
    set_lane(mantissa, index, single.mantissa);
    set_lane(exponent, index, single.exponent);
  }

 private:
  /// 2^(exponent - top), or 0 where that underflows.
  [[nodiscard]] SOFTSW_INLINE Values scale_to(Exponent top, Integer least_field = 0) const {
    const Exponent field =
        bigger(exponent - (top - Format<Real>::bias), splat<Exponent>(least_field));
    return bit_cast<Values>(convert<Bits>(field) << Format<Real>::fraction_bits);
  }
};

/// Holds every weight that the library supports.
template <class Real, int Count = 1, bool IsDual = false>
using Wide = Scaled<Real, std::int64_t, Count, IsDual>;

/// Its exponent is the size of its mantissa. In float that doubles the lanes, and serves at all but
/// very low temperatures.
template <class Real, int Count = 1, bool IsDual = false>
using Narrow = Scaled<Real, typename Format<Real>::Bits, Count, IsDual>;

/// Moves one weight to another Scaled type, checking its range.
template <class To, class Real, class Integer, bool IsDual>
SOFTSW_INLINE To held_as(const Scaled<Real, Integer, 1, IsDual>& from) {
  using Mantissa = typename To::Mantissa;
  // Beyond the widest range a tiny weight counts as zero. The product keeps NaN.
  constexpr Integer least = sizeof(Integer) == 4 ? ExponentLimits<Integer>::of_zero / 2
                                                 : -ExponentLimits<Integer>::carried;
  constexpr std::int64_t most = To::Limits::carried;
  if (from.exponent >= bigger<std::int64_t>(least, -most) && from.exponent <= most) {
    return {Mantissa(from.mantissa), typename To::Integer(from.exponent)};
  }
  if (from.exponent < least) return {Mantissa(from.mantissa * Real{0}), To::Limits::of_zero};
  return {constant<Mantissa>(Format<typename To::Real>::nan), To::Limits::of_zero};
}

/// Whether a weight has stayed within its type's range, in each lane.
template <class Number>
SOFTSW_INLINE auto is_held(const Number& weight) {
  using Real = typename Number::Real;
  auto value = value_of(weight.mantissa);
  // A slope overflows before its value does.
  if constexpr (Number::is_dual) value += weight.mantissa.slope * Real{0};
  return value < power_of_two<Real>(Format<Real>::bias);
}

/// 1 / weight, or 0 for 0.
template <bool IsDual>
SOFTSW_INLINE Wide<double, 1, IsDual> reciprocal(const Wide<double, 1, IsDual>& weight) {
  const double value = value_of(weight.mantissa);
  if (value == 0) return weight;
  auto mantissa = constant<MantissaOf<double, 1, IsDual>>(1 / value);
  if constexpr (IsDual) mantissa.slope = -weight.mantissa.slope / (value * value);
  return Wide<double, 1, IsDual>{mantissa, -weight.exponent}.normalised();
}

/// a >= b.
SOFTSW_INLINE bool reaches(const Wide<double>& a, const Wide<double>& b) {
  const Wide<double> first = a.normalised();
  const Wide<double> second = b.normalised();
  return first.exponent == second.exponent ? first.mantissa >= second.mantissa
                                           : first.exponent > second.exponent;
}

}  // namespace softsw::detail
