#pragma once

// One path, followed from its end to its start. In MaxPlus each choice takes the first of the best
// options, and in weights it is drawn in proportion to them.

#include <softsw/detail/recurrence.hpp>
#include "tile/data.hpp"

#include <cstdint>

namespace softsw::detail {

/// SplitMix64: each draw is a hash of the key and a counter.
class Random {
 public:
  SOFTSW_INLINE Random(std::uint64_t seed, std::uint64_t pair, std::uint64_t sample)
      : counter_(hash(hash(hash(seed + increment) + pair) + sample)) {}

  /// In (0, 1].
  SOFTSW_INLINE double uniform() {
    return double((hash(counter_ += increment) >> 11) + 1) * 0x1p-53;
  }

 private:
  static constexpr std::uint64_t increment = 0x9e3779b97f4a7c15;

  SOFTSW_INLINE static std::uint64_t hash(std::uint64_t x) {
    x = (x ^ (x >> 30)) * 0xbf58476d1ce4e5b9;
    x = (x ^ (x >> 27)) * 0x94d049bb133111eb;
    return x ^ (x >> 31);
  }

  std::uint64_t counter_;
};

/// A choice takes the first option at which the running sum reaches this.
SOFTSW_INLINE Wide<double> threshold(const Wide<double>& total, Random& random) {
  return total * Wide<double>{random.uniform(), 0}.normalised();
}

SOFTSW_INLINE MaxPlus<> threshold(MaxPlus<> total, Random& /*random*/) { return total; }

/// Chooses among `count` options, of which at least one has weight.
template <class WeightOf>
SOFTSW_INLINE std::int64_t choose(std::int64_t count, WeightOf weight_of, Random& random) {
  auto sum = weight_of(0);
  for (std::int64_t option = 1; option < count; ++option) sum = sum + weight_of(option);
  const auto goal = threshold(sum, random);
  std::int64_t option = 0;
  for (sum = weight_of(0); option + 1 < count && !reaches(sum, goal);)
    sum = sum + weight_of(++option);
  return option;
}

/// What is known of the step into a traceback's node. The first three are those of Step.
enum class Phase {
  match,
  down,
  across,
  any,
  later_match,
  /// Any, but it has yet to pay for the match that follows.
  onward,
  seeking
};

/// The tile that a traceback stands on. Tiles look for their tracebacks while others on their
/// diagonal move theirs on, by one diagonal or two. So three diagonals in a row each have an entry
/// of their own, and no launch both reads and writes one.
struct TracebackKey {
  std::int64_t tiles[3];

  [[nodiscard]] SOFTSW_INLINE bool came_to(const Tiling& tiling, const Tile& tile) const {
    return tiles[(tile.down + tile.across) % 3] == tiling.key_at(tile.first_row, tile.first_column);
  }

