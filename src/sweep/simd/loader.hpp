#pragma once

#include "sources/lane_scores.hpp"
#include "tile/step_weights.hpp"

#include <cstdlib>
#include <utility>

namespace softsw::detail {

/// Gives a sweep the steps of several tiles, a row at a time, and takes their derivatives.
template <class Number, int States>
class SimdLoader {
  using Real = typename Number::Real;
  using Values = typename Number::Values;
  static constexpr int lanes = Number::lanes;
  using Rows = LaneRows<Real, lanes>;

 public:
  /// Whether a node takes so little work that a row would wait on each one before it. Then two
  /// rows are swept at once.
  static constexpr bool waits_on_neighbour =
      States == 1 && is_block_float<Number> && !Number::is_dual;

  const StepWeights<Number, States> weights;

  /// `gradients` is null unless the pass has derivatives to put.
  SimdLoader(const ForwardData& data, const Gradients* gradients, const Tile* tiles, int count,
             int width, Scratch& scratch)
      : weights(data, tiles, count),
        data_(data),
        outputs_(gradients),
        rows_(data.pairs.shape, data.pairs.rules.border, tiles, count, width),
        source_(data.inputs.matches, rows_),
        pitch_(int(divide_up(width, Rows::chunk)) * Rows::chunk),
        gaps_vary_(weights.gaps_vary(data)),
        matches_(scratch.take<Number>(rows_held * pitch_)),
        row_gaps_(scratch.take<GapSteps<Number, States>>(width)),
        scores_(take_rows(scratch)),
        direction_(take_rows(scratch)),
        gradients_(take_rows(scratch)) {
    prepare_source(scratch);
    if (gaps_vary_ || width == 0) return;
    const KernelInputs& inputs = data.inputs;
    scores_.open[0] = rows_.of_pairs(inputs.open);
    scores_.extend[0] = rows_.of_pairs(inputs.extend);
    StepScores<Values> direction{};
    if constexpr (Number::is_dual)
      direction = StepScores<Values>{Values{}, rows_.of_pairs(inputs.direction.open),
                                     rows_.of_pairs(inputs.direction.extend)};
    gap_ = weights.gap(at(scores_, 0), direction);
    gap_steps_ = weights.gap_steps(gap_);
  }
  SimdLoader(const SimdLoader&) = delete;
  SimdLoader& operator=(const SimdLoader&) = delete;

  /// The weights of one row.
  struct RowSteps {
    const Number* matches;
    const GapSteps<Number, States>* gaps;
    /// 0 if the gaps are the same all along.
    std::ptrdiff_t gap_stride;

    SOFTSW_INLINE Steps<Number, States> operator()(std::ptrdiff_t j) const {
      const auto& gap = gaps[j * gap_stride];
      return {matches[j], gap.down, gap.across};
    }
  };

  /// From now on the match weights of each row, from `first`, stay in `rows` for the way back.
  /// A row may overrun into the next, and the last by less than a chunk.
  void keep_matches(Number* rows, int first, int pitch) {
    matches_ = rows;
    first_kept_ = first;
    kept_stride_ = pitch;
  }

  /// If so, a row's steps stay valid while the next is loaded.
  [[nodiscard]] bool has_even_gaps() const {
    return !gaps_vary_ && !data_.pairs.rules.has_free_ends && !weights.bounds.crosses_band_edge();
  }

  template <Pass Which>
  [[nodiscard]] RowSteps load(int i) const {
    Number* matches = matches_ + (i - first_kept_) * kept_stride_;
    if (kept_stride_ == 0) matches += start_of(i);
    if (Which == Pass::forward) {
      weigh_matches(i, matches);
    } else if (outputs_->counts_gaps()) {
      source_.read(i, scores_.match + start_of(i));
    }
    if (!gaps_vary_ && !weights.bounds.crosses_band_edge() &&
        !(data_.pairs.rules.has_free_ends && weights.bounds.has_free_steps(i))) {
      return {matches, &gap_steps_, 0};
    }
    weigh_gaps(i);
    return {matches, row_gaps_, 1};
  }

  [[nodiscard]] SOFTSW_INLINE StepScores<Values> scores(int i, std::ptrdiff_t j) const {
    const auto gap = gaps_vary_ ? j : 0;
    return {scores_.match[start_of(i) + j], scores_.open[gap], scores_.extend[gap]};
  }

  SOFTSW_INLINE void put_match(int i, std::ptrdiff_t j, Values value) const {
    gradients_.match[start_of(i) + j] = value;
  }

  SOFTSW_INLINE void put_gaps(int i, std::ptrdiff_t j, Values opens, Values extensions) const {
    gradients_.open[start_of(i) + j] = opens;
    gradients_.extend[start_of(i) + j] = extensions;
  }

  /// Writes what was put for row i.
  void flush(int i) const {
    const auto start = start_of(i);
    source_.write(outputs_->matches, i, gradients_.match + start);
    if (outputs_->open.is_per_cell()) rows_.write(outputs_->open, i, gradients_.open + start, true);
    if (outputs_->extend.is_per_cell())
      rows_.write(outputs_->extend, i, gradients_.extend + start, true);
  }

 private:
  static constexpr int rows_held = waits_on_neighbour ? 2 : 1;

