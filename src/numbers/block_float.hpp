#pragma once

// The fastest number is block floating point: ordinary floats or doubles, with one power of two
// shared by many weights.
//
// Scaling by a power of two changes no rounding, so a sweep in block floats gives the very bits of
// a Scaled one as long as nothing overflows or underflows. A RangeWatch or a row's sum tells if
// anything might, and the sweep is then done again in Scaled numbers.

#include "numbers/scaled.hpp"

namespace softsw::detail {

/// As powers of two:
///
/// step   Match and gap weights lie within 2^-step and 2^step.
/// floor  No state is less, unless it is 0. A weight times a state is then normal, and what is too
///        small to be normal is lost beside any state, as it would be in Scaled numbers.
/// entry  Where the least weight that enters a tile is put.
template <class Real>
struct BlockLimits;

/// For local scores alone. Those weights mostly grow, so they enter near the floor.
template <>
struct BlockLimits<float> {
  static constexpr std::int32_t step = 25;
  static constexpr std::int32_t floor = -100;
  static constexpr std::int32_t entry = -85;
  static constexpr bool takes_masks = false;
  static constexpr bool is_watched_by_sums = true;
};

/// It has the range to spare for masks and for the backward pass.
template <>
struct BlockLimits<double> {
  static constexpr std::int64_t step = 64;
  static constexpr std::int64_t floor = -770;
  static constexpr std::int64_t entry = -340;
  /// No state is more, so a backward weight below the floor stands for a probability under 2^-210.
  static constexpr std::int64_t ceiling = 560;
  /// Stands in for a smaller weight of starting: it is lost beside any state, and where masks leave
  /// it alone it is below the floor without being 0.
  static constexpr std::int64_t least_start = floor - 2 * step - 54;
  static constexpr bool takes_masks = true;
  static constexpr bool is_watched_by_sums = true;
};

template <class RealType, int Count, bool IsDual = false, class LimitsType = BlockLimits<RealType>>
struct BlockFloat {
  using Real = RealType;
  using Values = Lanes<Real, Count>;
  using Mantissa = MantissaOf<Real, Count, IsDual>;
  using Limits = LimitsType;
  using Single = BlockFloat<Real, 1, IsDual, Limits>;
  static constexpr int lanes = Count;
  static constexpr bool is_dual = IsDual;
  static constexpr bool may_fail = true;
  static constexpr bool takes_masks = Limits::takes_masks;

  Mantissa mantissa;

  template <class Visit, class... Self>
  SOFTSW_INLINE static void members(Visit visit, Self&... self) {
    visit(self.mantissa...);
  }

  SOFTSW_INLINE static BlockFloat zero() { return {Mantissa{}}; }
  SOFTSW_INLINE static BlockFloat one() { return {constant<Mantissa>(splat<Values>(Real{1}))}; }

  SOFTSW_INLINE friend BlockFloat operator*(BlockFloat a, BlockFloat b) {
    return {a.mantissa * b.mantissa};
  }

  /// Fused with a product it would round unlike Scaled, so the build sets -ffp-contract=off.
  SOFTSW_INLINE friend BlockFloat operator+(BlockFloat a, BlockFloat b) {
    return {a.mantissa + b.mantissa};
  }

  SOFTSW_INLINE friend BlockFloat sum_of(BlockFloat a, BlockFloat b, BlockFloat c) {
    return a + b + c;
  }

  SOFTSW_INLINE friend BlockFloat multiply_add(BlockFloat a, BlockFloat b, BlockFloat c) {
    return {multiply_add(a.mantissa, b.mantissa, c.mantissa)};
  }

  [[nodiscard]] SOFTSW_INLINE BlockFloat normalised() const { return *this; }

