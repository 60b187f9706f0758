#pragma once

#include "tile/step_weights.hpp"
#include "tile/transition_scores.hpp"

namespace softsw::detail {

/// Gives a sweep the steps of one tile, reading the caller's arrays cell by cell.
template <class Number, int States>
class DirectLoader {
  using Real = typename Number::Real;

 public:
  const StepWeights<Number, States> weights;

  SOFTSW_INLINE DirectLoader(const ForwardData& data, const Tile& tile,
                             const Gradients* gradients = nullptr)
      : weights(data, &tile, 1),
        data_(data),
        tile_(tile),
        gradients_(gradients),
        gaps_vary_(States == general_states || weights.gaps_vary(data)),
        first_gap_(gaps_vary_ ? Gap{} : gap(0, 0)) {}

  [[nodiscard]] SOFTSW_INLINE Real read(const ArrayRef& array, int i, int j) const {
    return array.read<Real>(tile_.pair, row_of(i), column_of(j));
  }

  [[nodiscard]] SOFTSW_INLINE Real match_score(int i, int j) const {
    if (weights.bounds.is_border(i, j)) return 0;
    const Real score = data_.inputs.matches.at<Real>(tile_.pair, row_of(i), column_of(j));
    return warps() ? data_.pairs.rules.sign() * score : score;
  }

  /// Of the sweeps for time warping, only the traceback comes here.
  [[nodiscard]] SOFTSW_INLINE bool warps() const {
    return States == 1 && is_max_plus<Number> && data_.pairs.rules.warping != Warping::none;
  }

  [[nodiscard]] SOFTSW_INLINE Real read(const Each<ArrayRef>& arrays, int transition, int i,
                                        int j) const {
    const int border = data_.pairs.rules.border;
    return cells().template read<Real>(arrays.of[transition], transition,
                                       tile_.first_row + i - border,
                                       tile_.first_column + j - border);
  }

  [[nodiscard]] SOFTSW_APART Each<Real> transition_scores(int i, int j) const {
    Each<Real> all;
    for (int t = 0; t < Transition::count; ++t) all.of[t] = read(data_.inputs.transitions, t, i, j);
    return all;
  }

  [[nodiscard]] SOFTSW_INLINE StepScores<Real> scores(int i, int j) const {
    const auto& arrays = data_.inputs;
    return {match_score(i, j), read(arrays.open, i, j), read(arrays.extend, i, j)};
  }

  [[nodiscard]] SOFTSW_INLINE Steps<Number, States> steps(int i, int j, Real score) const {
    Number match = weights.weight(score, direction(data_.inputs.direction.match, i, j));
    if (weights.bounds.crosses_band_edge()) match = weights.in_band(match, i, j);
    if (const TakenCells& taken = data_.inputs.matches.taken; taken.given()) {
      taken.each_in_row(tile_.pair, row_of(i), column_of(j), 1,
                        [&](int /*k*/) SOFTSW_LAMBDA { match = Number::zero(); });
    }
    match = weights.on_border(match, i, j);
    if constexpr (States == general_states) {
      return transitions(i, j).with(match);
    } else {
      if (!warps()) return weights.gap_steps(gaps_vary_ ? gap(i, j) : first_gap_, i, j).with(match);
      const bool goes_across = data_.pairs.rules.warping == Warping::dtw;
      return {match, {{match}}, {{goes_across ? match : Number::zero()}}};
    }
  }

  [[nodiscard]] SOFTSW_INLINE Steps<Number, States> steps(int i, int j) const {
    return steps(i, j, match_score(i, j));
  }

  /// A single thread computes a weight again sooner than it would fetch it.
  SOFTSW_INLINE void keep_matches(Number* /*rows*/, int /*first*/, int /*pitch*/) {}

  /// Writes a node's derivative, unless the node is on the border.
  SOFTSW_INLINE void write(const ArrayRef& array, int i, int j, double value, bool adds) const {
    if (weights.bounds.is_border(i, j)) return;
    if (adds) value += array.read(tile_.pair, row_of(i), column_of(j));
    array.write(tile_.pair, row_of(i), column_of(j), value);
  }

  SOFTSW_INLINE void put_match(int i, int j, double value) const {
    if (!weights.bounds.is_border(i, j))
      gradients_->matches.put(tile_.pair, row_of(i), column_of(j), value);
  }

  SOFTSW_INLINE void put_gaps(int i, int j, double opens, double extensions) const {
    const auto& gradients = *gradients_;
    if (gradients.open.is_per_cell()) write(gradients.open, i, j, opens, true);
    if (gradients.extend.is_per_cell()) write(gradients.extend, i, j, extensions, true);
  }

  SOFTSW_APART void put_transition(int transition, int i, int j, double value) const {
    const int border = data_.pairs.rules.border;
    cells().add(gradients_->transitions.of[transition], transition, tile_.first_row + i - border,
                tile_.first_column + j - border, value);
  }

 private:
  using Gap = typename StepWeights<Number, States>::Gap;

  [[nodiscard]] SOFTSW_INLINE TransitionCells cells() const {
    return {tile_.pair, data_.pairs.lengths(tile_.pair)};
  }

  [[nodiscard]] SOFTSW_APART GapSteps<Number, general_states> transitions(int i, int j) const {
    const KernelInputs& inputs = data_.inputs;
    GapSteps<Number, general_states> all;
    SOFTSW_NO_UNROLL
    for (int t = 0; t < Transition::count; ++t) {
      all.of[t] = weights.transition_weight(
          t, read(inputs.transitions, t, i, j),
          Number::is_dual ? read(inputs.transition_directions, t, i, j) : 0);
    }
    weights.free_and_bound(all, i, j);
    return all;
  }

  [[nodiscard]] SOFTSW_INLINE std::int64_t row_of(int i) const {
    return data_.pairs.cell(tile_.first_row + i);
  }

  [[nodiscard]] SOFTSW_INLINE std::int64_t column_of(int j) const {
    return data_.pairs.cell(tile_.first_column + j);
  }

  [[nodiscard]] SOFTSW_INLINE Real direction(const ArrayRef& array, int i, int j) const {
    return Number::is_dual ? read(array, i, j) : 0;
  }

  [[nodiscard]] SOFTSW_INLINE Gap gap(int i, int j) const {
    const auto& along = data_.inputs.direction;
    return weights.gap({0, read(data_.inputs.open, i, j), read(data_.inputs.extend, i, j)},
                       {0, direction(along.open, i, j), direction(along.extend, i, j)});
  }

  const ForwardData& data_;
  const Tile& tile_;
  const Gradients* gradients_;
  bool gaps_vary_;
  Gap first_gap_;
};

}  // namespace softsw::detail
