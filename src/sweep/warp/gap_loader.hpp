#pragma once

#include "sweep/warp/tile_weights.hpp"

namespace softsw::detail {

/// Gives each lane the weights of the gap steps in its row of a panel. They are even if they are
/// the same at every node of it.
template <class Config>
class GapLoader {
  using Number = typename Config::Number;
  using Real = typename Config::Real;
  using Values = typename Config::Values;
  using Warp = typename Config::Warp;
  using Gap = GapWeights<Number>;
  using Gaps = GapSteps<Number, Config::states>;
  static constexpr int columns = Config::max_columns;
  static constexpr bool may_vary = Config::variant == Variant::general;

 public:
  static constexpr std::int64_t scratch_bytes = 4 * SkewedRows<Config, 2>::scratch_bytes();

  SOFTSW_INLINE GapLoader(const ForwardData& data, const TileWeights<Config>& weights,
                          const PanelCells& cells, Scratch& scratch, bool may_be_even = true)
      : data_(data),
        weights_(weights),
        cells_(cells),
        places_(cells.panel),
        rows_{{data.inputs.open, cells, scratch},
              {data.inputs.extend, cells, scratch},
              {data.inputs.direction.open, cells, scratch},
              {data.inputs.direction.extend, cells, scratch}},
        vary_(may_vary && weights.gaps_vary(data)),
        are_even_(!may_vary || (may_be_even && !vary_ && !data.pairs.rules.has_free_ends &&
                                !weights.bounds.crosses_band_edge())) {
    if (vary_) return;
    const auto of_pair = [&](const ArrayRef& array) {
      return splat<Values>(array.read<Real>(cells.pair));
    };
    even_scores_ = {Values{}, of_pair(data.inputs.open), of_pair(data.inputs.extend)};
    StepScores<Values> direction{};
    if (Number::is_dual) {
      direction = {Values{}, of_pair(data.inputs.direction.open),
                   of_pair(data.inputs.direction.extend)};
    }
    even_gap_ = weigh(even_scores_, direction);
    even_steps_ = weights.gap_steps(even_gap_);
    if constexpr (Config::has_team)
      each_part([](auto& part) SOFTSW_LAMBDA { part = Warp::kept(part); }, even_steps_);
  }
  GapLoader(const GapLoader&) = delete;
  GapLoader& operator=(const GapLoader&) = delete;

  template <Pass Way>
  SOFTSW_INLINE void start() {
    if (!are_even()) start_uneven<Way>();
  }

  template <Pass Way>
  SOFTSW_INLINE void load(int step) {
    if (are_even()) return;
    // A lane's first and last rows may be free, and its second follows the first.
    const bool is_near_edge = step <= cells_.panel.lanes + 1 || step >= cells_.panel.rows - 2;
    const bool crosses_band_edge = weights_.bounds.crosses_band_edge();
    if (vary_by_row_ || (data_.pairs.rules.has_free_ends && is_near_edge) ||
        (crosses_band_edge && (Config::in_registers || step + 1 == cells_.panel.steps()))) {
      load_uneven<Way>(step);
    } else if (crosses_band_edge && !Config::in_registers) {
      follow_band<Way>(step);
    }
  }

  [[nodiscard]] SOFTSW_INLINE bool are_even() const { return !may_vary || are_even_; }
  /// Both ways open and extend alike, which spares a CPU's registers.
  [[nodiscard]] SOFTSW_INLINE Gaps even() const {
    Gaps steps;
    assign(steps, even_steps_);
    assign(steps.across.state[match], steps.down.state[match]);
    if constexpr (Config::states == 3) assign(steps.across.state[across], steps.down.state[down]);
    return steps;
  }
  /// Unless they are even: those of the lane's kth column.
  [[nodiscard]] SOFTSW_INLINE const Gaps& at(std::ptrdiff_t k) const { return steps_[k]; }

  [[nodiscard]] SOFTSW_INLINE StepScores<Values> scores_at(std::ptrdiff_t k, Values match) const {
    if (vary_) return {match, open_[k], extend_[k]};
    return {match, even_scores_.open, even_scores_.extend};
  }

  /// 0 in the lanes that have met a gap that cannot be opened.
  [[nodiscard]] SOFTSW_INLINE Values least_opening() const { return least_opening_; }

  [[nodiscard]] SOFTSW_INLINE bool suit_numbers(const DirectionSizes<Config>& of_matches) const {
    return of_matches.suit_numbers(directions_);
  }