  /// Where row i lies in a buffer.
  [[nodiscard]] SOFTSW_INLINE std::ptrdiff_t start_of(int i) const {
    return (i & (rows_held - 1)) * pitch_;
  }

  SOFTSW_OUTLINE void prepare_source(Scratch& scratch) {
    // Only such a weight is one value, as a score is.
    if constexpr (is_block_float<Number> && !Number::is_dual) {
      has_weights_ = source_.prepare_weights(
          scratch, [&](Values score) { return weights.weight(score, Values{}).mantissa; });
    }
    if (!has_weights_ || (outputs_ != nullptr && outputs_->counts_gaps()))
      source_.prepare_scores(scratch);
  }

  StepScores<Values*> take_rows(Scratch& scratch) const {
    const auto take = [&] { return scratch.take<Values>(rows_held * pitch_); };
    return {take(), take(), take()};
  }

  SOFTSW_INLINE static StepScores<Values> at(const StepScores<Values*>& rows, int j) {
    return {Values{}, rows.open[j], rows.extend[j]};
  }

  [[nodiscard]] SOFTSW_INLINE StepScores<Values> direction_at(int j) const {
    return Number::is_dual ? at(direction_, j) : StepScores<Values>{};
  }

  SOFTSW_OUTLINE void weigh_matches(int i, Number* matches) const {
    const int width = rows_.width();
    if (has_weights_) {
      source_.read_weights(i, reinterpret_cast<Values*>(matches));
    } else {
      exponentiate(i, matches);
    }
    if (weights.bounds.crosses_band_edge()) {
      for (int j = 0; j < width; ++j) matches[j] = weights.in_band(matches[j], i, j);
    }
    if (data_.inputs.matches.taken.given()) mask_taken(i, matches);
    if (data_.pairs.rules.border == 0) return;
    for (int j = 0; j < (i == 0 ? width : 1); ++j) matches[j] = weights.on_border(matches[j], i, j);
  }

  SOFTSW_OUTLINE void mask_taken(int i, Number* matches) const {
    for (int lane = 0; lane < lanes; ++lane) {
      const Rectangle& place = rows_.places()[lane];
      data_.inputs.matches.taken.each_in_row(
          place.pair, place.first_row + i, place.first_column, place.columns,
          [&](int j) { set_single(matches[j], lane, Number::Single::zero()); });
    }
  }

  /// In a short loop of their own, the processor overlaps many exponentials, and meanwhile fetches
  /// the next scores.
  SOFTSW_INLINE void exponentiate(int i, Number* matches) const {
    constexpr int ways = 4;
    const StepWeights<Number, States> own = weights;  // No store can alias a copy.
    Values* scores = scores_.match;
    Values* direction = direction_.match;
    if constexpr (Number::is_dual) rows_.read(data_.inputs.direction.match, i, direction);
    source_.template stream<ways>(i, scores, [&](int j) SOFTSW_LAMBDA {
      own.template weigh<ways>(scores + j, direction + j, matches + j);
    });
  }

  SOFTSW_OUTLINE void weigh_gaps(int i) const {
    const auto& bounds = weights.bounds;
    const int last = std::exchange(row_of_gaps_, i);
    const int width = rows_.width();
    const auto weigh = [&](int j) SOFTSW_LAMBDA {
      const auto gap = gaps_vary_ ? weights.gap(at(scores_, j), direction_at(j)) : gap_;
      assign(row_gaps_[j], weights.gap_steps(gap, i, j));
    };
    if (gaps_vary_) read_gaps(i);
    if (gaps_vary_ || std::abs(i - last) > 1 || bounds.is_special_row(i) ||
        bounds.is_special_row(last)) {
      for (int j = 0; j < width; ++j) weigh(j);
      return;
    }
    // From one row to the next, only one column of each lane crosses each edge of the band.
    for (int side = 0; bounds.crosses_band_edge() && side < 2 * lanes; ++side) {
      const Band band = bounds.band(side / 2);
      const std::int64_t j =
          side % 2 == 0 ? smaller(i, last) + band.lowest : bigger(i, last) + band.highest;
      if (j >= 0 && j < width) weigh(int(j));
    }
  }

  void read_gaps(int i) const {
    rows_.read(data_.inputs.open, i, scores_.open);
    rows_.read(data_.inputs.extend, i, scores_.extend);
    if constexpr (Number::is_dual) {
      rows_.read(data_.inputs.direction.open, i, direction_.open);
      rows_.read(data_.inputs.direction.extend, i, direction_.extend);
    }
  }

  const ForwardData& data_;
  const Gradients* outputs_;
  Rows rows_;
  LaneScores<Real, lanes> source_;
  bool has_weights_ = false;
  int pitch_;
  bool gaps_vary_;
  Number* matches_;
  int first_kept_ = 0;
  int kept_stride_ = 0;
  GapSteps<Number, States>* row_gaps_;
  mutable int row_of_gaps_ = -2;
  StepScores<Values*> scores_;
  StepScores<Values*> direction_;
  StepScores<Values*> gradients_;
  typename StepWeights<Number, States>::Gap gap_{};
  GapSteps<Number, States> gap_steps_{};
};

}  // namespace softsw::detail
