#pragma once

#include "tile/step_weights.hpp"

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
        gaps_vary_(weights.gaps_vary(data)),
        first_gap_(gaps_vary_ ? Gap{} : gap(0, 0)) {}

  [[nodiscard]] SOFTSW_INLINE Real read(const ArrayRef& array, int i, int j) const {
    return array.read<Real>(tile_.pair, row_of(i), column_of(j));
  }

  [[nodiscard]] SOFTSW_INLINE Real match_score(int i, int j) const {
    if (weights.bounds.is_border(i, j)) return 0;
    return data_.inputs.matches.at<Real>(tile_.pair, row_of(i), column_of(j));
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
    const auto gaps = weights.gap_steps(gaps_vary_ ? gap(i, j) : first_gap_, i, j);
    return {weights.on_border(match, i, j), gaps.down, gaps.across};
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

 private:
  using Gap = typename StepWeights<Number, States>::Gap;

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
