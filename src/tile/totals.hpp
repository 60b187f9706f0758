#pragma once

// From the rows' sums to a pair's total weight, and its score.

#include "tile/data.hpp"

namespace softsw::detail {

template <class Real>
SOFTSW_INLINE void conclude(const ForwardData& data, std::int64_t pair, MaxPlus<> total) {
  const double t = data.how.temperature.read(pair);
  if ((!is_valid_temperature(t) && t != 0) || data.pairs.nodes.are_bad(pair)) {
    total.score = Format<double>::nan;
  }
  if (data.how.goal != Goal::score) data.forward.totals.at<MaxPlus<>>(pair) = total;
  if (data.forward.score.has_data()) data.forward.score.write(pair, 0, 0, total.score);
  if (data.forward.plain_score.has_data()) data.forward.plain_score.write(pair, 0, 0, total.score);
}

/// The score of a dual total is its derivative. The sweep was in Real.
template <class Real, bool IsDual>
SOFTSW_INLINE void conclude(const ForwardData& data, std::int64_t pair,
                            Wide<double, 1, IsDual> total) {
  using Total = Wide<double, 1, IsDual>;
  total = total.normalised();
  const double t = data.how.temperature.read(pair);
  const Temperature<Real> temperature(Real(t), data.how.is_fast);
  if (temperature.outweighs_masks(total.exponent) || data.pairs.nodes.are_bad(pair))
    total.mantissa = total.mantissa * Format<double>::nan;
  if (data.how.goal != Goal::score) data.forward.totals.at<Total>(pair) = total;
  const ArrayRef& plain = data.forward.plain_score;
  if (!data.forward.score.has_data() && !(IsDual && plain.has_data())) return;

  const Wide<double> weight{value_of(total.mantissa), total.exponent};
  double score = temperature.score(weight);
  if constexpr (IsDual) {
    if (plain.has_data()) plain.write(pair, 0, 0, score);
    if (!data.forward.score.has_data()) return;
    score = weight.mantissa == 0 ? 0
                                 : total.mantissa.slope / weight.mantissa +
                                       data.inputs.temperature_direction.read(pair) * score / t;
  }
  data.forward.score.write(pair, 0, 0, score);
}

/// The sum block that a tile is in.
template <class Real>
SOFTSW_INLINE std::int64_t sum_block_of(const ForwardData& data, const Tile& tile) {
  return data.how.sums_by_tile() ? tile.across : tile.first_column / sum_block_columns<Real>;
}

/// Whether a sum block starts at this edge of a tile.
template <class Real>
SOFTSW_INLINE bool parts_sums(const ForwardData& data, std::int64_t column) {
  return data.how.sums_by_tile() || column % sum_block_columns<Real> == 0;
}

/// Whether the tile's right edge is that of a sum block.
template <class Real>
SOFTSW_INLINE bool ends_sum_block(const ForwardData& data, const Tile& tile) {
  return !tile.has_right || parts_sums<Real>(data, tile.first_column + tile.columns);
}

/// The sum of the block's rows above the tile.
template <class Number>
SOFTSW_INLINE auto sum_above(const ForwardData& data, const Tile& tile) {
  using Total = typename Number::Total;
  const std::int64_t block = sum_block_of<typename Number::Real>(data, tile);
  bool is_first = tile.down == 0;
  if (!is_first && !tile.has_above) {
    // The band may have come into the block further left.
    const std::int64_t start = block * sum_block_columns<typename Number::Real>;
    is_first =
        data.how.sums_by_tile() || start - tile.first_row >= data.pairs.band(tile.pair).highest;
  }
  return is_first ? Total::zero() : data.forward.block_sums.at<Total>(tile.pair, block);
}

/// `total` is that of the block's rows, down to the last of the tile.
template <class Real, class Total>
SOFTSW_INLINE void end_sum_block(const ForwardData& data, const Tile& tile, Total total) {
  const std::int64_t block = sum_block_of<Real>(data, tile);
  if (!tile.is_last()) {
    data.forward.block_sums.at<Total>(tile.pair, block) = total;
    return;
  }
  for (std::int64_t earlier = 0; earlier < block; ++earlier) {
    total = total + data.forward.block_sums.at<Total>(tile.pair, earlier);
  }
  conclude<Real>(data, tile.pair, data.pairs.rules.counts_empty ? total + Total::one() : total);
}

template <Pass Which, class Executor, class SumOfRow>
SOFTSW_INLINE void sum_blocks(const ForwardData& data, const Executor& executor, SumOfRow sum_of) {
  using Number = decltype(sum_of(0));
  using Real = typename Number::Real;
  using Total = typename Number::Total;
  const auto ends_block = [&](const Tile& tile) {
    return Which == Pass::forward ? ends_sum_block<Real>(data, tile) : tile.is_last();
  };
  Total totals[Executor::lanes] = {};
  int rows[Executor::lanes] = {};
  for (int lane = 0; lane < executor.count(); ++lane) {
    const Tile& tile = executor.tile(lane);
    if (!ends_block(tile)) continue;
    rows[lane] = tile.rows;
    totals[lane] = sum_above<Number>(data, tile);
  }
  // Each sum waits on the one before, so the lanes take turns.
  for (int i = 0; i < executor.height(); ++i) {
    const Number sums = sum_of(i);
    for (int lane = 0; lane < Executor::lanes; ++lane) {
      if (i < rows[lane]) totals[lane] = totals[lane] + held_as<Total>(sums.lane(lane));
    }
  }
  for (int lane = 0; lane < executor.count(); ++lane) {
    const Tile& tile = executor.tile(lane);
    if (ends_block(tile)) end_sum_block<Real>(data, tile, totals[lane]);
  }
}

/// Takes `sum_of(i)`, the sums of row i of the executor's tiles. A pair's last tile concludes it,
/// and changes nothing else. In a backward pass, the other tiles have had their turn.
template <Pass Which, class Executor, class SumOfRow>
SOFTSW_INLINE void collect(const ForwardData& data, const Executor& executor, SumOfRow sum_of) {
  using Number = decltype(sum_of(0));
  executor.each(1, [&](int /*once*/) {
    if (data.pairs.rules.ending != Ending::corner) return sum_blocks<Which>(data, executor, sum_of);
    for (int lane = 0; lane < executor.count(); ++lane) {
      const Tile& tile = executor.tile(lane);
      if (!tile.is_last()) continue;
      conclude<typename Number::Real>(
          data, tile.pair, held_as<typename Number::Total>(sum_of(tile.rows - 1).lane(lane)));
    }
  });
}

}  // namespace softsw::detail
