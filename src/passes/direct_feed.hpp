#pragma once

#include "passes/weigher.hpp"

namespace softsw::detail {

/// Gives a sweep the steps of one tile, reading the caller's arrays cell by cell.
template <class Number, int States>
class DirectFeed {
  using Real = typename Number::Real;

 public:
  const Weigher<Number, States> weigher;

  SOFTSW_INLINE DirectFeed(const Batch& batch, const Tile& tile)
      : weigher(batch, &tile, 1),
        batch_(batch),
        tile_(tile),
        gaps_vary_(weigher.gaps_vary(batch)),
        first_gap_(gaps_vary_ ? Gap{} : gap(0, 0)) {}

  [[nodiscard]] SOFTSW_INLINE Real read(const Reals& array, int i, int j) const {
    return array.read<Real>(tile_.pair, row_of(i), column_of(j));
  }

  [[nodiscard]] SOFTSW_INLINE Real match_score(int i, int j) const {
    if (weigher.frame.is_border(i, j)) return 0;
    return batch_.match_score<Real>(tile_.pair, row_of(i), column_of(j));
  }

  [[nodiscard]] SOFTSW_INLINE ByKind<Real> scores(int i, int j) const {
    const auto& arrays = batch_.scores;
    return {match_score(i, j), read(arrays.open, i, j), read(arrays.extend, i, j)};
  }

  [[nodiscard]] SOFTSW_INLINE Steps<Number, States> steps(int i, int j, Real score) const {
    const Number match = weigher.weight(score, direction(batch_.direction.match, i, j));
    const auto gaps = weigher.gap_steps(gaps_vary_ ? gap(i, j) : first_gap_, i, j);
    return {weigher.on_border(match, i, j), gaps.down, gaps.across};
  }

  [[nodiscard]] SOFTSW_INLINE Steps<Number, States> steps(int i, int j) const {
    return steps(i, j, match_score(i, j));
  }

  /// A single thread computes a weight again sooner than it would fetch it.
  SOFTSW_INLINE void keep_matches(Number* /*rows*/, int /*first*/, int /*pitch*/) {}

  /// Writes a node's derivative, unless the node is on the border.
  SOFTSW_INLINE void write(const Reals& array, int i, int j, double value, bool adds) const {
    if (weigher.frame.is_border(i, j)) return;
    if (adds) value += array.read(tile_.pair, row_of(i), column_of(j));
    array.write(tile_.pair, row_of(i), column_of(j), value);
  }

  SOFTSW_INLINE void put_match(int i, int j, double value) const {
    if (weigher.frame.is_border(i, j)) return;
    const std::int64_t pair = tile_.pair;
    const std::int64_t row = row_of(i);
    const std::int64_t column = column_of(j);
    if (batch_.gradients.match.has_data()) batch_.gradients.match.write(pair, row, column, value);
    if (batch_.table_gradient.has_data()) batch_.count_of(pair, row, column) += value;
    if (batch_.probes.given() && batch_.probes.column(pair, row) == column) {
      batch_.probes.posterior.write(pair, row, 0, value);
    }
  }

  SOFTSW_INLINE void put_gaps(int i, int j, double opens, double extensions) const {
    const auto& gradients = batch_.gradients;
    if (gradients.open.is_per_cell()) write(gradients.open, i, j, opens, true);
    if (gradients.extend.is_per_cell()) write(gradients.extend, i, j, extensions, true);
  }

 private:
  using Gap = typename Weigher<Number, States>::Gap;

  [[nodiscard]] SOFTSW_INLINE std::int64_t row_of(int i) const {
    return batch_.cell(tile_.first_row + i);
  }

  [[nodiscard]] SOFTSW_INLINE std::int64_t column_of(int j) const {
    return batch_.cell(tile_.first_column + j);
  }

  [[nodiscard]] SOFTSW_INLINE Real direction(const Reals& array, int i, int j) const {
    return Number::is_dual ? read(array, i, j) : 0;
  }

  [[nodiscard]] SOFTSW_INLINE Gap gap(int i, int j) const {
    const auto& along = batch_.direction;
    return weigher.gap({0, read(batch_.scores.open, i, j), read(batch_.scores.extend, i, j)},
                       {0, direction(along.open, i, j), direction(along.extend, i, j)});
  }

  const Batch& batch_;
  const Tile& tile_;
  bool gaps_vary_;
  Gap first_gap_;
};

}  // namespace softsw::detail
