#pragma once

// What kernels read and write, in parts, so that each takes only those that it uses. All of it is
// for one piece: as many of a call's pairs as the workspace holds at once.

#include "model/rules.hpp"
#include "numbers/temperature.hpp"
#include "sources/match_scores.hpp"
#include "sources/pair_nodes.hpp"
#include "tile/changes.hpp"
#include "tile/edges.hpp"

#include <softsw/path.hpp>

namespace softsw::detail {

/// The backward pass goes from the last tile to the first, and computes each again from its edges.
enum class Pass { forward, backward };

/// What a call is for.
enum class Goal { score, gradients, hessian_product, best_path, accurate_path, samples };

enum class Arithmetic { max_plus, single_precision, double_precision, dual };

/// What is computed, and in which numbers.
struct Computation {
  Goal goal = Goal::score;
  bool has_doubles = true;
  /// It may be on the device, where only a kernel can read it. If it differs by pair, ask `of`.
  ArrayRef temperature = {nullptr, {}, 1};
  /// Whether tiles may round as they like. Only the warp's sweep makes use of it, and not for
  /// paths.
  bool is_fast = false;
  bool wants_entropy = false;
  /// Some models have no kernels for exact scores in float.
  bool keeps_to_doubles = false;

  /// Above this temperature, float's rounding, which T multiplies, could take a score beyond the
  /// stated accuracy.
  SOFTSW_INLINE static double most_for_floats(bool is_fast) { return is_fast ? 4 : 2; }

  /// With one pair's temperature.
  [[nodiscard]] SOFTSW_INLINE Computation of(std::int64_t pair) const {
    Computation own = *this;
    own.temperature = {nullptr, {}, temperature.read(pair)};
    return own;
  }

  /// The one place that decides the precision.
  [[nodiscard]] SOFTSW_INLINE Arithmetic arithmetic() const {
    const double t = temperature.read();
    if (t == 0 || goal == Goal::best_path || goal == Goal::accurate_path)
      return Arithmetic::max_plus;
    if (goal == Goal::hessian_product) return Arithmetic::dual;
    const bool suits_floats = goal == Goal::score && !is_fast && !has_doubles &&
                              !keeps_to_doubles && t <= most_for_floats(false);
    return suits_floats ? Arithmetic::single_precision : Arithmetic::double_precision;
  }

  /// Whether a tile tries Fast numbers before those of the arithmetic. The entropy is a small
  /// difference of large sums, which floats would lose.
  [[nodiscard]] SOFTSW_INLINE bool starts_fast() const {
    const double t = temperature.read();
    return is_fast && !wants_entropy && t > 0 && t <= most_for_floats(true);
  }

  /// Whether each column of tiles is a sum block.
  [[nodiscard]] SOFTSW_INLINE bool sums_by_tile() const { return is_fast; }

  [[nodiscard]] SOFTSW_INLINE bool decodes() const { return goal >= Goal::best_path; }

  /// Whether the backward pass traces paths, where it would else spread probabilities.
  [[nodiscard]] SOFTSW_INLINE bool traces() const {
    return goal != Goal::score && (decodes() || arithmetic() == Arithmetic::max_plus);
  }

  /// As far as the host can tell.
  [[nodiscard]] bool may_trace() const { return temperature.has_data() || traces(); }
};

/// The pairs' extents, and their tiles.
struct Pairs {
  Rules rules;
  Shape shape;
  PairNodes nodes;
  Tiling tiling;
  bool is_first_piece = true;

  [[nodiscard]] SOFTSW_INLINE PairLengths lengths(std::int64_t pair) const {
    const PairLengths own = nodes[pair];
    return {own.rows - rules.border, own.columns - rules.border};
  }

  [[nodiscard]] SOFTSW_INLINE Band band(std::int64_t pair) const {
    return rules.band.is_bounded() ? rules.band.around(nodes[pair]) : Band();
  }

  /// That of one pair alone.
  [[nodiscard]] SOFTSW_INLINE Tiling tiling_of(std::int64_t pair) const {
    return {tiling.size(), nodes[pair], band(pair)};
  }

  /// The row or column of the matrix at which a node reads its scores: on the border, the nearest.
  [[nodiscard]] SOFTSW_INLINE std::int64_t cell(std::int64_t node) const {
    return bigger<std::int64_t>(node - rules.border, 0);
  }

