#pragma once

#include "tile/forward.hpp"

namespace softsw::detail {

/// The sums along each row and column of an executor's tiles, from which follow the derivatives by
/// the gap scores and by T.
template <class Executor, class Number, int States>
class GapCounter {
  using Values = typename Number::Values;
  using Mantissa = typename Number::Mantissa;
  using Lines = Edges<GapCounts<Values>, GapCounts<Values>>;

 public:
  SOFTSW_INLINE GapCounter(const BackwardData& data, const Executor& executor, Scratch& scratch)
      : data_(data),
        executor_(executor),
        lines_(Lines::take(executor, scratch)),
        rules_(data.pairs.rules),
        opens_by_cell_(data.gradients.open.is_per_cell()),
        extensions_by_cell_(data.gradients.extend.is_per_cell()),
        by_column_(data.gradients.open.strides.columns != 0 ||
                   data.gradients.extend.strides.columns != 0) {}

  /// Goes on from the tiles below and to the right.
  SOFTSW_INLINE void load() const {
    const Values zero{};
    executor_.each(executor_.width(), [&](int j) { lines_.columns[j] = {zero, zero, zero}; });
    executor_.each(executor_.height(), [&](int i) { lines_.rows[i] = {zero, zero, zero}; });
    each_sum([](Values& lanes, int lane, double stored) { set_lane(lanes, lane, stored); });
  }

  SOFTSW_INLINE void store() const {
    each_sum([](const Values& lanes, int lane, double& stored) { stored = lane_of(lanes, lane); });
  }

  /// The probabilities that the step into node (i, j) opens a gap, and that it extends one.
  template <class Loader>
  [[nodiscard]] SOFTSW_INLINE ByKind<Mantissa> gap_uses(const Steps<Number, States>& uses,
                                                        const Loader& loader, int i, int j) const {
    Mantissa downs[States];
    Mantissa acrosses[States];
    for (int s = 0; s < States; ++s) {
      downs[s] = uses.down.state[s].unscaled();
      acrosses[s] = uses.across.state[s].unscaled();
    }
    if (rules_.frees_rows) {
      const auto& bounds = loader.weights.bounds;
      for (Mantissa& use : downs) use = select(bounds.is_free_column(j), Mantissa{}, use);
      for (Mantissa& use : acrosses) use = select(bounds.is_free_row(i), Mantissa{}, use);
    }
    Mantissa opens = downs[match] + acrosses[match];
    Mantissa extensions{};
    if constexpr (States == 3) {
      const Mantissa turns = downs[across] + acrosses[down];
      extensions = downs[down] + acrosses[across];
      if (rules_.turn_opens) opens = opens + turns;
      if (!rules_.turn_opens) extensions = extensions + turns;
      if (!rules_.is_affine) {
        opens = opens + extensions;
        extensions = Mantissa{};
      }
    }
    return {Mantissa{}, opens, extensions};
  }

  /// Gap steps within the matrix go straight to a gradient that has a value for each cell.
  template <class Loader, class Index>
  SOFTSW_INLINE void add(ByKind<Values> uses, Values weights, const Loader& loader, int i,
                         Index j) const {
    const auto earned = [](Values use, Values score)
                            SOFTSW_LAMBDA { return select(use == 0, use, use * score); };
    const ByKind<Values> scores = loader.scores(i, j);
    Values sum = earned(uses.open, scores.open);
    if constexpr (States == 3) sum += earned(uses.extend, scores.extend);
    if (rules_.border > 0 || opens_by_cell_ || extensions_by_cell_) {
      loader.put_gaps(i, j, uses.open * weights, uses.extend * weights);
      const auto is_border = loader.weights.bounds.is_border(i, j);
      uses.match = select(is_border, Values{}, uses.match);
      if (opens_by_cell_) uses.open = select(is_border, uses.open, Values{});
      if (extensions_by_cell_) uses.extend = select(is_border, uses.extend, Values{});
    }
    const auto count = [&](GapCounts<Values>& line) SOFTSW_LAMBDA {
      line.opens += uses.open;
      if constexpr (States == 3) line.extensions += uses.extend;
    };
    count(lines_.rows[i]);
    if (by_column_) count(lines_.columns[j]);
    lines_.rows[i].earned += sum + earned(uses.match, scores.match);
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
        move_all(lines_.rows[i], data_.gradients.row_counts, tile.first_row + i);
      });
      executor_.each(by_column_ ? tile.columns : 0, [&](int j) {
        move_all(lines_.columns[j], data_.gradients.column_counts, tile.first_column + j);
      });
    }
  }

  const BackwardData& data_;
  const Executor& executor_;
  Lines lines_;
  Rules rules_;
  bool opens_by_cell_;
  bool extensions_by_cell_;
  bool by_column_;
};

}  // namespace softsw::detail