  SOFTSW_INLINE void move_to(const Tiling& tiling, std::int64_t row, std::int64_t column) {
    const TileSize size = tiling.size();
    tiles[(row / size.rows + column / size.columns) % 3] = tiling.key_at(row, column);
  }
};

template <class Number>
struct Traceback : TracebackKey {
  Phase phase;
  /// -1 once its path is whole.
  std::int64_t row;
  std::int64_t column;
  Random random;
  /// While it seeks its end along a row: the row's sum there.
  Number end_sum;
  /// Its end and its steps so far.
  Path path;
};

/// Whether a pass has anything to do on a tile. For derivatives, a pair's last tile is left to the
/// backward pass, which starts by computing it.
SOFTSW_INLINE bool has_work(const ForwardData& data, const Tile& tile) {
  if (data.forward.changes.given()) return data.forward.changes.reach(tile);
  return tile.rows == 0 || !tile.is_last() || data.how.goal == Goal::score ||
         data.how.of(tile.pair).traces();
}

SOFTSW_INLINE bool has_work(const BackwardData& data, const Tile& tile) {
  if (tile.rows == 0 || !data.how.of(tile.pair).traces()) return tile.rows > 0;
  const Tracebacks& all = data.tracebacks;
  for (int nth = 0; nth < all.count; ++nth) {
    if (all.states.at<TracebackKey>(tile.pair, nth).came_to(data.pairs.tiling, tile)) return true;
  }
  return false;
}

/// Hands over a path whose steps were written from last to first.
SOFTSW_INLINE void deliver(const ForwardData& data, const Tracebacks& tracebacks, std::int64_t pair,
                           int nth, Path path) {
  if (data.how.goal == Goal::hessian_product && data.forward.score.has_data()) {
    data.forward.score.write(pair, 0, 0, path.steps > 0 || is_nan(path.score) ? path.score : 0);
  }
  if (!data.how.decodes()) return;
  if (tracebacks.span_factors.data != nullptr)
    path.score *= tracebacks.span_factors.at<double>(pair);
  const std::int64_t number = tracebacks.first_path + nth;
  tracebacks.paths.at(pair, number) = path;
  for (std::int64_t step = 0; tracebacks.steps.data != nullptr && step < path.steps / 2; ++step) {
    char& first = tracebacks.steps.at(pair, number, step);
    char& last = tracebacks.steps.at(pair, number, path.steps - 1 - step);
    const char swapped = first;
    first = last;
    last = swapped;
  }
}

/// The sum of a row, from the start of its block to the right edge of the nth tile.
template <class Number>
SOFTSW_INLINE Number checkpointed_sum(const ForwardData& data, std::int64_t pair, std::int64_t row,
                                      std::int64_t nth) {
  // It follows the node and the diagonal of a Row.
  return (&data.forward.edges.rows.at<Number>(pair, row, nth))[data.pairs.rules.states + 1];
}

/// A row's part of a sum block, from the first to the last of the tiles that it crosses.
struct RowInBlock {
  std::int64_t row;
  std::int64_t first;
  std::int64_t last;
};

/// Visits them in order, until `visit` returns true.
template <class Visit>
SOFTSW_INLINE void each_row_in_block(const ForwardData& data, std::int64_t pair, Visit visit) {
  const Pairs& pairs = data.pairs;
  const Tiling tiling = pairs.tiling_of(pair);
  const std::int64_t rows = pairs.nodes[pair].columns > 0 ? pairs.nodes[pair].rows : 0;
  const int tiles_per_block =
      data.how.sums_by_tile() ? 1 : bigger(sum_block_columns<double> / tiling.size().columns, 1);
  for (std::int64_t top = 0; top < rows; top += tiling.size().rows) {
    const std::int64_t first = tiling.first_across(top);
    const std::int64_t last = tiling.last_across(top);
    const std::int64_t first_block = first - first % tiles_per_block;
    for (std::int64_t row = top; row < smaller(top + tiling.size().rows, rows); ++row) {
      for (std::int64_t start = first_block; start <= last; start += tiles_per_block) {
        if (visit(
                RowInBlock{row, bigger(start, first), smaller(start + tiles_per_block - 1, last)}))
          return;
      }
    }
  }
}

/// Whether alignments of this weight are worth tracing.
template <class Number>
SOFTSW_INLINE bool suffices(const Number& weight, const Tracebacks& tracebacks, std::int64_t pair) {
  if constexpr (is_max_plus<Number>) {
    return weight.score > tracebacks.least_score.read(pair);
  } else {
    return !reaches(Number::zero(), weight);
  }
}

SOFTSW_INLINE TilePeak peak_of(const ForwardData& data, const Tile& tile) {
  TilePeak peak{-Format<double>::infinity, tile.first_row};
  for (auto row = tile.first_row; row < tile.first_row + tile.rows; ++row) {
    const double score = checkpointed_sum<MaxPlus<>>(data, tile.pair, row, tile.across).score;
    if (score > peak.score) peak = {score, row};
  }
  return peak;
}

/// As `choose_end` would, for a later hit. It reads only the tiles that were computed again.
SOFTSW_INLINE bool choose_later_end(const ForwardData& data, const Tracebacks& tracebacks,
                                    std::int64_t pair, Traceback<MaxPlus<>>& traceback) {
  const Tiling tiling = data.pairs.tiling_of(pair);
  const TileChanges& changes = data.forward.changes;
  TilePeak best{data.pairs.rules.counts_empty ? 0 : -Format<double>::infinity, -1};
  for (std::int64_t level = 0; level < tiling.diagonals(); ++level) {
    const Diagonal diagonal = tiling.diagonal(level);
    for (std::int64_t nth = 0; nth < diagonal.count; ++nth) {
      const Tile tile = diagonal.tile(nth, pair, data.pairs.nodes[pair], data.pairs.band(pair));
      auto& peak = changes.peaks.at<TilePeak>(pair, nth, level);
      if (peak.row < 0 || changes.reach(tile)) peak = peak_of(data, tile);
      if (peak.score < best.score || (peak.score == best.score && peak.row >= best.row)) continue;
      best = peak;
      traceback.column = tile.first_column;
    }
  }
  traceback.phase = Phase::seeking;
  traceback.end_sum = {best.score};
  traceback.row = best.row;
  return best.row >= 0 && suffices(traceback.end_sum, tracebacks, pair);
}

/// Puts a local path's traceback on the row and the tile in which it ends. Returns false for the
/// empty alignment, which comes first.
template <class Number>
SOFTSW_INLINE bool choose_end(const ForwardData& data, const Tracebacks& tracebacks,
                              std::int64_t pair, Traceback<Number>& traceback) {
  if constexpr (is_max_plus<Number>) {
    if (data.forward.changes.given()) return choose_later_end(data, tracebacks, pair, traceback);
  }
  const auto sum_of = [&](const RowInBlock& part) SOFTSW_LAMBDA {
    return checkpointed_sum<Number>(data, pair, part.row, part.last);
  };
  const Number empty = data.pairs.rules.counts_empty ? Number::one() : Number::zero();
  Number sum = empty;
  each_row_in_block(data, pair, [&](const RowInBlock& part) SOFTSW_LAMBDA {
    sum = sum + sum_of(part);
    return false;
  });
  const Number goal = threshold(sum, traceback.random);
  if (!suffices(sum, tracebacks, pair) || reaches(empty, goal)) return false;

  RowInBlock chosen{};
  sum = empty;
  each_row_in_block(data, pair, [&](const RowInBlock& part) SOFTSW_LAMBDA {
    chosen = part;
    sum = sum + sum_of(part);
    return reaches(sum, goal);
  });
  traceback.phase = Phase::seeking;
  traceback.end_sum = threshold(sum_of(chosen), traceback.random);
  for (chosen.last = chosen.first; !reaches(sum_of(chosen), traceback.end_sum);) ++chosen.last;
  traceback.row = chosen.row;
  traceback.column = chosen.last * data.pairs.tiling.size().columns;
  return true;
}

/// Puts a pair's nth traceback on the tile in which its path ends.
template <class Number>
SOFTSW_INLINE void start_traceback(const ForwardData& data, const Tracebacks& tracebacks,
                                   std::int64_t pair, int nth) {
  const auto total = data.forward.totals.at<Number>(pair);
  tracebacks.states.at<TracebackKey>(pair, nth) = {{-1, -1, -1}};
  if (tracebacks.columns.data != nullptr && tracebacks.first_path + nth == 0) {
    for (auto row = data.pairs.shape.rows; row-- > 0;) tracebacks.columns.at(pair, row) = -1;
  }
  if (!reaches(total, total) || !suffices(total, tracebacks, pair)) {
    const double score = reaches(total, total) ? -Format<double>::infinity : Format<double>::nan;
    return deliver(data, tracebacks, pair, nth, {0, 0, 0, 0, 0, score});
  }
  const PairLengths nodes = data.pairs.nodes[pair];
  auto& traceback = tracebacks.states.at<Traceback<Number>>(pair, nth);
  traceback.random =
      Random(tracebacks.seed, tracebacks.first_pair + pair, tracebacks.first_path + nth);
  traceback.path = {0, nodes.rows - 1, 0, nodes.columns - 1, 0, 0};
  traceback.phase = Phase::any;
  traceback.row = nodes.rows - 1;
  traceback.column = nodes.columns - 1;

  if (data.pairs.rules.border == 0 && !choose_end(data, tracebacks, pair, traceback))
    return deliver(data, tracebacks, pair, nth, {});
  traceback.move_to(data.pairs.tiling, traceback.row, traceback.column);
}

}  // namespace softsw::detail
