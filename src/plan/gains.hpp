#pragma once

// The accurate path is the best path through gains: each match's posterior, less the span cost of
// its row and its column. A lower span cost is applied as a higher posterior.

#include "plan/clearing.hpp"
#include "plan/span_factor.hpp"
#include "sweep/around_diagonals.hpp"

namespace softsw::detail {

/// A matrix of doubles. It first holds the posterior, unless that is sparse.
struct Gains {
  ArrayRef matrix;
  double span_cost;
  /// Each pair's factor for the span cost, which is NaN if its posterior is, and then its rows'
  /// largest posteriors.
  Slots peaks;
  SparseRows sparse;

  [[nodiscard]] SOFTSW_INLINE double* row(std::int64_t pair, std::int64_t nth) const {
    return static_cast<double*>(matrix.data) + matrix.offset(pair, nth, 0);
  }
  [[nodiscard]] SOFTSW_INLINE double boost(std::int64_t pair) const {
    return 1 / peaks.at<double>(pair);
  }
};

/// All gap steps through gains cost the same. Unless some are forbidden, the step before one then
/// makes no difference, and the rule for ties puts D before I, as `Turns::one` asks.
inline bool needs_one_state(const ForwardData& data) {
  const Rules& rules = data.pairs.rules;
  const ArrayRef& open = data.inputs.open;
  const ArrayRef& extend = data.inputs.extend;
  if (data.how.temperature.has_data() || open.has_data() || extend.has_data()) return false;
  const Temperature<double> masks(data.how.temperature.number);
  return rules.states != general_states && rules.pays[Transition::di] != Pays::forbidden &&
         !rules.has_free_ends && !rules.band.is_bounded() &&
         masks.forbids(smaller(open.number, extend.number)) == 0;
}

/// The columns [first, end) of one row that are in the pair and in its band.
struct RowRange {
  std::int64_t first = 0;
  std::int64_t end = 0;

  SOFTSW_INLINE RowRange(const Pairs& pairs, std::int64_t pair, std::int64_t row) {
    if (row >= pairs.lengths(pair).rows) return;
    first = pairs.band(pair).first_column(row);
    end = pairs.band(pair).end_column(row, pairs.lengths(pair).columns);
  }

  /// A thread keeps to every `step`th column from its `own`.
  [[nodiscard]] SOFTSW_INLINE std::int64_t own_first(std::int64_t own, int step) const {
    return first + (own - first % step + step) % step;
  }
};

struct FindRowPeaks {
  Pairs pairs;
  Gains gains;

  [[nodiscard]] std::int64_t items() const { return pairs.shape.pairs * pairs.shape.rows; }

  SOFTSW_FUNCTION void operator()(std::int64_t item) const {
    const std::int64_t pair = item / pairs.shape.rows;
    const std::int64_t row = item % pairs.shape.rows;
    if (gains.sparse.given()) {
      double& peak = gains.peaks.at<double>(pair, 1 + row) = 0;
      for (int nth = 0; nth < gains.sparse.counts.at(pair, row); ++nth)
        peak = bigger(peak, gains.sparse.probabilities.read(pair, row, nth));
      return;
    }
    const double* posterior = gains.row(pair, row);
    // Probabilities are ordered as their bits are, and a loop over those is vectorised.
    std::int64_t peak = 0;
    const RowRange range(pairs, pair, row);
    for (std::int64_t j = range.first; j < range.end; ++j) {
      peak = bigger(peak, bit_cast<std::int64_t>(posterior[j]));
    }
    gains.peaks.at<double>(pair, 1 + row) = bit_cast<double>(peak);
  }
};

struct ChooseSpanFactors {
  Shape shape;
  Slots peaks;
  bool scales;
  /// Each begins with a double.
  Slots totals;

  [[nodiscard]] std::int64_t items() const { return shape.pairs; }

  SOFTSW_FUNCTION void operator()(std::int64_t pair) const {
    double peak = 0;
    for (std::int64_t row = 0; scales && row < shape.rows; ++row)
      peak = bigger(peaks.at<double>(pair, 1 + row), peak);
    peaks.at<double>(pair) =
        is_nan(totals.at<double>(pair)) ? Format<double>::nan : span_factor(peak);
  }
};

/// A masked cell stays masked. The caller gets the posterior first, if it is wanted.
struct PosteriorToGains {
  Pairs pairs;
  Gains gains;
  MatchScores scores;
  ArrayRef temperature;
  ArrayRef posterior;
  /// From a sparse posterior, it makes those of one anti-diagonal of tiles, or with -1 of all.
  std::int64_t diagonal = -1;

