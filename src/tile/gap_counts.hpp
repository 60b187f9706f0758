#pragma once

#include "tile/forward.hpp"

namespace softsw::detail {

/// The sums along each row and column of an executor's tiles, from which follow the derivatives by
/// the gap scores and by T.
template <class Executor, class Values, int States>
class GapCounter {
  using Counts = StepCounts<Values, States>;
  using Lines = Edges<Counts, Counts>;

 public:
  const Lines lines;

  SOFTSW_INLINE GapCounter(const BackwardData& data, const Executor& executor, Scratch& scratch)
      : lines(Lines::take(executor, scratch)), data_(data), executor_(executor) {}

  /// Goes on from the tiles below and to the right.
  SOFTSW_INLINE void load() const {
    executor_.each(executor_.width(), [&](int j) { lines.columns[j] = Counts{}; });
    executor_.each(executor_.height(), [&](int i) { lines.rows[i] = Counts{}; });
    each_sum([](Values& lanes, int lane, double stored) { set_lane(lanes, lane, stored); });
  }

  SOFTSW_INLINE void store() const {
    each_sum([](const Values& lanes, int lane, double& stored) { stored = lane_of(lanes, lane); });
  }

 private:
  /// Calls `move(in lanes, lane, in the workspace)`.
  template <class Move>
  SOFTSW_INLINE void each_sum(Move move) const {
    for (int lane = 0; lane < executor_.count(); ++lane) {
      const Tile tile = executor_.tile(lane);
      const auto move_all = [&](Counts& lanes, const Slots& slots, std::int64_t index) {
        each_part([&](Values& own, double& stored) { move(own, lane, stored); }, lanes,
                  slots.at<StepCounts<double, States>>(tile.pair, index));
      };
      executor_.each(tile.rows, [&](int i) {
        move_all(lines.rows[i], data_.gradients.row_counts, tile.first_row + i);
      });
      executor_.each(data_.gradients.counts_columns ? tile.columns : 0, [&](int j) {
        move_all(lines.columns[j], data_.gradients.column_counts, tile.first_column + j);
      });
    }
  }

  const BackwardData& data_;
  const Executor& executor_;
};

}  // namespace softsw::detail
