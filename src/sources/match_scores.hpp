#pragma once

// All that a pass knows of a source. Matrices are an array, sequences a table and their letters,
// and embeddings an array in the workspace that they were multiplied into.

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

  [[nodiscard]] SOFTSW_INLINE bool given() const { return count > 0; }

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
    return letters.look_up<Real>(array, letters.of_row(pair, row), letters.of_column(pair, column));
  }
};

/// One cell of each row, at which the posterior is wanted.
struct ProbedCells {
  Strided<const std::int64_t> columns;
  ArrayRef posterior;

  [[nodiscard]] SOFTSW_INLINE bool given() const { return posterior.has_data(); }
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
    if (probes.given() && probes.columns.at(pair, row) == column)
      probes.posterior.write(pair, row, 0, value);
  }
};

}  // namespace softsw::detail
