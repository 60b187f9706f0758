#pragma once

#include "numbers/lanes.hpp"

namespace softsw::detail {

/// The recurrence of smooth Smith-Waterman. Every schedule and back end runs this one.
///
/// Z[i][j] is the total weight exp(score / T) of the alignments that end in cell (i, j). The last
/// step is a match, which starts an alignment or extends one, or else a gap:
///
///     Z[i][j] = match * (1 + Z[i-1][j-1]) + gap * (Z[i][j-1] + Z[i-1][j])
///
/// Z is 0 outside the matrix, and the pair's score is T * log(sum of all Z).
/// A Row walks along i from left to right, and holds what the next cell needs from the cells
/// before.
template <class Number>
struct Row {
  Number left;
  Number diagonal;
  Number sum;

  SOFTSW_INLINE static Row start() { return {Number::zero(), Number::zero(), Number::zero()}; }

  /// Computes and returns the next Z. `one` is 1 at the scale of Z, and `is_inside` is false in the
  /// lanes that have run into padding.
  template <class Condition = bool>
  SOFTSW_INLINE Number advance(const Number& match, const Number& gap, const Number& above,
                               const Number& one = Number::one(), Condition is_inside = true) {
    left = (match * (one + diagonal) + gap * (left + above)).normalised();
    diagonal = above;
    sum = sum + left.only_where(is_inside);
    return left;
  }

  /// The same row in other numbers.
  template <class Change>
  [[nodiscard]] SOFTSW_INLINE auto map(Change change) const {
    return Row<decltype(change(left))>{change(left), change(diagonal), change(sum)};
  }
};

}  // namespace softsw::detail
