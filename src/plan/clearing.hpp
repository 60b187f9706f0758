#pragma once

// The launches that ready a call's arrays for a pass.

#include "tile/traceback.hpp"

namespace softsw::detail {

/// For lengths that only a kernel can read.
struct CountNodes {
  Pairs pairs;
  PairLengths* nodes;

  [[nodiscard]] std::int64_t items() const { return pairs.shape.pairs; }

  /// A pair with bad lengths is swept whole, so that NaN reaches all of its outputs.
  SOFTSW_FUNCTION void operator()(std::int64_t pair) const {
    const StoredLengths& lengths = pairs.stored_lengths;
    const bool is_bad = lengths.are_bad(pair, pairs.shape);
    nodes[pair] = {(is_bad ? pairs.shape.rows : lengths.at(pair, 0)) + pairs.rules.border,
                   (is_bad ? pairs.shape.columns : lengths.at(pair, 1)) + pairs.rules.border};
  }
};

struct StartTracebacks {
  ForwardData data;
  Tracebacks tracebacks;

  [[nodiscard]] std::int64_t items() const { return data.pairs.shape.pairs * tracebacks.count; }

  SOFTSW_FUNCTION void operator()(std::int64_t item) const {
    const std::int64_t pair = item / tracebacks.count;
    const int nth = int(item % tracebacks.count);
    if (data.how.arithmetic() == Arithmetic::max_plus) {
      start_traceback<MaxPlus<>>(data, tracebacks, pair, nth);
    } else if (data.how.decodes()) {
      start_traceback<Wide<double>>(data, tracebacks, pair, nth);
    }
  }
};

/// Runs `Job::cells` on every row, and on one past the last. On a GPU, neighbouring threads share a
/// row: each takes every `step`th column from its `first`.
template <class Job>
struct EachRow {
  Job job;
  int step;

  [[nodiscard]] std::int64_t items() const {
    return job.pairs.shape.pairs * (job.pairs.shape.rows + 1) * step;
  }

  SOFTSW_FUNCTION void operator()(std::int64_t item) const {
    const std::int64_t line = item / step;
    const std::int64_t lines = job.pairs.shape.rows + 1;
    job.cells(line / lines, line % lines, item % step, step);
  }
};

/// Clears what the backward pass will add to, or will not write. No traceback sets out on a pair
/// that has NaN, so that is marked here.
struct ClearGradients {
  Computation how;
  Pairs pairs;
  Gradients gradients;
  Slots totals;

  SOFTSW_INLINE void cells(std::int64_t pair, std::int64_t row, std::int64_t first,
                           int step) const {
    const bool traces = how.traces();
    const double blank =
        traces && is_nan(totals.at<MaxPlus<>>(pair).score) ? Format<double>::nan : 0;
    if (gradients.counts_gaps()) clear_gap_counts(pair, row, first, step, blank);
    if (row == pairs.shape.rows) return;

    const std::int64_t used = row < pairs.lengths(pair).rows ? pairs.lengths(pair).columns : 0;
    const auto is_fresh = [&](const ArrayRef& array) {
      return pairs.is_first_piece || array.strides.pairs != 0;
    };
    const auto clear = [&](const ArrayRef& array, bool is_all) {
      if (is_all || is_nan(blank)) array.fill(pair, row, first, used, step, blank);
      if (is_fresh(array)) array.fill(pair, row, used + first, pairs.shape.columns, step, 0);
    };
    const MatchGradients& matches = gradients.matches;
    if (matches.posterior.has_data()) clear(matches.posterior, traces);
    if (gradients.open.is_per_cell()) clear(gradients.open, is_fresh(gradients.open));
    if (gradients.extend.is_per_cell()) clear(gradients.extend, is_fresh(gradients.extend));
    for (auto letter = first; letter < matches.letters.count; letter += step) {
      matches.row_letters.at<double>(pair, letter, row) = used > 0 ? blank : 0;
    }
    if (matches.probes.given() && first == 0) {
      const std::int64_t column = matches.probes.columns.at(pair, row);
      matches.probes.posterior.write(pair, row, 0, column >= 0 && column < used ? blank : 0);
    }
  }

 private:
  SOFTSW_INLINE void clear_gap_counts(std::int64_t pair, std::int64_t row, std::int64_t first,
                                      int step, double blank) const {
    const auto clear = [&](const Slots& counts, std::int64_t index, std::int64_t used) {
      const double value = index < used ? blank : 0;
      counts.at<GapCounts<double>>(pair, index) = {value, value, value};
    };
    if (first == 0) clear(gradients.row_counts, row, pairs.nodes[pair].rows);
    for (std::int64_t j = first; row == 0 && j <= pairs.shape.columns; j += step) {
      clear(gradients.column_counts, j, pairs.nodes[pair].columns);
    }
  }
};

/// For a gradient that is a sum over no pairs.
struct ClearArray {
  ArrayRef array;
  PairLengths extents;

  [[nodiscard]] std::int64_t items() const { return extents.rows * extents.columns; }

  SOFTSW_FUNCTION void operator()(std::int64_t item) const {
    array.write(0, item / extents.columns, item % extents.columns, 0);
  }
};

}  // namespace softsw::detail
