#pragma once

// The fastest number: ordinary floating point, with one power of two shared by a whole tile.
//
// Scaling by a power of two changes no rounding, so a Plain sweep gives the very bits of a Scaled
// one as long as nothing overflows or underflows. Whatever might becomes NaN or stays too large,
// and the sweep is then done again in Scaled numbers.

#include "numbers/scaled.hpp"

#include <limits>

namespace softsw::detail {

/// As powers of two.
template <class Real>
struct PlainLimits {
  using Integer = typename Format<Real>::Bits;
  static constexpr Integer bias = Format<Real>::bias;
  /// Match and gap weights lie within 2^-step and 2^step.
  static constexpr Integer step = sizeof(Real) == 4 ? 25 : 200;
  /// No cell is less. A weight times a cell is then normal, and what is too small to be normal is
  /// lost beside any cell, as it would be in Scaled numbers.
  static constexpr Integer floor = 2 - bias + step;
  static_assert(step >= std::numeric_limits<Real>::digits);
  /// Where the least weight that enters a tile is put. Weights mostly grow, so it is near the
  /// floor.
  static constexpr Integer entry = floor + step * 3 / 5;
};

template <class RealType, int Count>
struct Plain {
  using Real = RealType;
  using Mantissa = Lanes<Real, Count>;
  using Limits = PlainLimits<Real>;
  static constexpr int lanes = Count;

  Mantissa mantissa;

  SOFTSW_INLINE friend Plain operator*(Plain a, Plain b) { return {a.mantissa * b.mantissa}; }

  /// Fused with a product it would round unlike Scaled, so the build sets -ffp-contract=off.
  SOFTSW_INLINE friend Plain operator+(Plain a, Plain b) { return {a.mantissa + b.mantissa}; }

  [[nodiscard]] SOFTSW_INLINE Plain normalised() const {
    const Real floor = power_of_two<Real>(Limits::floor);
    return {select(mantissa >= floor, mantissa, splat<Mantissa>(Format<Real>::nan))};
  }

  template <class Condition>
  [[nodiscard]] SOFTSW_INLINE Plain only_where(Condition condition) const {
    return {select(condition, mantissa, Mantissa{})};
  }
};

/// The power of two that the Plain numbers of each lane leave out.
template <class Real, int Count>
class SharedScale {
  using Full = Narrow<Real, Count>;
  using Exponent = typename Full::Exponent;
  using Mantissa = typename Full::Mantissa;

 public:
  /// Takes in a normalised weight that enters the tile, in the lanes where the condition holds.
  /// Beside a zero, the 1 that starts an alignment is not negligible, so that takes its place.
  template <class Condition>
  void admit(const Full& weight, Condition condition) {
    const Exponent exponent = select(weight.mantissa > 0, weight.exponent, Exponent{});
    shift_ = select(condition, smaller(shift_, exponent - PlainLimits<Real>::entry), shift_);
  }

  /// Infinite for a weight that is too large.
  [[nodiscard]] Plain<Real, Count> remove(const Full& weight) const {
    constexpr auto bias = Format<Real>::bias;
    const Exponent power = bigger(weight.exponent - shift_, splat<Exponent>(-bias));
    return {weight.mantissa *
            power_of_two<Real, Mantissa>(select(power < bias, power, splat<Exponent>(bias + 1)))};
  }

  [[nodiscard]] Full restore(Plain<Real, Count> weight) const {
    return Full{weight.mantissa, shift_}.normalised();
  }

 private:
  Exponent shift_ = splat<Exponent>(Full::Limits::carried);
};

}  // namespace softsw::detail
