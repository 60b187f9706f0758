#pragma once

// Alignments that the caller gives. Their scores are taken from their pairs' smooth scores, and
// their steps from the derivatives. A thread walks along each.

#include "base/launch.hpp"
#include "plan/kernel_data.hpp"
#include "tile/path_steps.hpp"

#include <optional>

namespace softsw::detail {

/// An array of the caller's, of integers or letters.
struct AnyIntegers {
  const void* data = nullptr;
  Shape strides = {};
  std::int64_t bytes = 0;

  explicit AnyIntegers(const Array& array)
      : data(array.data), strides(array.strides), bytes(array.element_bytes()) {}

  [[nodiscard]] SOFTSW_INLINE std::int64_t at(std::int64_t pair, std::int64_t row,
                                              std::int64_t column) const {
    const std::int64_t nth = pair * strides.pairs + row * strides.rows + column * strides.columns;
    if (bytes == 1) return static_cast<const char*>(data)[nth];
    return bytes == 4 ? static_cast<const std::int32_t*>(data)[nth]
                      : static_cast<const std::int64_t*>(data)[nth];
  }
};

struct GivenPaths {
  bool has_columns;
  AnyIntegers columns;
  AnyIntegers extents;
  AnyIntegers steps;
  std::int64_t room;

  /// Calls `visit(step, used)` with the rows and columns that are used up after each step. Returns
  /// false, and stops, if the path goes backwards or leaves its pair.
  template <class Visit>
  [[nodiscard]] SOFTSW_INLINE bool walk(const Pairs& pairs, std::int64_t pair, Visit visit) const {
    const PairLengths lengths = pairs.lengths(pair);
    PairLengths used;
    const auto take = [&](Step step) SOFTSW_LAMBDA {
      used = {used.rows + (step != across ? 1 : 0), used.columns + (step != down ? 1 : 0)};
      visit(step, used);
    };
    return has_columns ? walk_columns(pair, lengths, pairs.rules.border == 0, used, take)
                       : walk_steps(pair, lengths, used, take);
  }

  template <class Take>
  SOFTSW_INLINE bool walk_steps(std::int64_t pair, const PairLengths& lengths, PairLengths& used,
                                Take take) const {
    used = {extents.at(pair, 0, 0), extents.at(pair, 0, 1)};
    const std::int64_t count = extents.at(pair, 0, 2);
    if (smaller(smaller(used.rows, used.columns), count) < 0 || count > room) return false;
    for (std::int64_t nth = 0; nth < count; ++nth) {
      const std::int64_t letter = steps.at(pair, 0, nth);
      const Step step = letter == 'M' ? match : letter == 'I' ? down : across;
      if ((step == across && letter != 'D') || (step != across && used.rows >= lengths.rows) ||
          (step != down && used.columns >= lengths.columns))
        return false;
      take(step);
    }
    return used.rows <= lengths.rows && used.columns <= lengths.columns;
  }

  template <class Take>
  SOFTSW_INLINE bool walk_columns(std::int64_t pair, const PairLengths& lengths, bool is_local,
                                  PairLengths& used, Take take) const {
    bool has_begun = !is_local;
    // The row after the last stands for the corner.
    for (std::int64_t row = 0; row < lengths.rows + (is_local ? 0 : 1); ++row) {
      const bool is_match = row < lengths.rows;
      const std::int64_t column = is_match ? columns.at(pair, row, 0) : lengths.columns;
      if (column < 0) continue;
      if (column < used.columns || (is_match && column >= lengths.columns)) return false;
      if (!has_begun) used = {row, column};
      has_begun = true;
      while (used.columns < column || used.rows < row) take(used.columns < column ? across : down);
      if (is_match) take(match);
    }
    return true;
  }
};

/// What the workspace holds for each pair.
struct GivenPath {
  /// Its score, or its direction. It is -inf if the model does not count it, and +inf if it is
  /// astray.
  double own;
  /// The smooth score, or its derivative.
  double smooth;
  /// For the pair's derivatives.
  double weight;
};

/// Calls `pay(transition, node)` for those of a path, and says whether the model counts it.
template <class Pay>
class PathReader {
 public:
  SOFTSW_INLINE PathReader(const Pairs& pairs, std::int64_t pair, Pay pay)
      : rules_(pairs.rules), lengths_(pairs.lengths(pair)), band_(pairs.band(pair)), pay_(pay) {}

