#pragma once

// The launches that ready a call's arrays for a pass.

#include "base/backends.hpp"
#include "base/launch.hpp"
#include "sweep/warp/kernel_table.hpp"
#include "tile/traceback.hpp"

#include <algorithm>

namespace softsw::detail {

/// For pairs whose sequences only a kernel can know. Each sequence has `room` codes.
struct ListStarts {
  StoredLengths numbers;
  std::int64_t pairs;
  std::int64_t room;
  PairIndex codes;
  PairIndex* starts;

  [[nodiscard]] std::int64_t items() const { return pairs; }

  SOFTSW_FUNCTION void operator()(std::int64_t pair) const {
    const auto start = [&](int side, std::int64_t end) {
      return bigger<std::int64_t>(smaller(numbers.at(pair, side) * room, end - room), 0);
    };
    starts[pair] = {start(0, codes.query), start(1, codes.target)};
  }
};

struct StartTracebacks {
  ForwardData data;
  Tracebacks tracebacks;

  [[nodiscard]] std::int64_t items() const { return data.pairs.shape.pairs * tracebacks.count; }

  SOFTSW_FUNCTION void operator()(std::int64_t item) const {
    const std::int64_t pair = item / tracebacks.count;
    const int nth = int(item % tracebacks.count);
    if (data.how.of(pair).arithmetic() == Arithmetic::max_plus) {
      start_traceback<MaxPlus<>>(data, tracebacks, pair, nth);
    } else if (data.how.decodes()) {
      start_traceback<Wide<double>>(data, tracebacks, pair, nth);
    }
  }
};

/// Some rows of one pair. On a GPU, neighbouring threads share them: each takes every `step`th
/// column from its `first`.
struct RowShare {
  std::int64_t pair;
  std::int64_t top;
  std::int64_t end;
  int first;
  int step;
};

/// Runs `RowWork::cells` on every row, and on one past the last.
template <class RowWork, int Step>
struct EachRow {
  RowWork work;
  /// On a GPU, a small batch is spread over more warps.
  std::int64_t rows_at_once =
      Step == 1
          ? 64
          : std::clamp<std::int64_t>(work.pairs.shape.pairs * work.pairs.shape.rows / 1024, 8, 64);

  [[nodiscard]] SOFTSW_INLINE std::int64_t shares() const {
    return work.pairs.shape.rows / rows_at_once + 1;
  }
  [[nodiscard]] std::int64_t items() const { return work.pairs.shape.pairs * shares() * Step; }

  SOFTSW_FUNCTION void operator()(std::int64_t item) const {
    const std::int64_t top = item / Step % shares() * rows_at_once;
    work.cells({item / Step / shares(), top, smaller(top + rows_at_once, work.pairs.shape.rows + 1),
                int(item % Step), Step});
  }
};

template <class ExecutionSpace, class RowWork>
void launch_rows(const ExecutionSpace& instance, const char* name, const RowWork& work) {
  constexpr int step = runs_on_host<ExecutionSpace> ? 1 : gpu_warp_width;
  const EachRow<RowWork, step> kernel{work};
#ifdef KOKKOS_ENABLE_SERIAL
  if constexpr (runs_on_host<ExecutionSpace>) {
    // For so few cells, other threads would take longer to wake.
    const auto [pairs, rows, columns] = work.pairs.shape;
    if (double(pairs) * double(rows + 1) * double(columns + 1) < 1e5)
      return launch_items(Kokkos::Serial(), name, kernel);
  }
#endif
  launch_items(instance, name, kernel);
}

/// Clears what the backward pass will add to, or will not write. No traceback sets out on a pair
/// that has NaN, so that is marked here.
struct ClearGradients {
  Computation how;
  Pairs pairs;
  Gradients gradients;
  Slots totals;

  /// For pairs that have no padding.
  [[nodiscard]] bool has_nothing_else() const {
    return !how.may_trace() && !pairs.rules.band.is_bounded() && !gradients.counts_gaps() &&
           !gradients.matches.goes_by_cell();
  }

