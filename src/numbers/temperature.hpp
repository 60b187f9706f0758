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
  template <class Number, int Ways>
  SOFTSW_INLINE void weigh(const typename Number::Values* scores, Number* weights) const {
    if constexpr (is_max_plus<Number>) {
      for (int way = 0; way < Ways; ++way) weights[way] = Number::of(scores[way]);
    } else {
      using Full = Unshared<Number>;
      typename Number::Values mantissas[Ways];
      typename Full::Exponent exponents[Ways];
      SOFTSW_UNROLL
      for (int way = 0; way < Ways; ++way) {
        // What does not fit is replaced later. Only an exponent that is kept must not wrap.
        const auto score = is_plain<Number> ? scores[way]
                                            : select(is_unfit<Number>(scores[way]),
                                                     typename Number::Values{}, scores[way]);
        split<Full>(score, mantissas[way], exponents[way]);
      }
      twice_exp2<Real>(mantissas);
      SOFTSW_UNROLL
      for (int way = 0; way < Ways; ++way) {
        weights[way] = join<Number>(scores[way], mantissas[way], exponents[way]);
      }
    }
  }

  /// `weigh` for Plain numbers, without its checks.
  template <class Number, int Ways>
  SOFTSW_INLINE void weigh_fit(const typename Number::Values* scores, Number* weights) const {
    using Values = typename Number::Values;
    Values mantissas[Ways];
    typename Unshared<Number>::Exponent exponents[Ways];
    SOFTSW_UNROLL
    for (int way = 0; way < Ways; ++way) {
      split<Unshared<Number>>(scores[way], mantissas[way], exponents[way]);
    }
    twice_exp2<Real>(mantissas);
    SOFTSW_UNROLL
    for (int way = 0; way < Ways; ++way) {
      auto weight = bit_cast<Values>(raised(mantissas[way], exponents[way]));
#ifdef __CUDA_ARCH__
      if constexpr (is_fast<Number>) weight = hardware_exp2(scores[way], bits_per_score_);
#endif
      weights[way] = {constant<typename Number::Mantissa>(weight)};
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
    if constexpr (is_plain<Number>) {
      return is_far;
    } else {
      return is_far | is_mask(score);
    }
  }

  /// The bits of mantissa * 2^exponent. The shift drops the rounder.
  template <class Values, class Exponent>
  SOFTSW_INLINE static auto raised(Values mantissa, Exponent exponent) {
    using Bits =
        Lanes<std::make_unsigned_t<typename Format<Real>::Bits>, sizeof(Values) / sizeof(Real)>;
    return bit_cast<Bits>(mantissa) + (bit_cast<Bits>(exponent) << Format<Real>::fraction_bits);
  }

  SOFTSW_INLINE static auto most_bits(Real limit) {
    using Bits = typename Format<Real>::Bits;
    return is_nan(limit) ? Bits{-1} : bit_cast<Bits>(limit) - 1;
  }

  /// A number of the exponent's size. Adding it leaves the nearest integer in the low bits.
  template <class Integer>
  SOFTSW_INLINE static constexpr auto rounder() {
    if constexpr (sizeof(Integer) == 4) {
      return 0x1.8p23F;
    } else {
      return 0x1.8p52;
    }
  }

  /// score / T in bits, as 1 + fraction + exponent: a mantissa must be at least 1. The exponent
  /// comes with the bits of `rounder` above it.
  template <class Full, class Values>
  SOFTSW_INLINE void split(Values score, Values& fraction,
                           typename Full::Exponent& exponent) const {
    constexpr auto offset = rounder<typename Full::Integer>() - 1;
    using Carrier = std::remove_const_t<decltype(offset)>;
    using Carriers = Lanes<Carrier, Full::lanes>;

    // The product itself is never rounded, which would break ties between paths at low T.
    const auto x = convert<Carriers>(score);
    const auto factor = splat<Carriers>(Carrier(bits_per_score_));
    const Carriers rounded = multiply_add(x, factor, splat<Carriers>(offset));
    fraction = convert<Values>(multiply_add(x, factor, offset - rounded));
    exponent = bit_cast<typename Full::Exponent>(rounded);
  }

  template <class Number, class Values, class Exponent>
  [[nodiscard]] SOFTSW_INLINE Number join(Values score, Values mantissa, Exponent exponent) const {
    using Mantissa = typename Number::Mantissa;
    const auto unfit = is_unfit<Number>(score);
    if constexpr (is_plain<Number>) {
      auto weight = select(unfit, splat<Values>(Format<Real>::nan),
                           bit_cast<Values>(raised(mantissa, exponent)));
      if constexpr (Number::takes_masks) weight = select(is_mask(score), Values{}, weight);
      return {constant<Mantissa>(weight)};
    } else {
      using Integer = typename Number::Integer;
      const auto nothing = select(is_mask(score), Values{}, splat<Values>(Format<Real>::nan));
      return {
          constant<Mantissa>(select(unfit, nothing, mantissa)),
          select(unfit, Number::zero().exponent, exponent - bit_cast<Integer>(rounder<Integer>()))};
    }
  }

  Real bits_per_score_;
  Real score_per_bit_;
  Real mask_;
};

}  // namespace softsw::detail
