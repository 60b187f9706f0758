#pragma once

// Keeps each lane's block floats within their limits, by changing its scale between rows.

#include "sweep/warp/panel.hpp"

namespace softsw::detail {

/// What a lane holds from row to row.
template <class Config>
struct LaneNodes {
  typename Config::Cell above[Config::max_columns];
  /// For its first column.
  typename Config::Number diagonal;
  typename Config::Scale scale;
};

/// Of each row it sees only the extremes: the least match and the greatest total. Any gap state is
/// at least one step from a match, so that is enough unless they near the limits or a mask makes
/// one 0.
template <class Config>
class LaneRange {
  using Number = typename Config::Number;
  using Real = typename Config::Real;
  using Values = typename Config::Values;
  using Cell = typename Config::Cell;
  using Scale = typename Config::Scale;
  using Warp = typename Config::Warp;
  using Limits = typename Number::Limits;
  using Exponent = typename Scale::Exponent;
  using Integer = typename Scale::Integer;
  /// Weights are ordered as their bits are, with NaN above all.
  using Bits = Lanes<std::make_unsigned_t<Integer>, Number::lanes>;

 public:
  /// NaN may pass unseen. It stays in its column, and is found after the last row.
  struct Extremes {
    Values least = splat<Values>(Real{1});
    Values most = least;

    SOFTSW_INLINE void see(const Cell& node, bool is_first = false) {
      const Values low = least_of(node);
      const Values high = most_of(node);
      least = is_first ? low : loosely_smaller(least, low);
      most = is_first ? high : loosely_bigger(most, high);
    }

    /// With the node that comes from the left. `if_none` is 1 where none does, and else 0.
    [[nodiscard]] SOFTSW_INLINE auto are_near_limits(const Cell& left, Values if_none,
                                                     Values low) const {
      return (loosely_smaller(least, least_of(left) + if_none) < low) |
             (loosely_bigger(most, most_of(left)) > power_of_two<Real>(Limits::high));
    }

    // With transitions, what goes on to the next match is watched as a match is.

    SOFTSW_INLINE static Values least_of(const Cell& node) {
      const Values own = value_of(node.after(match).mantissa);
      return Config::has_transitions ? loosely_smaller(own, value_of(node.onward().mantissa)) : own;
    }

    SOFTSW_INLINE static Values most_of(const Cell& node) {
      return value_of(
          (Config::has_transitions ? node.total() + node.onward() : node.total()).mantissa);
    }

    template <class Visit, class... Self>
    SOFTSW_INLINE static void members(Visit visit, Self&... self) {
      visit(self.least...);
      visit(self.most...);
    }
  };

  /// For `are_near_limits`: the least match from which an opened gap still reaches `Limits::low`.
  /// Beside that, a gap state that underflows is lost in rounding. A gap that cannot be opened ties
  /// no state to a match, so then no row escapes.
  SOFTSW_INLINE static Values low_beside(Values least_opening) {
    auto low = splat<Values>(power_of_two<Real>(Limits::low));
    if constexpr (sizeof(Real) == 4 && !Number::is_dual) {
      low = bit_cast<Values>(power(Limits::low) + power(0) - bit_cast<Bits>(least_opening));
    }
    return select(least_opening == 0, splat<Values>(Format<Real>::infinity), low);
  }

  /// What takes a lane's left neighbour to its own scale. It is 0, which counts as near the limits,
  /// unless they are near.
  SOFTSW_INLINE static Number factor_from(const Scale& left, const Scale& own) {
    return left.over(own).where(left.is_near(own), Number::zero());
  }

  /// The 1 that starts a local alignment. Where it is too great to hold, so is any match with it.
  SOFTSW_INLINE static Number start(const Scale& scale) { return Scale{}.over(scale); }

  /// Whether any lane in the panel has a state beyond the limits.
  SOFTSW_INLINE static bool has_left(const Panel& panel, const LanePlaces<Config>& places,
                                     const LaneNodes<Config>& lane) {
    return Warp::any((places.rows > 0) & span_of(panel, lane).is_beyond());
  }