  SOFTSW_INLINE void cells(const RowShare& share) const {
    const std::int64_t pair = share.pair;
    const bool traces = how.of(pair).traces();
    const double blank =
        traces && is_nan(totals.at<MaxPlus<>>(pair).score) ? Format<double>::nan : 0;
    if (gradients.counts_gaps()) clear_gap_counts(share, blank);

    const PairLengths lengths = pairs.lengths(pair);
    const std::int64_t end = smaller(share.end, pairs.shape.rows);
    const std::int64_t used_end = smaller(end, lengths.rows);
    const auto is_fresh = [&](const ArrayRef& array) {
      return pairs.is_first_piece || array.strides.pairs != 0;
    };
    const auto clear = [&](const ArrayRef& array, bool is_all) {
      const auto fill = [&](std::int64_t top, std::int64_t bottom, std::int64_t left,
                            std::int64_t right, double value) {
        array.fill(pair, {top, left + share.first}, {bottom, right}, share.step, value);
      };
      if (is_all || is_nan(blank)) fill(share.top, used_end, 0, lengths.columns, blank);
      if (!is_fresh(array)) return;
      fill(share.top, used_end, lengths.columns, pairs.shape.columns, 0);
      fill(bigger(share.top, used_end), end, 0, pairs.shape.columns, 0);
    };
    const MatchGradients& matches = gradients.matches;
    const bool is_sparse = traces || pairs.rules.band.is_bounded();
    if (matches.posterior.has_data() && !matches.is_trimmed) clear(matches.posterior, is_sparse);
    if (matches.posterior.has_data() && matches.is_trimmed && is_sparse) clear_band(share, blank);
    if (gradients.open.is_per_cell()) clear(gradients.open, is_fresh(gradients.open));
    if (gradients.extend.is_per_cell()) clear(gradients.extend, is_fresh(gradients.extend));
    if (matches.goes_by_cell()) clear_by_row(share, blank);
  }

 private:
  SOFTSW_INLINE void clear_band(const RowShare& share, double blank) const {
    const PairLengths lengths = pairs.lengths(share.pair);
    const Band kept = pairs.band(share.pair).widened(band_margin);
    for (std::int64_t row = share.top; row < smaller(share.end, lengths.rows); ++row) {
      gradients.matches.posterior.fill(share.pair, {row, kept.first_column(row) + share.first},
                                       {row + 1, kept.end_column(row, lengths.columns)}, share.step,
                                       blank);
    }
  }

  SOFTSW_INLINE void clear_by_row(const RowShare& share, double blank) const {
    const std::int64_t pair = share.pair;
    const PairLengths lengths = pairs.lengths(pair);
    const MatchGradients& matches = gradients.matches;
    const std::int64_t end = smaller(share.end, pairs.shape.rows);
    for (std::int64_t row = share.top + share.first; row < end; row += share.step) {
      const std::int64_t used = row < lengths.rows ? lengths.columns : 0;
      for (int letter = 0; letter < matches.letters.count; ++letter) {
        matches.row_letters.at<double>(pair, letter, row) = used > 0 ? blank : 0;
      }
      if (matches.sparse.given()) matches.sparse.counts.at(pair, row) = 0;
      if (!matches.probes.given()) continue;
      const std::int64_t column = matches.probes.columns.at(pair, row);
      matches.probes.posterior.write(pair, row, 0, column >= 0 && column < used ? blank : 0);
    }
  }

  SOFTSW_INLINE void clear_gap_counts(const RowShare& share, double blank) const {
    const auto clear = [&](const Slots& counts, std::int64_t first, std::int64_t end,
                           std::int64_t used) {
      for (std::int64_t index = first + share.first; index < end; index += share.step) {
        const double value = index < used ? blank : 0;
        for (int kind = counted_kinds(pairs.rules.states); kind >= 0; --kind)
          count_in(counts, share.pair, index, kind) = value;
      }
    };
    const PairLengths nodes = pairs.nodes[share.pair];
    clear(gradients.row_counts, share.top, share.end, nodes.rows);
    if (share.top == 0) clear(gradients.column_counts, 0, pairs.shape.columns + 1, nodes.columns);
  }
};

/// For time warping, whose least cost is the best score with the other sign.
struct Negate {
  ArrayRef array;
  std::int64_t pairs;

  [[nodiscard]] std::int64_t items() const { return pairs; }

  SOFTSW_FUNCTION void operator()(std::int64_t pair) const {
    array.write(pair, 0, 0, 0 - array.read(pair));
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
