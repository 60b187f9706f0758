#pragma once

// What the forward pass down a panel does about the scale of its numbers.

#include "sweep/warp/lane_range.hpp"
#include "sweep/warp/lane_sums.hpp"
#include "sweep/warp/node_table.hpp"
#include "sweep/warp/step_loader.hpp"

namespace softsw::detail {

/// All of a panel's sweep that a change of scale reads or changes.
template <class Config>
struct Scalables {
  const Panel& panel;
  const LanePlaces<Config>& places;
  const StepLoader<Config>& gaps;
  const NodeTable<Config>& table;
  const Ending& ending;
  LaneNodes<Config>& lane;
  LaneSums<Config>& sums;
};

/// Numbers with exponents of their own need nothing.
template <class Config, bool = is_block_float<typename Config::Number>>
class ForwardScaling {
  using Number = typename Config::Number;
  using Cell = typename Config::Cell;
  using Condition = typename LanePlaces<Config>::Condition;

 public:
  struct Extremes : Nothing {
    SOFTSW_INLINE void see(const Cell& /*node*/, bool /*is_first*/) {}
  } extremes;
  /// The weight with which an alignment starts.
  Number start;
  typename Config::Scale left_scale;

  SOFTSW_INLINE ForwardScaling(const Scalables<Config>& own, Condition has_left, bool /*is_top*/)
      : start(own.ending == Ending::corner ? Number::zero() : Number::one()), has_left_(has_left) {}

  SOFTSW_INLINE void follow_link(const typename Config::Scale& /*scale*/) {}

  [[nodiscard]] SOFTSW_INLINE Cell admit(const Cell& left) const {
    return either(has_left_, left, Cell::all(Number::zero()));
  }

  template <class... Any>
  SOFTSW_INLINE static bool has_failed(const Any&... /*unused*/) {
    return false;
  }
  template <class... Any>
  SOFTSW_INLINE static bool are_near_limits(const Any&... /*unused*/) {
    return false;
  }
  SOFTSW_INLINE static bool has_drifted(int /*step*/) { return false; }
  template <class... Any>
  SOFTSW_INLINE static bool change(const Any&... /*unused*/) {
    return true;
  }
  SOFTSW_INLINE void leave(int /*steps*/) const {}
  SOFTSW_INLINE static bool is_in_range() { return true; }

 private:
  Condition has_left_;
};

/// Each lane has one scale, which it changes between two rows if its weights near the limits.
template <class Config>
class ForwardScaling<Config, true> {
  using Number = typename Config::Number;
  using Values = typename Config::Values;
  using Cell = typename Config::Cell;
  using Scale = typename Config::Scale;
  using Warp = typename Config::Warp;
  using InLanes = Link<Number, Config::states>;
  using Range = LaneRange<Config>;
  using Condition = typename LanePlaces<Config>::Condition;
  /// So many steps may pass before a lane's slopes are centred again.
  static constexpr int drifting_steps = 16;

 public:
  /// Of each lane's last row.
  typename Range::Extremes extremes;
  /// The weight with which an alignment starts, in the lane's scale.
  Number start;
  Scale left_scale;

  /// Nothing lies above the panel if it `is_top`.
  SOFTSW_INLINE ForwardScaling(const Scalables<Config>& own, Condition has_left, bool is_top)
      : own_(own),
        has_left_(has_left),
        if_none_(Warp::kept(select(has_left, Values{}, splat<Values>(typename Config::Real{1})))),
        low_(Warp::kept(Range::low_beside(own.gaps.least_opening()))) {
    if (!is_top)
      Config::each_column(own.panel,
                          [&](auto k) SOFTSW_LAMBDA { extremes.see(own.lane.above[k]); });
    follow_scale();
    own.table.keep_scale(-1, own.lane.scale, last_change_);
  }

  /// The first lane's node comes from another panel, where each row may have its own scale.
  SOFTSW_INLINE void follow_link(const Scale& scale) {
    if constexpr (Config::in_registers) {
      if (!scale.differs_from(left_scale)) return;
      Warp::keep_branch();
      left_scale = scale;
    }
    factor_ = Range::factor_from(scale, own_.lane.scale);
  }

  /// The node from the left, in the lane's scale.
  [[nodiscard]] SOFTSW_INLINE Cell admit(const Cell& left) const {
    return left * Cell::all(factor_);
  }

  /// Scores that are too large give NaN, which on a CPU need not wait for the last row.
  template <class Active>
  SOFTSW_INLINE static bool has_failed(int step, const Cell& last, Active is_active) {
    return !Config::in_registers && step % 8 == 2 &&
           Warp::any(is_active & is_nan(value_of(last.total().mantissa)));
  }

