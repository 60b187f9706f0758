#pragma once

// The launches around a backward pass: one readies the outputs, and two sum the tallies into them.

#include "passes/walker.hpp"

#include <cstdint>

namespace softsw::detail {

struct StartWalkers {
  Batch batch;

  [[nodiscard]] std::int64_t items() const { return batch.shape.pairs * batch.targets.walkers; }

  SOFTSW_FUNCTION void operator()(std::int64_t item) const {
    const std::int64_t pair = item / batch.targets.walkers;
    const int nth = int(item % batch.targets.walkers);
    if (batch.arithmetic() == Arithmetic::max_plus) {
      start_walker<MaxPlus<>>(batch, pair, nth);
    } else if (batch.decodes()) {
      start_walker<Wide<double>>(batch, pair, nth);
    }
  }
};

/// Runs `Job::cells` on the rows of a batch. On a GPU, neighbouring threads share a row.
template <class Job>
struct EachRow {
  Job job;
  int threads_per_row;

  [[nodiscard]] std::int64_t items() const {
    return job.batch.shape.pairs * (job.batch.shape.rows + 1) * threads_per_row;
  }

  SOFTSW_FUNCTION void operator()(std::int64_t item) const {
    const std::int64_t line = item / threads_per_row;
    const std::int64_t lines = job.batch.shape.rows + 1;
    job.cells(line / lines, line % lines, item % threads_per_row, threads_per_row);
  }
};

/// Clears what the backward pass will add to, or will not write. A walker does not set out on a
/// pair that has NaN, so that is marked here.
struct ClearOutputs {
  Batch batch;

  /// Every `step`th column of a row from `first`. The row may be one past the last.
  SOFTSW_INLINE void cells(std::int64_t pair, std::int64_t row, std::int64_t first,
                           int step) const {
    const bool walks = batch.walks();
    const double blank =
        walks && is_nan(batch.totals.at<MaxPlus<>>(pair).score) ? Format<double>::nan : 0;
    const PairLengths nodes = batch.nodes[pair];
    if (batch.keeps_tallies()) clear_tallies(pair, row, first, step, blank);
    if (row == batch.shape.rows) return;

    const int border = batch.rules.border;
    const std::int64_t used = row < nodes.rows - border ? nodes.columns - border : 0;
    const auto fill = [&](const Reals& array, std::int64_t from, std::int64_t to, double value) {
      array.fill(pair, row, from + first, to, step, value);
    };
    const auto clear = [&](const Reals& array, bool is_all) {
      if (is_all || is_nan(blank)) fill(array, 0, used, blank);
      if (batch.is_first_piece || array.strides.pairs != 0)
        fill(array, used, batch.shape.columns, 0);
    };
    const auto clear_gap = [&](const Reals& array) {
      if (array.is_per_cell()) clear(array, batch.is_first_piece || array.strides.pairs != 0);
    };
    if (batch.gradients.match.has_data()) clear(batch.gradients.match, walks);
    clear_gap(batch.gradients.open);
    clear_gap(batch.gradients.extend);
    clear_counts_and_probe(pair, row, first, step, used, blank);
  }

 private:
  SOFTSW_INLINE void clear_tallies(std::int64_t pair, std::int64_t row, std::int64_t first,
                                   int step, double blank) const {
    const PairLengths nodes = batch.nodes[pair];
    const auto clear = [&](const Slots& tallies, std::int64_t index, std::int64_t used) {
      const double value = index < used ? blank : 0;
      tallies.at<Tally<double>>(pair, index) = {value, value, value};
    };
    if (first == 0) clear(batch.row_tallies, row, nodes.rows);
    for (std::int64_t j = first; row == 0 && j <= batch.shape.columns; j += step) {
      clear(batch.column_tallies, j, nodes.columns);
    }
  }