  /// The scale that puts a lane's states in the middle of the range, with those that come from its
  /// left. `needs_start` is where a match has nothing before it but the start. Sets `has_failed`.
  template <class Condition>
  SOFTSW_INLINE static Scale choose(const Panel& panel, const LaneNodes<Config>& lane,
                                    const Link<Number, Config::states>& in, Condition needs_start,
                                    Condition& has_failed) {
    Span own = span_of(panel, lane);
    Span left;
    for (const Number& state : in.node.state) left.see(state);

    auto least = splat<Exponent>(far);
    auto most = -least;
    const auto admit = [&](auto condition, Exponent low, Exponent high) SOFTSW_LAMBDA {
      least = select(condition, smaller(least, low), least);
      most = select(condition, bigger(most, high), most);
    };
    const Exponent apart = in.scale.exponent - lane.scale.exponent;
    admit(own.has_any(), own.low(), own.high());
    admit(left.has_any(), left.low() + apart, left.high() + apart);
    constexpr Integer by_transition = Config::has_transitions ? Limits::step : 0;
    admit(needs_start, -lane.scale.exponent - by_transition, by_transition - lane.scale.exponent);

    Scale scale = lane.scale;
    // A mask alone is no reason to move. When one lane must, all do, so that none must soon after.
    if (Warp::any((least < Limits::low + Limits::step) | (most >= Limits::high)))
      scale.exponent += select(least <= most, ((least + most) >> 1) - Scale::middle, Exponent{});
    // The backward pass crosses the same two ratios, the second also for the diagonal.
    has_failed = own.is_beyond() | left.is_beyond() |
                 (most - least >= Limits::ceiling - Limits::floor - 1) |
                 (own.has_any() & !lane.scale.is_near(scale)) |
                 ((left.has_any() | (bits_of(lane.diagonal) != 0)) & !in.scale.is_near(scale));
    return scale;
  }

  /// That scale, with the drift that takes the lane's slopes near 0.
  SOFTSW_INLINE static Scale centred(Scale scale, [[maybe_unused]] const LaneNodes<Config>& lane,
                                     [[maybe_unused]] const Link<Number, Config::states>& in) {
    if constexpr (Scale::drifts) {
      const auto [value, slope] =
          (lane.above[0].total() * lane.scale.over(scale) + in.node.total() * in.scale.over(scale))
              .mantissa;
      scale.drift += select(value > 0, slope / value, Values{});
    }
    return scale;
  }

 private:
  static constexpr Integer far = ExponentLimits<Integer>::carried * 8;

  SOFTSW_INLINE static Bits bits_of(const Number& weight) {
    return bit_cast<Bits>(Warp::kept(value_of(weight.mantissa)));
  }

  SOFTSW_INLINE static Bits power(Integer exponent) {
    return bit_cast<Bits>(splat<Values>(power_of_two<Real>(exponent)));
  }

  /// Of the states that are not 0.
  struct Span {
    Bits below_least = ~Bits{};
    Bits most{};

    SOFTSW_INLINE void see(const Number& state) {
      below_least = smaller(below_least, bits_of(state) - 1);
      most = bigger(most, bits_of(state));
    }

    [[nodiscard]] SOFTSW_INLINE auto has_any() const { return most != 0; }
    [[nodiscard]] SOFTSW_INLINE Exponent low() const { return exponent_of(below_least + 1); }
    [[nodiscard]] SOFTSW_INLINE Exponent high() const { return exponent_of(most); }
    [[nodiscard]] SOFTSW_INLINE auto is_beyond() const {
      return (below_least < power(Limits::floor) - 1) | (most > power(Limits::ceiling));
    }

    SOFTSW_INLINE static Exponent exponent_of(Bits bits) {
      return bit_cast<Exponent>(bits >> Format<Real>::fraction_bits) - Format<Real>::bias;
    }
  };

  SOFTSW_INLINE static Span span_of(const Panel& panel, const LaneNodes<Config>& lane) {
    Span span;
    span.see(lane.diagonal);
    Config::each_column(panel, [&](auto k) SOFTSW_LAMBDA {
      for (const Number& state : lane.above[k].state) span.see(state);
    });
    return span;
  }
};

}  // namespace softsw::detail
