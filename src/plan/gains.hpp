#pragma once

// The accurate path is the best path through gains: each match's posterior, less the span cost of
// its row and its column. A lower span cost is applied as a higher posterior.

#include "plan/clearing.hpp"

namespace softsw::detail {

/// A matrix of doubles that first holds the posterior.
struct Gains {
  ArrayRef matrix;
  double span_cost;
  /// If it has data: each pair's factor for the span cost, and then its rows' largest posteriors.
  Slots peaks;

  [[nodiscard]] SOFTSW_INLINE double* row(std::int64_t pair, std::int64_t nth) const {
    return static_cast<double*>(matrix.data) + matrix.offset(pair, nth, 0);
  }
  [[nodiscard]] SOFTSW_INLINE double boost(std::int64_t pair) const {
    return peaks.data != nullptr ? 1 / peaks.at<double>(pair) : 1;
  }
};

struct FindRowPeaks {
  Pairs pairs;
  Gains gains;

  [[nodiscard]] std::int64_t items() const { return pairs.shape.pairs * pairs.shape.rows; }

  SOFTSW_FUNCTION void operator()(std::int64_t item) const {
    const std::int64_t pair = item / pairs.shape.rows;
    const std::int64_t row = item % pairs.shape.rows;
    const double* posterior = gains.row(pair, row);
    // Probabilities are ordered as their bits are, and a loop over those is vectorised.
    std::int64_t peak = 0;
    for (std::int64_t j = 0, end = pairs.lengths(pair).columns; j < end; ++j) {
      peak = bigger(peak, bit_cast<std::int64_t>(posterior[j]));
    }
    gains.peaks.at<double>(pair, 1 + row) = bit_cast<double>(peak);
  }
};

struct ChooseSpanFactors {
  Shape shape;
  Slots peaks;

  [[nodiscard]] std::int64_t items() const { return shape.pairs; }

  SOFTSW_FUNCTION void operator()(std::int64_t pair) const {
    double peak = 0;
    for (std::int64_t row = 0; row < shape.rows; ++row)
      peak = bigger(peaks.at<double>(pair, 1 + row), peak);
    peaks.at<double>(pair) = peak > 0 ? smaller(peak / 0.7, 1.0) : 1;
  }
};

/// A masked cell stays masked. The caller gets the posterior first, if it is wanted.
struct PosteriorToGains {
  Pairs pairs;
  Gains gains;
  MatchScores scores;
  ArrayRef temperature;
  ArrayRef posterior;

  SOFTSW_INLINE void cells(const RowShare& share) const {
    for (auto row = share.top; row < smaller(share.end, pairs.shape.rows); ++row) {
      cells(share.pair, row, share.first, share.step);
    }
  }

  SOFTSW_INLINE void cells(std::int64_t pair, std::int64_t row, std::int64_t first,
                           int step) const {
    double* values = gains.row(pair, row);
    for (auto j = first; posterior.has_data() && j < pairs.shape.columns; j += step) {
      posterior.write(pair, row, j, values[j]);
    }
    const auto [rows, columns] = pairs.lengths(pair);
    const Temperature<double> masks(temperature.read());
    const double cost = 2 * gains.span_cost;
    const double boost = gains.boost(pair);
    for (auto j = first; row < rows && j < columns; j += step) {
      const bool is_masked = values[j] == 0 && masks.forbids(scores.at(pair, row, j)) != 0;
      values[j] = is_masked ? -Format<double>::infinity : values[j] * boost - cost;
    }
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
    const double boosted = column < 0 ? 0 : gains.row(pair, row)[column] + 2 * gains.span_cost;
    probes.posterior.write(pair, row, 0, boosted / gains.boost(pair));
  }
};

}  // namespace softsw::detail