  /// A backward weight times its state is a probability. So one that is too small is negligible,
  /// and one that is too large belongs to a state of 0: neither needs another sweep.
  [[nodiscard]] SOFTSW_INLINE BlockFloat trimmed() const {
    const Values value = value_of(mantissa);
    const auto most = splat<Values>(power_of_two<Real>(1 - Limits::floor));
    BlockFloat capped = where(value <= most, zero());
    if constexpr (!IsDual) capped = {loosely_smaller(value, most)};
    // In float, only the fast precision goes backward, and there underflow costs no time.
    if constexpr (sizeof(Real) == 4) return capped;
    return capped.where(value >= power_of_two<Real>(Limits::floor), zero());
  }

  [[nodiscard]] SOFTSW_INLINE Mantissa unscaled() const { return mantissa; }

  [[nodiscard]] SOFTSW_INLINE BlockFloat propagate_nan(BlockFloat other) const {
    return Limits::is_watched_by_sums ? BlockFloat{multiply_add(other.mantissa, Values{}, mantissa)}
                                      : *this;
  }

  template <class Condition>
  [[nodiscard]] SOFTSW_INLINE BlockFloat where(Condition condition, BlockFloat otherwise) const {
    return {select(condition, mantissa, otherwise.mantissa)};
  }
};

template <class Number>
inline constexpr bool is_block_float = false;
template <class Real, int Count, bool IsDual, class Limits>
inline constexpr bool is_block_float<BlockFloat<Real, Count, IsDual, Limits>> = true;

/// The number with an exponent of its own that has the same bits.
template <class Number>
using Unshared =
    std::conditional_t<is_block_float<Number>,
                       Narrow<typename Number::Real, Number::lanes, Number::is_dual>, Number>;

/// What a tile leaves out of its numbers while it works: nothing, unless they are block floats.
template <class Number>
struct SharedScale {
  using Full = Number;

  [[nodiscard]] SOFTSW_INLINE Number remove(const Full& weight) const { return weight; }
  [[nodiscard]] SOFTSW_INLINE Full restore(const Number& weight) const { return weight; }
  [[nodiscard]] SOFTSW_INLINE Number start() const { return Number::one(); }
  [[nodiscard]] SOFTSW_INLINE SharedScale inverse() const { return {}; }
};

/// A power of two for each lane.
template <class Real, int Count, bool IsDual>
struct SharedScale<BlockFloat<Real, Count, IsDual>> {
  using Number = BlockFloat<Real, Count, IsDual>;
  using Full = Narrow<Real, Count, IsDual>;
  using Exponent = typename Full::Exponent;
  using Values = typename Full::Values;

  Exponent shift = splat<Exponent>(Full::Limits::carried);

  /// Takes in a weight that enters the tile, in the lanes where the condition holds. A zero counts
  /// as `for_zero`: beside it, the 1 that starts a local alignment is not negligible.
  template <class Condition>
  SOFTSW_INLINE void admit(const Full& weight, const Full& for_zero, Condition condition) {
    const Full least = weight.where(value_of(weight.mantissa) > 0, for_zero);
    shift = select(condition & (value_of(least.mantissa) > 0),
                   smaller(shift, least.exponent - Number::Limits::entry), shift);
  }

  /// Infinite for a weight that is too large.
  [[nodiscard]] SOFTSW_INLINE Number remove(const Full& weight) const {
    return {weight.mantissa * saturated_power_of_two<Real, Values>(weight.exponent - shift)};
  }

  [[nodiscard]] SOFTSW_INLINE Full restore(const Number& weight) const {
    return Full{weight.mantissa, shift}.normalised();
  }

  /// The 1 that starts a local alignment, for the forward pass.
  [[nodiscard]] SOFTSW_INLINE Number start() const {
    if constexpr (Number::takes_masks) {
      const auto least = splat<Exponent>(-Number::Limits::least_start);
      return SharedScale{smaller(shift, least)}.remove(Full::one());
    } else {
      return remove(Full::one());
    }
  }

  /// For backward weights, so that their products with the forward ones need no scale.
  [[nodiscard]] SOFTSW_INLINE SharedScale inverse() const { return {-shift}; }
};

}  // namespace softsw::detail