 private:
  SOFTSW_INLINE Gap weigh(const StepScores<Values>& gap_scores,
                          const StepScores<Values>& direction) {
    const Gap gap = weights_.gap(gap_scores, direction);
    directions_.see(direction.open);
    directions_.see(direction.extend);
    if constexpr (is_block_float<Number>)
      least_opening_ = smaller(value_of(gap.open.mantissa), least_opening_);
    return gap;
  }

  /// Calls `visit(array, its rows, its values)` for the gap scores, and for their direction.
  template <class Visit>
  SOFTSW_INLINE void each_array(Visit visit) {
    const KernelInputs& in = data_.inputs;
    visit(in.open, rows_[0], open_);
    visit(in.extend, rows_[1], extend_);
    if (Number::is_dual) {
      visit(in.direction.open, rows_[2], open_direction_);
      visit(in.direction.extend, rows_[3], extend_direction_);
    }
  }

  /// An array that is the same in every row is read once. Padding has the last column's.
  template <Pass Way>
  SOFTSW_OUTLINE void start_uneven() {
    each_array([&](const ArrayRef& array, auto& rows, Values* values) SOFTSW_LAMBDA {
      vary_by_row_ |= array.strides.rows != 0;
      if (!Config::in_registers && array.strides.rows != 0) return rows.template start<Way>(0);
      for (int own = 0; own < Number::lanes; ++own) {
        Config::each_column(cells_.panel, [&](auto k) SOFTSW_LAMBDA {
          const int j =
              smaller(Warp::lane(own) * cells_.panel.per_lane + int(k), cells_.panel.columns - 1);
          set_lane(
              values[k], own,
              array.read<Real>(cells_.pair, 0, bigger<std::int64_t>(cells_.first_column + j, 0)));
        });
      }
    });
    if (!vary_by_row_) load_uneven<Way>(0);
  }

  template <Pass Way>
  SOFTSW_OUTLINE void load_uneven(int step) {
    each_array([&](const ArrayRef& array, auto& rows, Values* values) SOFTSW_LAMBDA {
      if (array.strides.rows != 0) rows.template read_nearest<Way>(step, values);
    });
    Config::each_column(cells_.panel, [&](auto k) SOFTSW_LAMBDA { load_column(step, k); });
  }

  SOFTSW_INLINE void load_column(int step, std::ptrdiff_t k) {
    Gap gap = even_gap_;
    if (vary_) {
      StepScores<Values> direction{};
      if (Number::is_dual) direction = {Values{}, open_direction_[k], extend_direction_[k]};
      gap = weigh({Values{}, open_[k], extend_[k]}, direction);
    }
    if (data_.pairs.rules.has_free_ends || weights_.bounds.crosses_band_edge()) {
      assign(steps_[k], weights_.gap_steps(gap, places_.row(step), places_.first_column + int(k)));
    } else {
      assign(steps_[k], weights_.gap_steps(gap));
    }
  }

  /// From one step to the next, only one node of all lanes crosses each edge of the band.
  template <Pass Way>
  SOFTSW_OUTLINE void follow_band(int step) {
    const Panel& panel = cells_.panel;
    const Band band = weights_.bounds.band();
    for (const std::int64_t edge : {band.lowest - 1, band.highest}) {
      // The kth node of a lane is on the diagonal first + lane * (per_lane + 1) + k - step.
      const int place = int(edge) + (Way == Pass::backward ? 1 : 0) + step - panel.first;
      if (place < 0 || place >= panel.lanes * (panel.per_lane + 1)) continue;
      const int k = place % (panel.per_lane + 1);
      if (k < panel.per_lane) load_column(step, k);
    }
  }

  const ForwardData& data_;
  const TileWeights<Config>& weights_;
  const PanelCells& cells_;
  const LanePlaces<Config> places_;
  SkewedRows<Config, 2> rows_[4];
  /// Whether the scores do. Free ends and a band make the steps uneven too.
  bool vary_;
  bool are_even_;
  bool vary_by_row_ = false;
  DirectionSizes<Config> directions_;
  Values least_opening_ = splat<Values>(Real{1});
  StepScores<Values> even_scores_{};
  Gap even_gap_{};
  Gaps even_steps_{};
  // For each of a lane's columns.
  Values open_[columns];
  Values extend_[columns];
  Values open_direction_[columns];
  Values extend_direction_[columns];
  Gaps steps_[columns];
};

}  // namespace softsw::detail
