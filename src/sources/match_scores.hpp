#pragma once

// All that a pass knows of a source. Matrices are an array, sequences and profiles a table and
// letters, and embeddings an array in the workspace that they were multiplied into.

#include "base/array_ref.hpp"
#include "base/slots.hpp"
#include "numbers/format.hpp"
#include "sources/taken_cells.hpp"

#include <cstdint>

namespace softsw::detail {

inline constexpr int max_letters = 256;

/// The sequences of a batch.
struct Letters {
  const std::uint8_t* queries = nullptr;
  const std::uint8_t* targets = nullptr;
  /// Where each pair's begin.
  const PairIndex* starts = nullptr;
  /// The side of the table, or 0 if there are no sequences. It also stands for any letter beyond.
  int count = 0;
  /// Whether the table has a row for each position of the query, which then has no letters.
  bool are_profiles = false;

  [[nodiscard]] SOFTSW_INLINE bool given() const { return count > 0; }
  [[nodiscard]] SOFTSW_INLINE bool are_sequences() const { return count > 0 && !are_profiles; }

  [[nodiscard]] SOFTSW_INLINE int of_row(std::int64_t pair, std::int64_t row) const {
    return smaller<int>(queries[starts[pair].query + row], count);
  }

  [[nodiscard]] SOFTSW_INLINE int of_column(std::int64_t pair, std::int64_t column) const {
    return smaller<int>(targets[starts[pair].target + column], count);
  }

  template <class Real>
  [[nodiscard]] SOFTSW_INLINE Real look_up(const ArrayRef& table, int query, int target) const {
    return query < count && target < count ? table.read<Real>(0, query, target) : Format<Real>::nan;
  }
};

/// Cells must lie within their pair's lengths.
struct MatchScores {
  ArrayRef array;
  Letters letters = {};
  TakenCells taken = {};

  template <class Real = double>
  [[nodiscard]] SOFTSW_INLINE Real at(std::int64_t pair, std::int64_t row,
                                      std::int64_t column) const {
    if (!letters.given()) return array.read<Real>(pair, row, column);
    return against<Real>(pair, row, letters.of_column(pair, column));
  }

  /// For sequences and profiles: a row's score against a letter.
  template <class Real = double>
  [[nodiscard]] SOFTSW_INLINE Real against(std::int64_t pair, std::int64_t row, int letter) const {
    if (letters.are_profiles)
      return letter < letters.count ? array.read<Real>(pair, row, letter) : Format<Real>::nan;
    return letters.look_up<Real>(array, letters.of_row(pair, row), letter);
  }
};

/// One cell of each row, at which the posterior is wanted.
struct ProbedCells {
  Strided<const std::int64_t> columns;
  ArrayRef posterior;

  [[nodiscard]] SOFTSW_INLINE bool given() const { return posterior.has_data(); }
};

/// For each row, a list of its cells that are likely enough. A backward pass meets them from right
/// to left, one at a time.
struct SparseRows {
  Strided<std::int32_t> counts;
  Strided<std::int32_t> columns;
  ArrayRef probabilities;
  double least = 0;
  std::int64_t room = 0;

  [[nodiscard]] SOFTSW_INLINE bool given() const { return counts.data != nullptr; }

  SOFTSW_INLINE void put(std::int64_t pair, std::int64_t row, std::int64_t column,
                         double value) const {
    if (!(value >= least) || counts.at(pair, row) >= room) return;
    const std::int32_t nth = counts.at(pair, row)++;
    columns.at(pair, row, nth) = std::int32_t(column);
    probabilities.write(pair, row, nth, value);
  }
};

/// Where the derivative by each match's score goes.
struct MatchGradients {
  ArrayRef posterior;
  ProbedCells probes = {};
  /// Given only for a table's gradient, for which each row is summed by the target's letter.
  Letters letters = {};
  Slots row_letters = {};
  /// Whether the posterior is the workspace's, which has no padding and little beside the band.
  bool is_trimmed = false;
  SparseRows sparse = {};

  /// Whether there is more to do than to write the posterior's rows.
  [[nodiscard]] SOFTSW_INLINE bool goes_by_cell() const {
    return letters.given() || probes.given() || sparse.given();
  }

  /// A letter beyond the table has made the whole pair NaN, so any sum will do for it.
  [[nodiscard]] SOFTSW_INLINE double& sum_of(std::int64_t pair, std::int64_t row,
                                             std::int64_t column) const {
    return row_letters.at<double>(pair, smaller(letters.of_column(pair, column), letters.count - 1),
                                  row);
  }

  SOFTSW_INLINE void put(std::int64_t pair, std::int64_t row, std::int64_t column,
                         double value) const {
    if (posterior.has_data()) posterior.write(pair, row, column, value);
    if (letters.given()) sum_of(pair, row, column) += value;
    if (sparse.given()) sparse.put(pair, row, column, value);
    if (probes.given() && probes.columns.at(pair, row) == column)
      probes.posterior.write(pair, row, 0, value);
  }
};

}  // namespace softsw::detail