  SOFTSW_INLINE void cells(const RowShare& share) const {
    for (auto row = share.top; row < smaller(share.end, pairs.shape.rows); ++row) {
      cells(share.pair, row, share.first, share.step);
    }
  }

  SOFTSW_INLINE void cells(std::int64_t pair, std::int64_t row, std::int64_t first,
                           int step) const {
    double* values = gains.row(pair, row);
    RowRange range(pairs, pair, row);
    if (gains.sparse.given()) spread_out(pair, row, first, step, range);
    for (auto j = first; posterior.has_data() && j < pairs.shape.columns; j += step) {
      posterior.write(pair, row, j, j >= range.first && j < range.end ? values[j] : 0);
    }
    if (range.first >= range.end) return;
    const Temperature<double> masks(temperature.read(pair));
    const double cost = 2 * gains.span_cost;
    const double boost = gains.boost(pair);
    const std::int64_t own = range.own_first(first, step);
    if (!may_have_masks(pair, row, masks) || (step == 1 && !has_zero(values, range))) {
      for (auto j = own; j < range.end; j += step) values[j] = values[j] * boost - cost;
      return;
    }
    for (auto j = own; j < range.end; j += step) {
      const bool is_masked = values[j] == 0 && masks.forbids(scores.at(pair, row, j)) != 0;
      values[j] = is_masked ? -Format<double>::infinity : values[j] * boost - cost;
    }
  }

 private:
  /// Narrows the range to the diagonal, and writes the posterior there.
  SOFTSW_INLINE void spread_out(std::int64_t pair, std::int64_t row, std::int64_t first, int step,
                                RowRange& range) const {
    if (diagonal >= 0) {
      const std::int64_t left = pairs.first_column_on(diagonal, row);
      range.first = bigger(range.first, left);
      range.end = smaller(range.end, left + pairs.tiling.size().columns);
    }
    if (range.first >= range.end) return;
    double* values = gains.row(pair, row);
    const double blank = 0 * gains.boost(pair);
    for (auto j = range.own_first(first, step); j < range.end; j += step) values[j] = blank;
    for (int nth = 0; nth < gains.sparse.counts.at(pair, row); ++nth) {
      const std::int64_t j = gains.sparse.columns.at(pair, row, nth);
      if (j >= range.first && j < range.end && j % step == first)
        values[j] = gains.sparse.probabilities.read(pair, row, nth);
    }
  }

  /// Only such a posterior can be a masked cell's. This loop is vectorised.
  SOFTSW_INLINE static bool has_zero(const double* values, const RowRange& range) {
    std::int64_t zeros = 0;
    for (std::int64_t j = range.first; j < range.end; ++j) zeros += values[j] == 0 ? 1 : 0;
    return zeros > 0;
  }

  [[nodiscard]] SOFTSW_INLINE bool may_have_masks(std::int64_t pair, std::int64_t row,
                                                  const Temperature<double>& masks) const {
    const Letters& letters = scores.letters;
    bool found = !letters.given();
    for (int target = 0; target < letters.count; ++target)
      found |= masks.forbids(scores.against(pair, row, target)) != 0;
    return found;
  }
};

/// Makes the gains of each anti-diagonal of tiles from a sparse posterior, as a pass comes to it.
template <class ExecutionSpace>
struct GainsInWindow : AroundDiagonals {
  const ExecutionSpace& instance;
  PosteriorToGains making;

  GainsInWindow(const ExecutionSpace& own, const PosteriorToGains& all)
      : instance(own), making(all) {}

  void before(std::int64_t diagonal) const override {
    PosteriorToGains own = making;
    own.diagonal = diagonal;
    launch_rows(instance, "softsw::posterior_to_gains", own);
  }
};

/// Turns the gains of a path's matches back into posteriors.
struct ProbeGains {
  Shape shape;
  Gains gains;
  ProbedCells probes;

  [[nodiscard]] std::int64_t items() const { return shape.pairs * shape.rows; }

  SOFTSW_FUNCTION void operator()(std::int64_t item) const {
    const std::int64_t pair = item / shape.rows;
    const std::int64_t row = item % shape.rows;
    const std::int64_t column = probes.columns.at(pair, row);
    if (gains.sparse.given()) {
      double found = 0;
      for (int nth = 0; nth < gains.sparse.counts.at(pair, row); ++nth) {
        if (gains.sparse.columns.at(pair, row, nth) == column)
          found = gains.sparse.probabilities.read(pair, row, nth);
      }
      return probes.posterior.write(pair, row, 0, found);
    }
    const double boosted = column < 0 ? 0 : gains.row(pair, row)[column] + 2 * gains.span_cost;
    probes.posterior.write(pair, row, 0, boosted / gains.boost(pair));
  }
};

}  // namespace softsw::detail