  /// The first column of the matrix that a row has in one anti-diagonal of tiles. It may lie
  /// outside.
  [[nodiscard]] SOFTSW_INLINE std::int64_t first_column_on(std::int64_t diagonal,
                                                           std::int64_t row) const {
    const TileSize tile = tiling.size();
    return (diagonal - (row + rules.border) / tile.rows) * tile.columns - rules.border;
  }

  /// The diagonal of a pass's nth launch.
  template <Pass Which>
  [[nodiscard]] SOFTSW_INLINE std::int64_t diagonal_in(std::int64_t nth) const {
    return Which == Pass::forward ? nth : tiling.diagonals() - 1 - nth;
  }
};

struct KernelInputs {
  MatchScores matches;
  ArrayRef open;
  ArrayRef extend;
  /// For the Hessian's product.
  StepScores<ArrayRef> direction;
  ArrayRef temperature_direction;
  /// For the accurate path.
  double span_cost = 0;
  /// With `general_states`: what each transition earns, and its direction.
  Each<ArrayRef> transitions;
  Each<ArrayRef> transition_directions;
};

/// What the forward pass writes.
struct ForwardOutputs {
  TileEdges edges;
  Slots block_sums;
  /// The weight of all of each pair's alignments.
  Slots totals;
  ArrayRef score;
  /// Beside a direction, where `score` is a derivative.
  ArrayRef plain_score;
  TileChanges changes;
};

/// Steps are counted by their transitions, or without those as openings and extensions.
SOFTSW_INLINE constexpr int counted_kinds(int states) {
  return states == general_states ? int{Transition::count} : 2;
}

enum GapKind : int { opening, extension };

/// Sums over the steps into one row or one column of nodes, each weighed by its probability.
template <class T, int States>
struct StepCounts {
  Each<T, counted_kinds(States)> kinds;
  /// Their scores, from which follows the derivative by T. Columns do not keep it.
  T earned;

  template <class Visit, class... Self>
  SOFTSW_INLINE static void members(Visit visit, Self&... self) {
    visit(self.kinds...);
    visit(self.earned...);
  }
};

/// One number of such counts in the workspace. What they earned comes after the kinds.
SOFTSW_INLINE double& count_in(const Slots& counts, std::int64_t pair, std::int64_t index,
                               int kind) {
  return (&counts.at<double>(pair, index))[kind];
}

/// What the backward pass writes for derivatives.
struct Gradients {
  /// A factor for each pair.
  ArrayRef weights = {nullptr, {}, 1};
  MatchGradients matches;
  ArrayRef open;
  ArrayRef extend;
  TileEdges edges;
  Slots row_counts;
  Slots column_counts;
  /// Whether the steps are summed along each column too.
  bool counts_columns = false;
  /// With `general_states`: where each transition's use goes, which may be `open` or `extend`.
  Each<ArrayRef> transitions;

  [[nodiscard]] SOFTSW_INLINE bool counts_gaps() const { return row_counts.data != nullptr; }
};

/// What the backward pass writes for paths. The gradients at T = 0 trace one too.
struct Tracebacks {
  /// `count` for each pair, of which the first is path number `first_path`.
  Slots states;
  int count = 1;
  std::int64_t first_path = 0;
  std::uint64_t seed = 0;
  std::int64_t first_pair = 0;
  /// If it has data: what each pair's span cost, and so its path's score, is multiplied by.
  Slots span_factors = {};
  /// For each pair: a best path that scores no more is not traced.
  ArrayRef least_score = {nullptr, {}, -Format<double>::infinity};

  Strided<Path> paths = {};
  Strided<char> steps = {};
  /// What each row is matched with in a pair's first path.
  Strided<std::int64_t> columns = {};
};

struct ForwardData {
  static constexpr Pass pass = Pass::forward;

  Computation how;
  Pairs pairs;
  KernelInputs inputs;
  ForwardOutputs forward;

  /// A local path's end is found by the rows' sums.
  [[nodiscard]] SOFTSW_INLINE bool keeps_right_edge(const Tile& tile) const {
    return tile.has_right || (pairs.rules.border == 0 && how.of(tile.pair).traces());
  }
};

struct BackwardData : ForwardData {
  static constexpr Pass pass = Pass::backward;

  Gradients gradients;
  Tracebacks tracebacks;
};

}  // namespace softsw::detail
