#pragma once

#include "numbers/temperature.hpp"
#include "passes/frontier.hpp"
#include "recurrence/rules.hpp"
#include "sources/letters.hpp"
#include "sources/reals.hpp"
#include "sources/stored_lengths.hpp"

#include <softsw/path.hpp>
#include <softsw/shape.hpp>

#include <cstdint>

namespace softsw::detail {

enum class Pass {
  forward,
  /// From the last tile to the first, each computed again from its checkpoints.
  backward,
};

/// What a call is for.
enum class Goal { score, gradients, hessian_product, best_path, accurate_path, samples };

/// The numbers that a call computes in.
enum class Arithmetic { max_plus, single_precision, double_precision };

/// Above this, float's rounding, which T multiplies, could take a score beyond the stated accuracy.
inline constexpr double max_single_temperature = 2;

/// Sums over the steps into one row or one column of nodes, each weighed by its probability.
template <class T>
struct Tally {
  T opens;
  T extensions;
  /// Their scores, from which follows the derivative by T. Columns do not keep it.
  T earned;
};

/// Where paths go, and which of them this batch is after.
struct PathTargets {
  Path* paths = nullptr;
  Shape path_strides;
  char* steps = nullptr;
  Shape step_strides;
  std::uint64_t seed = 0;
  std::int64_t first_pair = 0;
  std::int64_t first_path = 0;
  /// For each pair. The gradients at T = 0 follow one too.
  int walkers = 1;
  double span_cost = 0;
  bool scales_span_cost = false;
};

/// One cell of each row, at which the posterior is wanted.
struct ProbedCells {
  const std::int64_t* columns = nullptr;
  Shape strides;
  Reals posterior;

  [[nodiscard]] SOFTSW_INLINE bool given() const { return posterior.has_data(); }
  [[nodiscard]] SOFTSW_INLINE std::int64_t column(std::int64_t pair, std::int64_t row) const {
    return columns[pair * strides.pairs + row * strides.rows];
  }
};

/// What the passes keep in the workspace.
struct Arrays {
  Frontier forward;
  Frontier backward;
  Slots bands;
  Slots totals;
  Slots walkers;
  /// The factor of each pair's span cost, and then the largest posterior of each of its rows.
  Slots peaks;
  Slots row_tallies;
  Slots column_tallies;
  Slots pair_tallies;
  /// For each element of a gradient that is summed over all pairs, its sum over the pieces so far.
  Tally<double>* running_sums = nullptr;
  /// For a table's gradient: the posterior, summed by the target's letter for each row, then by the
  /// query's too for each pair, and then over the pieces so far.
  Slots row_counts;
  Slots pair_counts;
  double* running_counts = nullptr;
};

/// Everything that the kernels of one piece of a call read and write.
struct Batch : Arrays {
  Goal goal = Goal::score;
  Pass pass = Pass::forward;
  Rules rules;
  Shape shape;
  bool is_first_piece = true;
  /// The rows and columns of each pair's nodes: its lengths, and the border.
  const PairLengths* nodes = nullptr;
  StoredLengths stored_lengths;
  Tiling tiling;

  ByKind<Reals> scores;
  Letters letters;
  Reals temperature;
  ByKind<Reals> direction;
  Reals temperature_direction;
  Reals weights;

  Reals score;
  ByKind<Reals> gradients;
  Reals temperature_gradient;
  Reals table_gradient;
  ProbedCells probes;
  PathTargets targets;

  [[nodiscard]] SOFTSW_INLINE bool decodes() const { return goal >= Goal::best_path; }

  /// Only a kernel can tell, since the temperature may be on the device.
  [[nodiscard]] SOFTSW_INLINE Arithmetic arithmetic() const {
    const double t = temperature.read();
    if (t == 0 || goal == Goal::best_path || goal == Goal::accurate_path) {
      return Arithmetic::max_plus;
    }
    return goal == Goal::score && !scores.match.is_double && t <= max_single_temperature
               ? Arithmetic::single_precision
               : Arithmetic::double_precision;
  }

  /// Whether the backward pass follows paths, where it would else spread probabilities.
  [[nodiscard]] SOFTSW_INLINE bool walks() const {
    return decodes() || arithmetic() == Arithmetic::max_plus;
  }

  [[nodiscard]] SOFTSW_INLINE bool keeps_tallies() const { return row_tallies.data != nullptr; }

  /// For a cell within the pair's lengths.
  template <class Real = double>
  [[nodiscard]] SOFTSW_INLINE Real match_score(std::int64_t pair, std::int64_t row,
                                               std::int64_t column) const {
    if (!letters.given()) return scores.match.read<Real>(pair, row, column);
    return letters.look_up<Real>(scores.match, letters.of_row(pair, row),
                                 letters.of_column(pair, column));
  }

  /// The same. A letter beyond the table has made the whole pair NaN, so any count will do for it.
  [[nodiscard]] SOFTSW_INLINE double& count_of(std::int64_t pair, std::int64_t row,
                                               std::int64_t column) const {
    return row_counts.at<double>(pair, smaller(letters.of_column(pair, column), letters.count - 1),
                                 row);
  }

  /// The diagonal of a pass's nth launch.
  [[nodiscard]] SOFTSW_INLINE Diagonal diagonal(std::int64_t launch) const {
    return tiling.diagonal(pass == Pass::forward ? launch : tiling.diagonals() - 1 - launch);
  }

  /// The row or column of the matrix at which a node reads its scores: on the border, the nearest.
  [[nodiscard]] SOFTSW_INLINE std::int64_t cell(std::int64_t node) const {
    return bigger<std::int64_t>(node - rules.border, 0);
  }
};

}  // namespace softsw::detail
