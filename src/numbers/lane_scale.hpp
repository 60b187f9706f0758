#pragma once

// Block floats for a warp. Each lane has a power of two of its own, which it changes from row to
// row. So the range must hold only the few neighbouring nodes of one lane.

#include "base/parts.hpp"
#include "numbers/block_float.hpp"
#include "numbers/max_plus.hpp"

namespace softsw::detail {

/// As powers of two, like BlockLimits. A backward weight below the floor, or in float below the
/// least normal number, is negligible beside a state at the ceiling.
template <class Real, bool IsDual, bool IsFast>
struct LaneLimits {
  using Integer = typename Format<Real>::Bits;
  static constexpr bool is_single = sizeof(Real) == 4;
  static constexpr bool takes_masks = true;
  /// A warp finds NaN and overflow in its lanes' states.
  static constexpr bool is_watched_by_sums = false;

  static constexpr Integer step = is_single ? 25 : 160;
  // Slopes need room on both sides of their values.
  static constexpr Integer floor = is_single ? (IsDual ? -65 : -100) : -560;
  static constexpr Integer ceiling = is_single ? (IsDual ? 55 : 80) : 350;
  /// A row that starts between these needs no closer look.
  static constexpr Integer low = floor + step;
  static constexpr Integer high = ceiling - step;
};

/// It gives the bits of Scaled numbers, or fails.
template <class Real, int Count, bool IsDual = false>
using LaneBlockFloat = BlockFloat<Real, Count, IsDual, LaneLimits<Real, IsDual, false>>;

/// The fast precision's float. Between tiles it waits as a double, so any tile can fall back.
template <int Count, bool IsDual = false>
using Fast = BlockFloat<float, Count, IsDual, LaneLimits<float, IsDual, true>>;

template <class Number>
inline constexpr bool is_fast = std::is_same_v<Number, Fast<Number::lanes, Number::is_dual>>;

/// Time warping has this in place of that, since its weights differ too much from node to node.
template <class Number>
inline constexpr bool is_fast_narrow = std::is_same_v<Number, Narrow<float, Number::lanes>>;

/// As a number waits between tiles.
template <class Number>
using StoredOf =
    std::conditional_t<is_fast<Number> || is_fast_narrow<Number>, typename Unshared<Number>::Total,
                       typename Unshared<Number>::Stored>;

/// What a lane leaves out of its numbers: nothing, unless they are block floats.
template <class Number, bool = is_block_float<Number>>
struct LaneScale : Nothing {
  using Stored = StoredOf<Number>;
  static constexpr bool drifts = false;

  struct Chooser {
    SOFTSW_INLINE void admit(const Stored& /*weight*/) {}
    [[nodiscard]] SOFTSW_INLINE LaneScale scale() const { return {}; }
  };

  [[nodiscard]] SOFTSW_INLINE Number remove(const Stored& weight) const {
    if constexpr (is_fast_narrow<Number>) {
      return held_as<Number>(weight);
    } else {
      return weight;
    }
  }
  [[nodiscard]] SOFTSW_INLINE Number remove_backward(const Stored& weight) const {
    return remove(weight);
  }
  [[nodiscard]] SOFTSW_INLINE Number moved(const Number& weight, const LaneScale& /*to*/) const {
    return weight;
  }
  [[nodiscard]] SOFTSW_INLINE Stored restore(const Number& weight) const {
    return held_as<Stored>(weight);
  }
  [[nodiscard]] SOFTSW_INLINE LaneScale inverse() const { return {}; }

  /// Whether the number can hold a weight.
  SOFTSW_INLINE static bool is_tame(const Stored& weight) {
    if constexpr (is_fast_narrow<Number>) return is_held(held_as<Number>(weight));
    return true;
  }
};

/// The factor 2^exponent. In fast dual numbers it has a slope too, of `drift` times itself: slopes
/// grow along a path, and in float their differences would be lost.
template <class Number>
struct LaneScale<Number, true> {
  using Real = typename Number::Real;
  using Values = typename Number::Values;
  using Limits = typename Number::Limits;
  using Integer = typename Format<Real>::Bits;
  using Exponent = Lanes<Integer, Number::lanes>;
  using Stored = StoredOf<Number>;
  static constexpr bool drifts = is_fast<Number> && Number::is_dual;
  /// The widest ratio of two scales that is a normal number, with its slope.
  static constexpr Integer reach = drifts ? 90 : Format<Real>::bias - 1;
  static constexpr Integer middle = (Limits::floor + Limits::ceiling) / 2;

  Exponent exponent;
  OnlyIf<drifts, Values> drift;

  template <class Visit, class... Self>
  SOFTSW_INLINE static void members(Visit visit, Self&... self) {
    visit(self.exponent...);
    visit(self.drift...);
  }