  SOFTSW_INLINE void take(Step step, const PairLengths& used) {
    const bool is_local = rules_.border == 0;
    const bool is_first = steps_++ == 0;
    const std::int64_t diagonal = used.columns - used.rows;
    const PairLengths node{used.rows - 1 + rules_.border, used.columns - 1 + rules_.border};
    counts_ &= diagonal >= band_.lowest && diagonal <= band_.highest &&
               !(is_local && is_first && step != match);
    const bool is_free =
        step == down ? (used.columns == 0 && rules_.frees_left) ||
                           (used.columns == lengths_.columns && rules_.frees_right)
                     : step == across && ((used.rows == 0 && rules_.frees_top) ||
                                          (used.rows == lengths_.rows && rules_.frees_bottom));
    const bool starts = is_local && is_first;
    const int paid = starts ? int{Transition::start} : transition(before_, step);
    counts_ &= is_free || rules_.pays[paid] != Pays::forbidden;
    if (counts_ && !is_free) pay(paid, leads_onward(paid) ? node_ : node);
    matches_ += step == match ? 1 : 0;
    before_ = is_free ? match : step;
    node_ = node;
  }

  /// After the last step.
  SOFTSW_INLINE bool finish() {
    if (rules_.border > 0) return counts_ && steps_ + matches_ == lengths_.rows + lengths_.columns;
    if (steps_ == 0) return rules_.counts_empty;
    counts_ &= rules_.ending == Ending::any ||
               (before_ == match && (rules_.ending == Ending::match || matches_ > 1));
    if (counts_) pay(Transition::end, node_);
    return counts_;
  }

 private:
  SOFTSW_INLINE void pay(int paid, const PairLengths& node) {
    if (rules_.states == general_states || leads_to_gap(paid)) pay_(paid, node);
  }

  const Rules& rules_;
  PairLengths lengths_;
  Band band_;
  Pay pay_;
  bool counts_ = true;
  std::int64_t steps_ = 0;
  std::int64_t matches_ = 0;
  Step before_ = match;
  PairLengths node_;
};

/// One stage of the work on a piece's given paths.
struct WalkGivenPaths {
  enum Stage { judge, add_matches, weigh, subtract_steps, subtract_matches, conclude };

  Stage stage;
  /// With the caller's weights and scores.
  BackwardData data;
  GivenPaths paths;
  GivenPath* found;
  bool is_log_prob;
  /// For the matches: the anti-diagonal of tiles that they lie in, or -1 for all.
  std::int64_t diagonal = -1;
  /// For `conclude`, if the entropy is wanted.
  Slots pair_counts = {};

  [[nodiscard]] std::int64_t items() const { return data.pairs.shape.pairs; }

  SOFTSW_FUNCTION void operator()(std::int64_t pair) const {
    GivenPath& path = found[pair];
    if (stage == judge) path.own = of_transitions(pair);
    const bool counts = ::fabs(path.own) != Format<double>::infinity;
    const double factor = is_log_prob ? -1 / data.how.temperature.read(pair) : 1;
    if (stage == weigh) path.weight = counts ? factor * data.gradients.weights.read(pair) : 0;
    if (stage == conclude) return write_score(pair, counts, factor);
    if (!counts) return;
    if (stage == add_matches || stage == subtract_matches) take_matches(pair, path);
    if (stage == subtract_steps) subtract_transitions(pair);
  }

 private:
  [[nodiscard]] SOFTSW_INLINE bool has_direction() const {
    return data.how.goal == Goal::hessian_product;
  }

  [[nodiscard]] SOFTSW_INLINE double earned(std::int64_t pair, int paid, const PairLengths& node,
                                            bool is_direction) const {
    const PathSteps steps{data, pair};
    return data.pairs.rules.states == general_states
               ? steps.earned<general_states>(paid, node, is_direction)
               : steps.earned<3>(paid, node, is_direction);
  }

  [[nodiscard]] SOFTSW_INLINE double of_transitions(std::int64_t pair) const {
    double score = 0;
    double direction = 0;
    const auto pay = [&](int paid, const PairLengths& node) {
      score += earned(pair, paid, node, false);
      if (has_direction()) direction += earned(pair, paid, node, true);
    };
    PathReader<decltype(pay)> reader(data.pairs, pair, pay);
    if (!paths.walk(data.pairs, pair,
                    [&](Step step, const PairLengths& used) { reader.take(step, used); }))
      return Format<double>::infinity;
    if (!reader.finish() || score == -Format<double>::infinity) return -Format<double>::infinity;
    return has_direction() ? direction : score;
  }