  template <class Active>
  SOFTSW_INLINE bool are_near_limits(const Cell& entering, Active is_active) {
    if (Config::has_transitions || !own_.gaps.are_even())
      low_ = Range::low_beside(own_.gaps.least_opening());
    return Warp::any(is_active & extremes.are_near_limits(entering, if_none_, low_));
  }

  /// Whether it is time to centre the slopes again.
  SOFTSW_INLINE static bool has_drifted(int step) {
    return Scale::drifts && step % drifting_steps == 0;
  }

  /// Changes the scales, and admits the node from the left again. Returns false if none will do.
  template <class Active>
  SOFTSW_INLINE bool change(int step, bool are_near, InLanes& in, const Number* matches,
                            Active is_active, Cell& entering) {
    LaneNodes<Config>& lane = own_.lane;
    in.node = either(has_left_, in.node, Cell::all(Number::zero()));
    in.scale = either(has_left_, in.scale, lane.scale);
    Scale scale = lane.scale;
    if (are_near && !choose(own_.panel, lane, own_.ending, in, matches, starts(), is_active, scale))
      return false;
    // Lanes that are not on a row keep theirs.
    scale = either(is_active, Range::centred(scale, lane, in), lane.scale);
    if (Config::in_registers || Warp::any(scale.differs_from(lane.scale))) {
      own_.table.keep_scale(step - 1, lane.scale, last_change_);
      last_change_ = step;
      rescale(own_.panel, lane, own_.sums, scale);
    }
    entering = in.node * Cell::all(in.scale.over(lane.scale));
    follow_scale();
    return true;
  }

  SOFTSW_INLINE void leave(int steps) const {
    own_.table.keep_scale(steps - 1, own_.lane.scale, last_change_);
  }

  /// After the last row.
  [[nodiscard]] SOFTSW_INLINE bool is_in_range() const {
    return !Range::has_left(own_.panel, own_.places, own_.lane);
  }

 private:
  SOFTSW_INLINE void follow_scale() {
    const Scale& scale = own_.lane.scale;
    left_scale = Warp::template from_lane<-1>(scale);
    factor_ = Range::factor_from(left_scale, scale).where(has_left_, Number::zero());
    start = (own_.ending == Ending::corner ? Number::zero() : Number::one()) * Range::start(scale);
    // A first column has only the start, whose transition may take a step from it.
    if (Config::has_transitions && own_.ending != Ending::corner)
      if_none_ = select(has_left_, Values{},
                        smaller(value_of(start.mantissa), splat<Values>(typename Config::Real{1})));
  }

  /// What `choose` needs of the steps.
  [[nodiscard]] SOFTSW_INLINE auto starts() const {
    if constexpr (Config::has_transitions) {
      return &own_.gaps;
    } else {
      return nullptr;
    }
  }

  template <class Starts, class Wanted>
  SOFTSW_INLINE static Wanted may_start([[maybe_unused]] Starts steps,
                                        [[maybe_unused]] std::ptrdiff_t k, Wanted is_wanted) {
    if constexpr (Config::has_transitions) {
      const Number& own = (steps->are_even() ? steps->even() : steps->at(k)).of[Transition::start];
      return is_wanted & (value_of(own.mantissa) != 0);
    } else {
      return is_wanted;
    }
  }

  // These two are static, so that the members above can stay in registers.

  template <class Starts, class Active>
  SOFTSW_OUTLINE static bool choose(const Panel& panel, const LaneNodes<Config>& lane,
                                    Ending ending, const InLanes& in, const Number* matches,
                                    Starts steps, Active is_active, Scale& scale) {
    Active needs_start{};
    if (ending != Ending::corner) {
      Number diagonal = lane.diagonal;
      Config::each_column(panel, [&](auto k) SOFTSW_LAMBDA {
        const auto is_alone =
            (value_of(diagonal.mantissa) == 0) & (value_of(matches[k].mantissa) != 0);
        needs_start = needs_start | may_start(steps, k, is_alone);
        diagonal = lane.above[k].onward();
      });
    }
    Active has_failed;
    scale = Range::choose(panel, lane, in, needs_start, has_failed);
    return !Warp::any(is_active & has_failed);
  }

  SOFTSW_OUTLINE static void rescale(const Panel& panel, LaneNodes<Config>& lane,
                                     LaneSums<Config>& sums, const Scale& scale) {
    sums.rescale(lane.scale, scale);
    const Number factor = lane.scale.over(scale);
    Config::each_column(
        panel, [&](auto k) SOFTSW_LAMBDA { lane.above[k] = lane.above[k] * Cell::all(factor); });
    lane.diagonal = lane.diagonal * factor;
    lane.scale = scale;
  }

  Scalables<Config> own_;
  Condition has_left_;
  /// 1 in the lanes that have no node to their left, and else 0.
  Values if_none_;
  Values low_;
  /// It takes the left neighbour's numbers to this lane's scale.
  Number factor_;
  int last_change_ = -1;
};

}  // namespace softsw::detail
