#pragma once

// The way from scores to weights and back.

#include "numbers/exp2.hpp"
#include "numbers/lane_scale.hpp"

#include <cmath>

namespace softsw::detail {

/// Within these, log2(e) / T and its reciprocal are ordinary floats.
inline constexpr double min_temperature = 1e-30;
inline constexpr double max_temperature = 1e30F;

template <class Real>
SOFTSW_INLINE bool is_valid_temperature(Real temperature) {
  return temperature >= Real(min_temperature) && temperature <= Real(max_temperature);
}

/// In the fast precision, a score this low is a mask, unless T is so high that it still has weight.
inline constexpr double fast_mask = -5e8;

template <class Number>
inline constexpr Accuracy accuracy_of = is_fast<Number> ? Accuracy::rough : Accuracy::exact;

template <class Real>
class Temperature {
 public:
  /// An invalid temperature turns every weight into NaN. So does 0, in any number but MaxPlus.
  SOFTSW_INLINE explicit Temperature(Real temperature, bool is_fast = false)
      : bits_per_score_(is_valid_temperature(temperature) ? Real(1.4426950408889634) / temperature
                                                          : 1),
        score_per_bit_(is_valid_temperature(temperature) ? 1 / bits_per_score_ : Format<Real>::nan),
        mask_(-Real(Wide<Real>::Limits::step) * score_per_bit_) {
    if (is_fast) mask_ = bigger(smaller(Real(fast_mask), -Real(0x1p24) * score_per_bit_), mask_);
  }

  /// exp(score / T) for `Ways` scores, or NaN where Number cannot hold that. It is zero for a mask.
  template <class Number, int Ways, Accuracy How = accuracy_of<Number>>
  SOFTSW_INLINE void weigh(const typename Number::Values* scores, Number* weights) const {
    using Values = typename Number::Values;
    if constexpr (is_max_plus<Number>) {
      for (int way = 0; way < Ways; ++way) weights[way] = Number::of(scores[way]);
    } else if constexpr (is_block_float<Number>) {
      Values powers[Ways];
      exp2_of_products<How>(scores, bits_per_score_, powers);
      SOFTSW_UNROLL
      for (int way = 0; way < Ways; ++way) {
        auto weight =
            select(is_unfit<Number>(scores[way]), splat<Values>(Format<Real>::nan), powers[way]);
        if constexpr (Number::takes_masks) weight = select(is_mask(scores[way]), Values{}, weight);
        weights[way] = {constant<typename Number::Mantissa>(weight)};
      }
    } else {
      weigh_scaled<Number, Ways>(scores, weights);
    }
  }

  /// `weigh` for block floats, without its checks.
  template <class Number, int Ways, Accuracy How = accuracy_of<Number>>
  SOFTSW_INLINE void weigh_fit(const typename Number::Values* scores, Number* weights) const {
    typename Number::Values powers[Ways];
    exp2_of_products<How>(scores, bits_per_score_, powers);
    SOFTSW_UNROLL
    for (int way = 0; way < Ways; ++way) {
#ifdef __CUDA_ARCH__
      if constexpr (is_fast<Number>) powers[way] = hardware_exp2(scores[way], bits_per_score_);
#endif
      weights[way] = {constant<typename Number::Mantissa>(powers[way])};
    }
  }

  /// Scores are fit for `weigh_fit` if the sum of their squares is less than this.
  template <class Number>
  [[nodiscard]] SOFTSW_INLINE Real fit_square() const {
    const Real limit = Real(Number::Limits::step - 1) * score_per_bit_;
    return limit * limit;
  }

  template <class Number>
  [[nodiscard]] SOFTSW_INLINE Number weight(typename Number::Values score) const {
    Number result;
    weigh<Number, 1>(&score, &result);
    return result;
  }

  /// Whether a score is -inf, or too low even for a Wide.
  template <class Values>
  [[nodiscard]] SOFTSW_INLINE auto is_mask(Values score) const {
    return score <= mask_;
  }

  /// The same at any temperature. At 0, only -inf is a mask.
  template <class Values>
  [[nodiscard]] SOFTSW_INLINE auto forbids(Values score) const {
    return is_mask(score) | (score == -Format<Real>::infinity);
  }

  /// Beside so great a weight, a path through a mask could matter.
  [[nodiscard]] SOFTSW_INLINE bool outweighs_masks(std::int64_t exponent) const {
    return exponent > Wide<Real>::Limits::step / 2 ||
           Real(exponent) * score_per_bit_ > -Real(0.75) * mask_;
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
  /// Whether a score is a mask, too far from 0, or NaN. Sizes are ordered as their bits are.
  template <class Number, class Values>
  [[nodiscard]] SOFTSW_INLINE auto is_unfit(Values score) const {
    using Bits = typename Format<Real>::Bits;
    const auto size = bit_cast<Lanes<Bits, Number::lanes>>(score) & Format<Real>::all_but_sign;
    const auto is_far = size > most_bits(Real(Number::Limits::step) * score_per_bit_);
    if constexpr (is_block_float<Number>) {
      return is_far;
    } else {
      return is_far | is_mask(score);
    }
  }

  SOFTSW_INLINE static auto most_bits(Real limit) {
    using Bits = typename Format<Real>::Bits;
    return is_nan(limit) ? Bits{-1} : bit_cast<Bits>(limit) - 1;
  }

  template <class Number, int Ways>
  SOFTSW_INLINE void weigh_scaled(const typename Number::Values* scores, Number* weights) const {
    using Values = typename Number::Values;
    using Integer = typename Number::Integer;
    // It is of the exponent's size.
    using Carrier = std::conditional_t<sizeof(Integer) == 4, float, double>;
    using Carriers = Lanes<Carrier, Number::lanes>;
    Values mantissas[Ways];
    typename Number::Exponent exponents[Ways];
    SOFTSW_UNROLL
    for (int way = 0; way < Ways; ++way) {
      // What does not fit is replaced later, but its exponent must not wrap.
      const auto score = select(is_unfit<Number>(scores[way]), Values{}, scores[way]);
      Carriers fraction;
      exponents[way] = bit_cast<typename Number::Exponent>(
          split_product(convert<Carriers>(score), Carrier(bits_per_score_), fraction));
      mantissas[way] = convert<Values>(fraction);
    }
    exp2_of_fraction<Real, 2>(mantissas);
    SOFTSW_UNROLL
    for (int way = 0; way < Ways; ++way) {
      const auto unfit = is_unfit<Number>(scores[way]);
      const auto nothing = select(is_mask(scores[way]), Values{}, splat<Values>(Format<Real>::nan));
      weights[way] = {constant<typename Number::Mantissa>(select(unfit, nothing, mantissas[way])),
                      select(unfit, Number::zero().exponent,
                             exponents[way] - bit_cast<Integer>(Carrier{rounder<Carrier>}))};
    }
  }

  Real bits_per_score_;
  Real score_per_bit_;
  Real mask_;
};

}  // namespace softsw::detail
