#pragma once

// One path, followed from its end to its start. In MaxPlus each choice takes the first of the best
// options, and in weights it is drawn in proportion to them.

#include "passes/batch.hpp"
#include "recurrence/recurrence.hpp"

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

/// What is known of the step into a walker's node. The first three are those of Step.
enum class Phase { match, down, across, any, later_match, seeking };

/// The tile that a walker stands on. Tiles look for their walkers while others on their diagonal
/// move theirs on, by one diagonal or two. So three diagonals in a row each have an entry of their
/// own, and no launch both reads and writes one.
struct WalkerKey {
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
struct Walker : WalkerKey {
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

SOFTSW_INLINE bool holds_walker(const Batch& batch, const Tile& tile) {
  for (int nth = 0; nth < batch.targets.walkers; ++nth) {
    if (batch.walkers.at<WalkerKey>(tile.pair, nth).came_to(batch.tiling, tile)) return true;
  }
  return false;
}

/// Whether a pass has anything to do on a tile. For derivatives, a pair's last tile is left to the
/// backward pass, which starts by computing it.
SOFTSW_INLINE bool has_work(const Batch& batch, const Tile& tile) {
  if (tile.rows == 0) return batch.pass == Pass::forward;
  if (batch.pass == Pass::backward) return !batch.walks() || holds_walker(batch, tile);
  return !tile.is_last() || batch.goal == Goal::score || batch.walks();
}

/// Where a pair's nth walker writes step number `step`.
SOFTSW_INLINE char& step_of(const Batch& batch, std::int64_t pair, int nth, std::int64_t step) {
  const PathTargets& targets = batch.targets;
  const Shape& strides = targets.step_strides;
  return targets.steps[pair * strides.pairs + (targets.first_path + nth) * strides.rows +
                       step * strides.columns];
}

/// Hands over a path whose steps were written from last to first.
SOFTSW_INLINE void deliver(const Batch& batch, std::int64_t pair, int nth, Path path) {
  const PathTargets& targets = batch.targets;
  if (batch.goal == Goal::hessian_product && batch.score.has_data()) {
    batch.score.write(pair, 0, 0, path.steps > 0 || is_nan(path.score) ? path.score : 0);
  }
  if (!batch.decodes()) return;
  if (targets.scales_span_cost) path.score *= batch.peaks.at<double>(pair);
  targets.paths[pair * targets.path_strides.pairs +
                (targets.first_path + nth) * targets.path_strides.rows] = path;
  for (std::int64_t step = 0; targets.steps != nullptr && step < path.steps / 2; ++step) {
    char& first = step_of(batch, pair, nth, step);
    char& last = step_of(batch, pair, nth, path.steps - 1 - step);
    const char swapped = first;
    first = last;
    last = swapped;
  }
}

/// The sum of a row, from the start of its band to the right edge of the nth tile.
template <class Number>
SOFTSW_INLINE Number checkpointed_sum(const Batch& batch, std::int64_t pair, std::int64_t row,
                                      std::int64_t nth) {
  const Slots& rows = batch.forward.rows;
  return batch.rules.states == 1 ? rows.at<Row<Number, 1>>(pair, row, nth).sum
                                 : rows.at<Row<Number, 3>>(pair, row, nth).sum;
}

/// Puts a pair's nth walker on the tile in which its path ends.
template <class Number>
SOFTSW_INLINE void start_walker(const Batch& batch, std::int64_t pair, int nth) {
  const PathTargets& targets = batch.targets;
  const auto total = batch.totals.at<Number>(pair);
  batch.walkers.at<WalkerKey>(pair, nth) = {{-1, -1, -1}};
  if (!reaches(total, total) || reaches(Number::zero(), total)) {
    const double score = reaches(total, total) ? -Format<double>::infinity : Format<double>::nan;
    return deliver(batch, pair, nth, {0, 0, 0, 0, 0, score});
  }
  const PairLengths nodes = batch.nodes[pair];
  auto& walker = batch.walkers.at<Walker<Number>>(pair, nth);
  walker.random = Random(targets.seed, targets.first_pair + pair, targets.first_path + nth);
  walker.path = {0, nodes.rows - 1, 0, nodes.columns - 1, 0, 0};
  walker.phase = Phase::any;
  walker.row = nodes.rows - 1;
  walker.column = nodes.columns - 1;

  if (batch.rules.border == 0) {
    const int width = batch.tiling.size().columns;
    const std::int64_t tiles = divide_up(nodes.columns, width);
    const std::int64_t tiles_per_band = band_columns<double> / width;
    const std::int64_t bands = divide_up(tiles, tiles_per_band);
    // The empty alignment comes first, and then each row's bands.
    const auto weight_of = [&](std::int64_t option) {
      if (option == 0) return batch.rules.counts_empty ? Number::one() : Number::zero();
      const std::int64_t end = smaller(((option - 1) % bands + 1) * tiles_per_band, tiles);
      return checkpointed_sum<Number>(batch, pair, (option - 1) / bands, end - 1);
    };
    const std::int64_t option = choose(1 + nodes.rows * bands, weight_of, walker.random);
    if (option == 0) return deliver(batch, pair, nth, {});
    walker.phase = Phase::seeking;
    walker.end_sum = threshold(weight_of(option), walker.random);
    walker.row = (option - 1) / bands;
    std::int64_t tile = (option - 1) % bands * tiles_per_band;
    while (!reaches(checkpointed_sum<Number>(batch, pair, walker.row, tile), walker.end_sum))
      ++tile;
    walker.column = tile * width;
  }
  walker.move_to(batch.tiling, walker.row, walker.column);
}

}  // namespace softsw::detail
