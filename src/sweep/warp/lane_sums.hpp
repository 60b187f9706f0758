#pragma once

// The sum of the alignments that end in a lane's nodes. `enter` gives a row's sum so far, `add`
// lets each node add to it, and `leave` takes it back.

#include "sweep/warp/panel.hpp"

namespace softsw::detail {

/// In the exact precision, a row's sum goes from lane to lane, and so has one order.
template <class Config, bool = is_fast<typename Config::Number>>
class LaneSums {
  using Number = typename Config::Number;
  using Scale = typename Config::Scale;
  using Full = Unshared<Number>;

 public:
  SOFTSW_INLINE LaneSums(const Panel& panel, const LanePlaces<Config>& places)
      : columns_(places.columns), has_padding_(panel.has_padding()) {}

  /// Whether `add` needs a vector of conditions even where every lane is on a row.
  [[nodiscard]] SOFTSW_INLINE bool needs_masks() const { return has_padding_; }

  SOFTSW_INLINE void rescale(const Scale& /*from*/, const Scale& /*to*/) {}
  SOFTSW_INLINE void keep_apart() {}

  template <class Condition>
  SOFTSW_INLINE static void keep_only(Condition counts, Full& before) {
    before = before.where(counts, Full::zero());
  }

  /// The links have taken each row's sum along.
  SOFTSW_INLINE void put_total(const Scale& /*scale*/, typename Config::Stored& /*total*/) {}

  [[nodiscard]] SOFTSW_INLINE Number enter(const Full& before, const Scale& scale) const {
    if constexpr (is_block_float<Number>) {
      return Number{before.mantissa} * Scale{before.exponent, {}}.over(scale);
    } else {
      return before;
    }
  }

  /// `advance(is_inside)` adds the node of the lane's kth column to `sum`.
  template <class Condition, class Advance>
  SOFTSW_INLINE void add(Number& /*sum*/, std::ptrdiff_t k, Condition /*is_live*/,
                         Advance advance) const {
    if constexpr (!Config::in_registers && std::is_same_v<Condition, bool>) {
      advance(true);
    } else {
      advance(columns_ > int(k));
    }
  }

  [[nodiscard]] SOFTSW_INLINE Full leave(const Number& sum, const Full& before,
                                         const Scale& scale) const {
    if constexpr (is_block_float<Number>) {
      using Real = typename Config::Real;
      using Limits = typename Number::Limits;
      // A sum that the lane cannot hold is one that its nodes do not change, or one that is lost
      // beside them. Between the two, NaN asks for wider numbers.
      constexpr int unchanged = Limits::ceiling + Format<Real>::fraction_bits + 3 +
                                (Config::has_transitions ? Limits::step : 0);
      const auto value = value_of(sum.mantissa);
      const Full after = Full{sum.mantissa, scale.exponent}.normalised();
      const Full not_a_number{constant<typename Number::Mantissa>(value * Format<Real>::nan), {}};
      return before.where((value == 0) | (before.exponent - scale.exponent > unchanged),
                          not_a_number.where(value < power_of_two<Real>(Limits::floor), after));
    } else {
      return sum;
    }
  }

 private:
  typename Config::Integers columns_;
  bool has_padding_;
};

/// In the fast precision, each column has a sum of its own. Those of padding are left out at the
/// end.
template <class Config>
class LaneSums<Config, true> {
  using Number = typename Config::Number;
  using Scale = typename Config::Scale;
  using Full = Unshared<Number>;

 public:
  SOFTSW_INLINE LaneSums(const Panel& panel, const LanePlaces<Config>& places)
      : panel_(panel), columns_(places.columns) {
    Config::each_column(panel, [&](auto k) SOFTSW_LAMBDA { recent_[k] = Number::zero(); });
  }

  SOFTSW_INLINE static constexpr bool needs_masks() { return false; }

  SOFTSW_INLINE void rescale(const Scale& from, const Scale& to) {
    gather(from);
    if constexpr (Scale::drifts) {
      earlier_.mantissa.slope += earlier_.mantissa.value * (from.drift - to.drift);
    }
  }

  template <class Condition>
  SOFTSW_INLINE static void keep_only(Condition /*counts*/, Nothing /*before*/) {}

  [[nodiscard]] SOFTSW_INLINE Number enter(Nothing /*before*/, const Scale& /*scale*/) const {
    return Number::zero();
  }

  template <class Condition, class Advance>
  SOFTSW_INLINE void add(Number& sum, std::ptrdiff_t k, Condition is_live, Advance advance) {
    sum = recent_[k];
    advance(is_live);
    recent_[k] = sum;
  }

  /// Or nvcc would add for two endings in one place, and copy each term there.
  SOFTSW_INLINE void keep_apart() {
    if constexpr (Config::in_registers) {
      for (Number& sum : recent_)
        each_part([](auto& part) SOFTSW_LAMBDA { part = Config::Warp::kept(part); }, sum);
    }
  }

  [[nodiscard]] SOFTSW_INLINE Nothing leave(const Number& /*sum*/, Nothing /*before*/,
                                            const Scale& /*scale*/) const {
    return {};
  }

  /// For the warp's first thread.
  SOFTSW_INLINE void put_total(Scale scale, typename Config::Stored& total) {
    gather(scale);
    scale.exponent = earlier_.exponent;
    total = Config::Warp::sum([&](int k) SOFTSW_LAMBDA {
      using Single = typename Config::Single;
      return single_of<LaneScale<Single>>(scale, k).restore(Single{lane_of(earlier_.mantissa, k)});
    });
  }

 private:
  SOFTSW_INLINE void gather(const Scale& scale) {
    Number sum = Number::zero();
    Config::each_column(panel_, [&](auto k) SOFTSW_LAMBDA {
      sum = (sum + recent_[k]).where(columns_ > int(k), sum);
      recent_[k] = Number::zero();
    });
    earlier_ = earlier_ + Full{sum.mantissa, scale.exponent}.normalised();
  }

  Panel panel_;
  typename Config::Integers columns_;
  /// Since the scale last changed, and before that.
  Number recent_[Config::max_columns];
  Full earlier_ = Full::zero();
};

}  // namespace softsw::detail
