#pragma once

// The way from scores to weights and back.

#include "numbers/max_plus.hpp"
#include "numbers/plain.hpp"
#include "numbers/scaled.hpp"

#include <cmath>

namespace softsw::detail {

/// Within these, log2(e) / T and its reciprocal are ordinary floats.
inline constexpr double min_temperature = 1e-30;
inline constexpr double max_temperature = 1e30F;

template <class Real>
SOFTSW_INLINE bool is_valid_temperature(Real temperature) {
  return temperature >= Real(min_temperature) && temperature <= Real(max_temperature);
}

template <class Real, class Vector, class... Lower>
SOFTSW_INLINE Vector twice_polynomial(Vector x, double highest, Lower... lower) {
  auto sum = splat<Vector>(Real(2 * highest));
  ((sum = multiply_add(sum, x, splat<Vector>(Real(2 * lower)))), ...);
  return sum;
}

/// 2^(1 + x) for x in [-1/2, 1/2], to about an ulp and exact at 0.
/// The coefficients are Chebyshev fits of (2^x - 1) / x.
template <class Real, class Vector>
SOFTSW_INLINE Vector twice_exp2(Vector x) {
  if constexpr (std::is_same_v<Real, float>) {
    return twice_polynomial<Real>(x, 1.545316295e-4, 1.339086336e-3, 9.618082557e-3, 5.550357114e-2,
                                  0.2402265076, 0.6931471880, 1.0);
  } else {
    return twice_polynomial<Real>(
        x, 4.4549605981865186e-10, 7.072585949269223e-09, 1.0178062445845774e-07,
        1.321544258792169e-06, 1.525273382983612e-05, 1.540353044173605e-04, 1.3333558146416936e-03,
        9.618129107606888e-03, 5.55041086648216e-02, 0.24022650695910097, 0.6931471805599453, 1.0);
  }
}

template <class Real>
class Temperature {
 public:
  /// An invalid temperature turns every weight into NaN. So does 0, in any number but MaxPlus.
  SOFTSW_INLINE explicit Temperature(Real temperature)
      : bits_per_score_(is_valid_temperature(temperature) ? Real(1.4426950408889634) / temperature
                                                          : 1),
        score_per_bit_(is_valid_temperature(temperature) ? 1 / bits_per_score_
                                                         : Format<Real>::nan) {}

  /// exp(score / T), or NaN if Number cannot hold that. It is zero for a mask. A dual number's
  /// slope is the weight times `direction`.
  template <class Number>
  [[nodiscard]] SOFTSW_INLINE Number weight(typename Number::Values score,
                                            typename Number::Values direction = {}) const {
    using Values = typename Number::Values;
    if constexpr (is_max_plus<Number>) {
      return Number::of(score);
    } else {
      const auto with_slope = [direction](Values value) SOFTSW_LAMBDA {
        auto mantissa = constant<typename Number::Mantissa>(value);
        if constexpr (Number::is_dual) mantissa.slope = select(value > 0, value * direction, value);
        return mantissa;
      };
      const auto fits = bigger(score, -score) < Real(Number::Limits::step) * score_per_bit_;
      const auto nan = splat<Values>(Format<Real>::nan);
      const auto unfit = select(is_mask(score), Values{}, nan);
      if constexpr (is_plain<Number>) {
        const auto parts = split<Narrow<Real, Number::lanes>>(score, fits);
        const auto power = power_of_two<Real, Values>(parts.exponent);
        return {
            with_slope(parts.mantissa * select(fits, power, Number::takes_masks ? unfit : nan))};
      } else {
        const auto parts =
            split<Scaled<Real, typename Number::Integer, Number::lanes>>(score, fits);
        return {with_slope(select(fits, parts.mantissa, unfit)),
                select(fits, parts.exponent, Number::zero().exponent)};
      }
    }
  }

  /// Whether a score is -inf, or too low even for a Wide.
  template <class Values>
  [[nodiscard]] SOFTSW_INLINE auto is_mask(Values score) const {
    return score <= -Real(Wide<Real>::Limits::step) * score_per_bit_;
  }

  /// T * log(weight), for a normalised weight.
  [[nodiscard]] SOFTSW_INLINE double score(const Wide<double>& weight) const {
    return (::log2(weight.mantissa) + double(weight.exponent)) / double(bits_per_score_);
  }

  /// log(weight) - score / T. The large parts cancel before the small one is added.
  [[nodiscard]] SOFTSW_INLINE double log_ratio(const Wide<double>& weight, double score) const {
    const double bits = multiply_add(-score, double(bits_per_score_), double(weight.exponent));
    return (bits + ::log2(weight.mantissa)) * 0.6931471805599453;
  }

 private:
  /// exp(score / T) as a Scaled, in the lanes where it fits.
  template <class Number, class Condition>
  [[nodiscard]] SOFTSW_INLINE Number split(typename Number::Values score, Condition fits) const {
    using Values = typename Number::Values;
    using Integer = typename Number::Integer;
    using Carrier = std::conditional_t<sizeof(Integer) == 4, float, double>;
    using Carriers = Lanes<Carrier, Number::lanes>;

    // Adding `rounder` leaves the nearest integer in the low bits. The product itself is never
    // rounded, which would break ties between paths at low temperatures.
    constexpr auto rounder = Carrier(Integer{3} << (Format<Carrier>::fraction_bits - 1));
    const auto x = convert<Carriers>(select(fits, score, Values{}));
    const auto factor = splat<Carriers>(Carrier(bits_per_score_));
    const Carriers rounded = multiply_add(x, factor, splat<Carriers>(rounder));
    const auto fraction = convert<Values>(multiply_add(x, factor, rounder - rounded));
    // One bit moves from the exponent to the mantissa, which must be at least 1.
    return {twice_exp2<Real>(fraction),
            bit_cast<typename Number::Exponent>(rounded) - (bit_cast<Integer>(rounder) + 1)};
  }

  Real bits_per_score_;
  Real score_per_bit_;
};

}  // namespace softsw::detail
