#pragma once

// From the rows' sums to a pair's total weight, and its score.

#include "passes/batch.hpp"

namespace softsw::detail {

SOFTSW_INLINE void conclude(const Batch& batch, std::int64_t pair, MaxPlus<> total) {
  const double t = batch.temperature.read();
  if ((!is_valid_temperature(t) && t != 0) || batch.stored_lengths.are_bad(pair, batch.shape)) {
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
  if (total.exponent > Total::Limits::step / 2 || batch.stored_lengths.are_bad(pair, batch.shape))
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

/// `total` is that of a band's rows, down to the last of the tile.
template <class Total>
SOFTSW_INLINE void end_band(const Batch& batch, const Tile& tile, std::int64_t band, Total total) {
  if (!tile.is_last()) {
    batch.bands.at<Total>(tile.pair, band) = total;
    return;
  }
  for (std::int64_t earlier = 0; earlier < band; ++earlier) {
    total = total + batch.bands.at<Total>(tile.pair, earlier);
  }
  conclude(batch, tile.pair, batch.rules.counts_empty ? total + Total::one() : total);
}

template <class Crew, class SumOfRow>
SOFTSW_INLINE void sum_bands(const Batch& batch, const Crew& crew, SumOfRow sum_of) {
  using Number = decltype(sum_of(0));
  using Total = typename Number::Total;
  constexpr int band_width = band_columns<typename Number::Real>;
  const auto ends_band = [&](const Tile& tile) {
    if (batch.pass == Pass::backward) return tile.is_last();
    return tile.ends_columns || (tile.first_column + tile.columns) % band_width == 0;
  };
  Total totals[Crew::lanes] = {};
  int rows[Crew::lanes] = {};
  for (int lane = 0; lane < crew.count(); ++lane) {
    const Tile& tile = crew.tile(lane);
    if (!ends_band(tile)) continue;
    rows[lane] = tile.rows;
    totals[lane] = tile.down == 0
                       ? Total::zero()
                       : batch.bands.at<Total>(tile.pair, tile.first_column / band_width);
  }
  // Each sum waits on the one before, so the lanes take turns.
  for (int i = 0; i < crew.height(); ++i) {
    const Number sums = sum_of(i);
    for (int lane = 0; lane < Crew::lanes; ++lane) {
      if (i < rows[lane]) totals[lane] = totals[lane] + held_as<Total>(sums.lane(lane));
    }
  }
  for (int lane = 0; lane < crew.count(); ++lane) {
    const Tile& tile = crew.tile(lane);
    if (ends_band(tile)) end_band(batch, tile, tile.first_column / band_width, totals[lane]);
  }
}

/// Takes `sum_of(i)`, the sums of row i of the crew's tiles. A pair's last tile concludes it, and
/// changes nothing else. In a backward pass, the other tiles have had their turn.
template <class Crew, class SumOfRow>
SOFTSW_INLINE void collect(const Batch& batch, const Crew& crew, SumOfRow sum_of) {
  using Total = typename decltype(sum_of(0))::Total;
  crew.each(1, [&](int /*once*/) {
    if (batch.rules.ending != Ending::corner) return sum_bands(batch, crew, sum_of);
    for (int lane = 0; lane < crew.count(); ++lane) {
      const Tile& tile = crew.tile(lane);
      if (!tile.is_last()) continue;
      conclude(batch, tile.pair, held_as<Total>(sum_of(tile.rows - 1).lane(lane)));
    }
  });
}

}  // namespace softsw::detail
