#pragma once

#include <softsw/detail/inlining.hpp>

#include <cmath>
#include <cstdint>
#include <limits>

namespace softsw::detail {

/// exp(score / T), as mantissa * 2^(exponent * step). The step is so large that neighbouring nodes
/// mostly have one exponent, and then a sum is that of two plain numbers.
template <class Real>
struct Weight {
  static constexpr int step = std::numeric_limits<Real>::max_exponent / 4;
  /// 2^(step / 2). A normalised mantissa is within this factor of 1, so a product of six fits.
  static constexpr Real limit = sizeof(Real) == 4 ? Real(0x1p16) : Real(0x1p128);

  Real mantissa;
  std::int64_t exponent;

  SOFTSW_INLINE static Weight zero() { return {0, -(std::int64_t{1} << 59)}; }
  SOFTSW_INLINE static Weight one() { return {1, 0}; }

  /// 2^bits. Far below 0 it is zero, as for a mask, and far above it is NaN.
  SOFTSW_INLINE static Weight of(double bits) {
    if (bits < -0x1p44) return zero();
    if (!(bits < 0x1p44)) return {Real(NAN), 0};
    const double steps = std::rint(bits / step);
    return {std::exp2(Real(bits - steps * step)), std::int64_t(steps)};
  }

  [[nodiscard]] SOFTSW_INLINE double bits() const {
    return std::log2(double(mantissa)) + double(exponent) * step;
  }

  /// The mantissa that it would have with another exponent.
  [[nodiscard]] SOFTSW_INLINE Real at(std::int64_t other) const {
    if (exponent == other) return mantissa;
    return exponent < other - 8 ? mantissa * 0 : std::ldexp(mantissa, int(exponent - other) * step);
  }

  [[nodiscard]] SOFTSW_INLINE Weight normalised() const {
    if (mantissa == 0) return zero();
    Weight own = *this;
    while (own.mantissa > limit) own = {own.mantissa / (limit * limit), own.exponent + 1};
    while (own.mantissa < 1 / limit) own = {own.mantissa * (limit * limit), own.exponent - 1};
    return own;
  }

  [[nodiscard]] SOFTSW_INLINE Weight inverse() const {
    return mantissa == 0 ? zero() : Weight{1 / mantissa, -exponent};
  }

  SOFTSW_INLINE friend Weight operator*(const Weight& a, const Weight& b) {
    return {a.mantissa * b.mantissa, a.exponent + b.exponent};
  }

  SOFTSW_INLINE friend Weight operator+(const Weight& a, const Weight& b) {
    const std::int64_t top = a.exponent > b.exponent ? a.exponent : b.exponent;
    return {a.at(top) + b.at(top), top};
  }

  // What else the recurrence asks of a number.

  SOFTSW_INLINE friend Weight sum_of(const Weight& a, const Weight& b, const Weight& c) {
    return a + b + c;
  }
  SOFTSW_INLINE friend Weight multiply_add(const Weight& a, const Weight& b, const Weight& c) {
    return a * b + c;
  }
  [[nodiscard]] SOFTSW_INLINE Weight trimmed() const { return normalised(); }
  [[nodiscard]] SOFTSW_INLINE Weight where(bool condition, const Weight& otherwise) const {
    return condition ? *this : otherwise;
  }
  [[nodiscard]] SOFTSW_INLINE Weight propagate_nan(const Weight& other) const {
    return {mantissa + other.mantissa * 0, exponent};
  }
};

}  // namespace softsw::detail