  SOFTSW_INLINE void clear_counts_and_probe(std::int64_t pair, std::int64_t row, std::int64_t first,
                                            int step, std::int64_t used, double blank) const {
    for (auto letter = first; batch.table_gradient.has_data() && letter < batch.letters.count;
         letter += step) {
      batch.row_counts.at<double>(pair, letter, row) = used > 0 ? blank : 0;
    }
    if (batch.probes.given() && first == 0) {
      const std::int64_t column = batch.probes.column(pair, row);
      batch.probes.posterior.write(pair, row, 0, column >= 0 && column < used ? blank : 0);
    }
  }
};

/// For a gradient that is a sum over no pairs.
struct ClearArray {
  Reals array;
  PairLengths extents;

  [[nodiscard]] std::int64_t items() const { return extents.rows * extents.columns; }

  SOFTSW_FUNCTION void operator()(std::int64_t item) const {
    array.write(0, item / extents.columns, item % extents.columns, 0);
  }
};

struct FindRowPeaks {
  Batch batch;

  [[nodiscard]] std::int64_t items() const { return batch.shape.pairs * batch.shape.rows; }

  SOFTSW_FUNCTION void operator()(std::int64_t item) const {
    const std::int64_t pair = item / batch.shape.rows;
    const std::int64_t row = item % batch.shape.rows;
    const Reals& array = batch.gradients.match;
    const double* posterior = static_cast<double*>(array.data) + array.offset(pair, row, 0);
    // Probabilities are ordered as their bits are, and a loop over those is vectorised.
    std::int64_t peak = 0;
    for (std::int64_t j = 0, end = batch.nodes[pair].columns - batch.rules.border; j < end; ++j) {
      peak = bigger(peak, bit_cast<std::int64_t>(posterior[j]));
    }
    batch.peaks.at<double>(pair, 1 + row) = bit_cast<double>(peak);
  }
};

struct ChooseSpanFactors {
  Batch batch;

  [[nodiscard]] std::int64_t items() const { return batch.shape.pairs; }

  SOFTSW_FUNCTION void operator()(std::int64_t pair) const {
    double peak = 0;
    for (std::int64_t row = 0; row < batch.shape.rows; ++row) {
      peak = bigger(batch.peaks.at<double>(pair, 1 + row), peak);
    }
    batch.peaks.at<double>(pair) = peak > 0 ? smaller(peak / 0.7, 1.0) : 1;
  }
};

/// Turns the posterior into the scores of the path of maximum expected accuracy, which must pay for
/// its span and keep out of masked cells. A lower span cost is applied as a higher posterior.
struct PosteriorToGains {
  Batch batch;
  double span_cost;
  bool scales_span_cost;

  SOFTSW_INLINE void cells(std::int64_t pair, std::int64_t row, std::int64_t first,
                           int step) const {
    const Temperature<double> temperature(batch.temperature.read());
    const PairLengths nodes = batch.nodes[pair];
    const std::int64_t columns = nodes.columns - batch.rules.border;
    if (row >= nodes.rows - batch.rules.border || columns == 0) return;
    const Reals& array = batch.gradients.match;
    double* gains = static_cast<double*>(array.data) + array.offset(pair, row, 0);
    const double cost = 2 * span_cost;
    const double boost = scales_span_cost ? 1 / batch.peaks.at<double>(pair) : 1;
    for (std::int64_t j = first; j < columns; j += step) {
      // A masked cell has no probability.
      const bool is_masked = gains[j] == 0 && temperature.forbids(batch.match_score(pair, row, j));
      gains[j] = is_masked ? -Format<double>::infinity : gains[j] * boost - cost;
    }
  }
};

/// Sums each pair's rows, and turns what they earned into the derivative by T.
struct SumTallies {
  Batch batch;

  [[nodiscard]] std::int64_t items() const { return batch.shape.pairs; }

