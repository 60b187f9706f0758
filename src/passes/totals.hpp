#pragma once

// From the rows' sums to a pair's total weight, and its score.

#include "passes/batch.hpp"

namespace softsw::detail {

SOFTSW_INLINE void conclude(const Batch& batch, std::int64_t pair, MaxPlus<> total) {
  if (!is_valid_temperature(batch.temperature.read()) && batch.temperature.read() != 0) {
    total.score = Format<double>::nan;
  }
  if (batch.goal != Goal::score) batch.totals.at<MaxPlus<>>(pair) = total;
  if (batch.score.has_data()) batch.score.write(pair, 0, 0, total.score);
}

/// The score of a dual total is its derivative.
template <bool IsDual>
SOFTSW_INLINE void conclude(const Batch& batch, std::int64_t pair, Wide<double, 1, IsDual> total) {
  using Total = Wide<double, 1, IsDual>;
  total = total.normalised();
  // Beside so great a weight, a path through a mask could matter.
  if (total.exponent > Total::Limits::step / 2)
    total.mantissa = total.mantissa * Format<double>::nan;
  if (batch.goal != Goal::score) batch.totals.at<Total>(pair) = total;
  if (!batch.score.has_data()) return;

  const double t = batch.temperature.read();
  const Wide<double> weight{value_of(total.mantissa), total.exponent};
  double score = batch.arithmetic() == Arithmetic::single_precision
                     ? Temperature<float>(float(t)).score(weight)
                     : Temperature<double>(t).score(weight);
  if constexpr (IsDual) {
    score = weight.mantissa == 0 ? 0
                                 : total.mantissa.slope / weight.mantissa +
                                       batch.temperature_direction.read() * score / t;
  }
  batch.score.write(pair, 0, 0, score);
}

/// Takes `sum_of(i)`, the sum of each of a tile's rows. A pair's last tile concludes it.
template <class Number, class SumOfRow>
SOFTSW_INLINE void collect(const Batch& batch, const Tile& tile, SumOfRow sum_of) {
  using Total = typename Number::Total;
  constexpr int band_width = band_columns<typename Number::Real>;
  const bool is_last = tile.ends_rows && tile.ends_columns;
  if (batch.rules.ending == Ending::corner) {
    if (is_last) conclude(batch, tile.pair, held_as<Total>(sum_of(tile.rows - 1)));
    return;
  }
  if (!tile.ends_columns && (tile.first_column + tile.columns) % band_width != 0) return;

  const std::int64_t band = tile.first_column / band_width;
  Total total = tile.down == 0 ? Total::zero() : batch.bands.at<Total>(tile.pair, band);
  for (int i = 0; i < tile.rows; ++i) total = total + held_as<Total>(sum_of(i));
  if (!is_last) {
    batch.bands.at<Total>(tile.pair, band) = total;
    return;
  }
  for (std::int64_t earlier = 0; earlier < band; ++earlier) {
    total = total + batch.bands.at<Total>(tile.pair, earlier);
  }
  conclude(batch, tile.pair, batch.rules.counts_empty ? total + Total::one() : total);
}

}  // namespace softsw::detail
