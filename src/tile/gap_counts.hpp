#pragma once

#include "tile/forward.hpp"

namespace softsw::detail {

/// The sums along each row and column of an executor's tiles, from which follow the derivatives by
/// the gap scores and by T.
template <class Executor, class Values>
class GapCounter {
  using Lines = Edges<GapCounts<Values>, GapCounts<Values>>;

 public:
  const Lines lines;

  SOFTSW_INLINE GapCounter(const BackwardData& data, const Executor& executor, Scratch& scratch,
                           bool by_column)
      : lines(Lines::take(executor, scratch)),
        data_(data),
        executor_(executor),
        by_column_(by_column) {}

  /// Goes on from the tiles below and to the right.
  SOFTSW_INLINE void load() const {
    const Values zero{};
    executor_.each(executor_.width(), [&](int j) { lines.columns[j] = {zero, zero, zero}; });
    executor_.each(executor_.height(), [&](int i) { lines.rows[i] = {zero, zero, zero}; });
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
      const auto move_all = [&](GapCounts<Values>& lanes, const Slots& slots, std::int64_t index) {
        auto& stored = slots.at<GapCounts<double>>(tile.pair, index);
        move(lanes.opens, lane, stored.opens);
        move(lanes.extensions, lane, stored.extensions);
        move(lanes.earned, lane, stored.earned);
      };
      executor_.each(tile.rows, [&](int i) {
        move_all(lines.rows[i], data_.gradients.row_counts, tile.first_row + i);
      });
      executor_.each(by_column_ ? tile.columns : 0, [&](int j) {
        move_all(lines.columns[j], data_.gradients.column_counts, tile.first_column + j);
      });
    }
  }

  const BackwardData& data_;
  const Executor& executor_;
  bool by_column_;
};

}  // namespace softsw::detail