  SOFTSW_FUNCTION void operator()(std::int64_t pair) const {
    Tally<double> sum{};
    for (std::int64_t row = 0; row < batch.nodes[pair].rows; ++row) {
      const auto& tally = batch.row_tallies.at<Tally<double>>(pair, row);
      sum = {sum.opens + tally.opens, sum.extensions + tally.extensions, sum.earned + tally.earned};
    }
    if (!batch.walks()) sum.earned = temperature_derivative(pair, sum.earned);
    batch.pair_tallies.at<Tally<double>>(pair) = sum;
  }

 private:
  /// V is homogeneous in the scores and T, so the derivatives by the scores settle the one by T.
  [[nodiscard]] SOFTSW_INLINE double temperature_derivative(std::int64_t pair,
                                                            double earned) const {
    const double t = batch.temperature.read();
    if (batch.goal == Goal::hessian_product) return 0 - earned / t;
    const auto total = batch.totals.at<Wide<double>>(pair);
    return total.mantissa == 0 ? 0 : bigger(0.0, Temperature<double>(t).log_ratio(total, earned));
  }
};

using TallyField = double Tally<double>::*;

/// Writes one gradient that comes from the tallies, summed over the axes that it broadcasts.
struct WriteGradient {
  Batch batch;
  Reals gradient;
  TallyField count;

  /// Its rows, or columns, or for one that is per cell both: those get the border's steps.
  [[nodiscard]] SOFTSW_INLINE std::int64_t places() const {
    const std::int64_t rows = gradient.strides.rows != 0 ? batch.shape.rows : 0;
    const std::int64_t columns = gradient.strides.columns != 0 ? batch.shape.columns : 0;
    return gradient.is_per_cell() ? rows + columns - 1 : bigger<std::int64_t>(rows + columns, 1);
  }

  [[nodiscard]] std::int64_t items() const {
    return places() * (gradient.strides.pairs != 0 ? batch.shape.pairs : 1);
  }

  SOFTSW_FUNCTION void operator()(std::int64_t item) const {
    const std::int64_t place = item % places();
    const std::int64_t pair = item / places();
    if (gradient.is_per_cell()) {
      if (batch.rules.border > 0) add_border(pair, place);
    } else if (gradient.strides.pairs != 0) {
      gradient.write(pair, place, place, share(pair, place));
    } else {
      double sum = batch.is_first_piece ? 0 : batch.running_sums[place].*count;
      for (std::int64_t each = 0; each < batch.shape.pairs; ++each) sum += share(each, place);
      batch.running_sums[place].*count = sum;
      gradient.write(0, place, place, sum);
    }
  }

 private:
  [[nodiscard]] SOFTSW_INLINE double tallied(const Slots& tallies, std::int64_t pair,
                                             std::int64_t index) const {
    return tallies.at<Tally<double>>(pair, index).*count;
  }

  [[nodiscard]] SOFTSW_INLINE double share(std::int64_t pair, std::int64_t place) const {
    const double weight = batch.weights.read(pair);
    if (!gradient.varies()) return weight * tallied(batch.pair_tallies, pair, 0);
    const Slots& tallies = gradient.strides.rows != 0 ? batch.row_tallies : batch.column_tallies;
    const int border = batch.rules.border;
    const double on_border = border > 0 && place == 0 ? tallied(tallies, pair, 0) : 0;
    return weight * (on_border + tallied(tallies, pair, place + border));
  }

  SOFTSW_INLINE void add_border(std::int64_t pair, std::int64_t place) const {
    const bool is_row = place < batch.shape.rows;
    const std::int64_t row = is_row ? place : 0;
    const std::int64_t column = is_row ? 0 : place - batch.shape.rows + 1;
    const double steps = (column == 0 ? tallied(batch.row_tallies, pair, row + 1) : 0) +
                         (row == 0 ? tallied(batch.column_tallies, pair, column + 1) : 0);
    gradient.add(pair, row, column, batch.weights.read(pair) * steps);
  }
};

}  // namespace softsw::detail