  SOFTSW_INLINE void take_matches(std::int64_t pair, GivenPath& path) const {
    const MatchGradients& to = data.gradients.matches;
    // Each match is in a cache line of its own, and a path mostly keeps to its diagonal.
    constexpr int lead = 24;
    const ArrayRef& array = stage == add_matches ? data.inputs.matches.array : to.posterior;
    double sum = 0;
    (void)paths.walk(data.pairs, pair, [&](Step step, const PairLengths& used) {
      const std::int64_t row = used.rows - 1;
      const std::int64_t column = used.columns - 1;
      if (step != match) return;
      if (diagonal >= 0 && std::uint64_t(column - data.pairs.first_column_on(diagonal, row)) >=
                               std::uint64_t(data.pairs.tiling.size().columns))
        return;
      array.prefetch(pair, row + lead, column + lead);
      if (stage == add_matches) {
        const double score = data.inputs.matches.at(pair, row, column);
        sum += has_direction() && score != -Format<double>::infinity
                   ? data.inputs.direction.match.read(pair, row, column)
                   : score;
        return;
      }
      if (to.posterior.has_data())
        to.posterior.write(pair, row, column, to.posterior.read(pair, row, column) - path.weight);
      if (to.letters.given()) to.sum_of(pair, row, column) -= path.weight;
    });
    path.own += sum == Format<double>::infinity ? Format<double>::nan : sum;
  }

  SOFTSW_INLINE void subtract_transitions(std::int64_t pair) const {
    const PathSteps steps{data, pair};
    const double weight = found[pair].weight;
    const auto pay = [&](int paid, const PairLengths& node) {
      data.pairs.rules.states == general_states
          ? steps.count<general_states>(paid, node, -1, weight)
          : steps.count<3>(paid, node, -1, weight);
    };
    PathReader<decltype(pay)> reader(data.pairs, pair, pay);
    if (paths.walk(data.pairs, pair,
                   [&](Step step, const PairLengths& used) { reader.take(step, used); }))
      reader.finish();
  }

  SOFTSW_INLINE void write_score(std::int64_t pair, bool counts, double factor) const {
    const GivenPath& path = found[pair];
    double excess = is_nan(path.smooth) ? path.smooth : -path.own;
    if (counts) excess = path.smooth - path.own;
    // The two sums round apart, so a path that has all the weight could seem to have more.
    if (counts && excess < 0 && !has_direction()) excess = 0;
    if (!counts && has_direction()) excess = 0;
    const double score = is_log_prob && excess == -Format<double>::infinity ? Format<double>::nan
                                                                            : factor * excess + 0.0;
    if (data.forward.score.has_data()) data.forward.score.write(pair, 0, 0, score);
    // T also divides the excess.
    if (is_log_prob && counts && pair_counts.data != nullptr)
      count_in(pair_counts, pair, 0, counted_kinds(data.pairs.rules.states)) += score;
  }
};

/// The launches for one piece. With no given paths, it does nothing.
template <class ExecutionSpace>
class PathWalker {
 public:
  PathWalker(const ExecutionSpace& instance, const Call& piece, const BackwardData& data,
             double* memory)
      : instance_(instance) {
    if (!piece.has_given_paths()) return;
    const GivenPaths paths{piece.given_columns.given(), AnyIntegers(piece.given_columns),
                           AnyIntegers(piece.given_extents), AnyIntegers(piece.given_steps),
                           piece.given_steps.extents.columns};
    walk_ = {WalkGivenPaths::judge, data, paths, reinterpret_cast<GivenPath*>(memory),
             piece.is_log_prob};
  }

  /// The passes then leave the smooth scores in the workspace, and take their weights from there.
  void divert(BackwardData& data) const {
    if (!walk_) return;
    constexpr Shape by_pair{sizeof(GivenPath) / sizeof(double), 0, 0};
    data.forward.score = {&walk_->found->smooth, by_pair};
    data.gradients.weights = {&walk_->found->weight, by_pair};
  }

  void run(WalkGivenPaths::Stage stage, std::int64_t diagonal = -1,
           const Slots& pair_counts = {}) const {
    if (!walk_) return;
    const bool subtracts =
        stage == WalkGivenPaths::subtract_steps || stage == WalkGivenPaths::subtract_matches;
    // A path's score is linear, and so has no part in a second derivative.
    if (subtracts && walk_->data.how.goal != Goal::gradients) return;
    if (stage == WalkGivenPaths::subtract_steps && !walk_->data.gradients.counts_gaps()) return;
    WalkGivenPaths own = *walk_;
    own.stage = stage;
    own.diagonal = diagonal;
    own.pair_counts = pair_counts;
    launch_items(instance_, "softsw::walk_given_paths", own);
  }

 private:
  const ExecutionSpace& instance_;
  std::optional<WalkGivenPaths> walk_;
};

}  // namespace softsw::detail