  /// For backward weights, so that their products with the forward ones need no scale.
  [[nodiscard]] SOFTSW_INLINE LaneScale inverse() const {
    LaneScale result = *this;
    each_part([](auto& part) SOFTSW_LAMBDA { part = -part; }, result);
    return result;
  }

  [[nodiscard]] SOFTSW_INLINE auto is_near(const LaneScale& other) const {
    using Unsigned = Lanes<std::make_unsigned_t<Integer>, Number::lanes>;
    return bit_cast<Unsigned>(exponent - other.exponent + reach) <= 2 * reach;
  }

  [[nodiscard]] SOFTSW_INLINE auto differs_from(const LaneScale& other) const {
    if constexpr (drifts) {
      return (exponent != other.exponent) | (drift != other.drift);
    } else {
      return exponent != other.exponent;
    }
  }

  /// What takes a number from this scale to another. It is 0 below the normal numbers, and finite
  /// above them.
  [[nodiscard]] SOFTSW_INLINE Number over(const LaneScale& other) const {
    const Exponent power = smaller(exponent - other.exponent, splat<Exponent>(reach));
    const auto factor =
        power_of_two<Real, Values>(bigger(power, splat<Exponent>(-Format<Real>::bias)));
    Number result{constant<typename Number::Mantissa>(factor)};
    if constexpr (drifts) result.mantissa.slope = factor * (drift - other.drift);
    return result;
  }

  /// A weight in another scale, with twice the reach of `over`. The scales must not drift.
  [[nodiscard]] SOFTSW_INLINE Number moved(const Number& weight, const LaneScale& to) const {
    const LaneScale halfway{(exponent + to.exponent) >> 1, {}};
    return weight * over(halfway) * halfway.over(to);
  }

  // The rest is for a single lane, at a tile's edges.

  /// Finds the scale that puts some weights in the middle of the range.
  class Chooser {
   public:
    SOFTSW_INLINE void admit(const Stored& weight) {
      if (!(value_of(weight.mantissa) > 0)) return;
      least_ = smaller(least_, weight.exponent);
      if (weight.exponent > most_.exponent) most_ = weight;
    }

    [[nodiscard]] SOFTSW_INLINE bool is_empty() const { return least_ > most_.exponent; }

    [[nodiscard]] SOFTSW_INLINE LaneScale scale() const {
      LaneScale result{};
      const std::int64_t centre = (least_ + most_.exponent) / 2;
      constexpr std::int64_t carried = ExponentLimits<Integer>::carried;
      if (is_empty() || centre > carried || centre < -carried) return result;
      result.exponent = Integer(centre) - middle;
      if constexpr (drifts) result.drift = Real(most_.mantissa.slope) / Real(most_.mantissa.value);
      return result;
    }

   private:
    std::int64_t least_ = Stored::Limits::carried;
    Stored most_ = Stored::zero();
  };

  /// Whether a float can hold a weight's slope.
  SOFTSW_INLINE static bool is_tame(const Stored& weight) {
    if constexpr (drifts) return ::fabs(weight.mantissa.slope) <= 0x1p32 * weight.mantissa.value;
    return true;
  }

  /// NaN for a state beyond the limits.
  [[nodiscard]] SOFTSW_INLINE Number remove(const Stored& weight) const {
    const std::int64_t power = weight.exponent - exponent;
    const bool fits = power >= Limits::floor && power < Limits::ceiling && is_tame(weight);
    if (fits || value_of(weight.mantissa) == 0) return at_power(weight, fits ? Integer(power) : 0);
    return {constant<typename Number::Mantissa>(Format<Real>::nan)};
  }

  [[nodiscard]] SOFTSW_INLINE Number remove_backward(const Stored& weight) const {
    const auto power = bigger<std::int64_t>(weight.exponent - exponent, -Format<Real>::bias);
    return at_power(weight, Integer(smaller<std::int64_t>(power, reach))).trimmed();
  }

  [[nodiscard]] SOFTSW_INLINE Stored restore(const Number& weight) const {
    // A slope may outlast its value's underflow.
    if (drifts && value_of(weight.mantissa) == 0) return Stored::zero();
    Stored stored{{}, exponent};
    each_part([](auto& to, Real from) SOFTSW_LAMBDA { to = from; }, stored.mantissa,
              weight.mantissa);
    if constexpr (drifts) stored.mantissa.slope += double(drift) * stored.mantissa.value;
    return stored.normalised();
  }

 private:
  [[nodiscard]] SOFTSW_INLINE Number at_power(Stored weight, Integer power) const {
    if constexpr (drifts) weight.mantissa.slope -= double(drift) * weight.mantissa.value;
    Number result;
    each_part([&](Real& to, auto from)
                  SOFTSW_LAMBDA { to = Real(from * power_of_two<decltype(from)>(power)); },
              result.mantissa, weight.mantissa);
    return result;
  }
};

}  // namespace softsw::detail
