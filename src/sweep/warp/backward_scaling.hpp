#pragma once

// What the backward pass up a panel does about the scale of its numbers. A lane's weights are in
// the inverse of the scale that it had at the same step of the forward pass.

#include "sweep/warp/lane_range.hpp"
#include "sweep/warp/node_table.hpp"

namespace softsw::detail {

/// 1 / total, as a number and its scale.
template <class Number>
struct EndWeight {
  Number weight;
  LaneScale<Number> scale;

  template <class Visit, class... Self>
  SOFTSW_INLINE static void members(Visit visit, Self&... self) {
    visit(self.weight...);
    visit(self.scale...);
  }
};

/// Numbers with exponents of their own need nothing.
template <class Config, bool = is_block_float<typename Config::Number>>
struct BackwardScaling {
  using Number = typename Config::Number;
  using Scale = typename Config::Scale;

  Scale scale;
  Scale right_scale;

  SOFTSW_INLINE BackwardScaling(const NodeTable<Config>& /*table*/, int /*steps*/) {}

  SOFTSW_INLINE static Number start(const Number& weight) { return weight; }
  SOFTSW_INLINE static Number end(const EndWeight<Number>& total) { return total.weight; }
  SOFTSW_INLINE void follow_neighbour(int /*step*/, const Scale& /*sent*/, Scale& /*got*/) {}
  SOFTSW_INLINE void follow_link(const Scale& /*sent*/) {}
  SOFTSW_INLINE void admit(AdjointRow<Number, Config::states>& /*row*/) const {}
  SOFTSW_INLINE static constexpr bool changes_at(int /*step*/) { return false; }
  SOFTSW_INLINE static Number from_earlier(int /*step*/) { return Number::one(); }
  SOFTSW_INLINE void change(int /*step*/) {}
};

template <class Config>
class BackwardScaling<Config, true> {
  using Number = typename Config::Number;
  using Scale = typename Config::Scale;

 public:
  /// The forward ones, of this lane and of the next.
  Scale scale;
  Scale right_scale;

  SOFTSW_INLINE BackwardScaling(const NodeTable<Config>& table, int steps)
      : scale(table.scale(steps - 1).load()),
        right_scale(scale),
        table_(table),
        change_(table.last_change(steps - 1)),
        settled_(steps - 2) {}

  // The weights with which an alignment starts and ends, in the lane's scale.

  [[nodiscard]] SOFTSW_INLINE Number start(const Number& weight) const {
    return weight * LaneRange<Config>::start(scale);
  }

  [[nodiscard]] SOFTSW_INLINE Number end(const EndWeight<Number>& total) const {
    return (total.weight * total.scale.over(scale.inverse())).trimmed();
  }

  /// The factor from the neighbour's scale changes for two steps after a scale has.
  SOFTSW_INLINE void follow_neighbour(int step, const Scale& sent, Scale& got) {
    if (step < settled_) return;
    got = right_scale = Config::Warp::template from_lane<1>(sent);
    factor_ = scale.over(got);
  }

  SOFTSW_INLINE void follow_link(const Scale& sent) {
    if constexpr (Config::in_registers) {
      if (!sent.differs_from(right_scale)) return;
      Config::Warp::keep_branch();
      right_scale = sent;
    }
    factor_ = scale.over(sent);
  }

  /// Takes what comes from the right to this lane's scale.
  SOFTSW_INLINE void admit(AdjointRow<Number, Config::states>& row) const {
    row = {row.from_right * Config::Cell::all(factor_), row.from_diagonal * factor_};
  }

  /// Whether the forward pass began this step with a change of scale.
  [[nodiscard]] SOFTSW_INLINE bool changes_at(int step) const { return step == change_; }

  /// At such a step: what takes a node of the step before to this scale, and a backward weight from
  /// this scale to that one.
  [[nodiscard]] SOFTSW_INLINE Number from_earlier(int step) const {
    return table_.scale(step - 1).load().over(scale);
  }

  SOFTSW_INLINE void change(int step) {
    scale = table_.scale(step - 1).load();
    change_ = table_.last_change(step - 1);
    settled_ = step - 2;
  }

 private:
  const NodeTable<Config>& table_;
  int change_;
  int settled_;
  Number factor_ = Number::one();
};

}  // namespace softsw::detail
