#pragma once

// The launches that sum what a backward pass has left into the gradients of the gap scores, the
// transitions, the temperature and a table. Sums over pairs go on from piece to piece, in the order
// of the pairs.

#include "tile/data.hpp"

namespace softsw::detail {

/// Sums each pair's rows, and turns what they earned into the derivative by T.
struct SumGapCounts {
  Computation how;
  Pairs pairs;
  Slots totals;
  Slots row_counts;
  Slots pair_counts;

  [[nodiscard]] std::int64_t items() const {
    return pairs.shape.pairs * (counted_kinds(pairs.rules.states) + 1);
  }

  SOFTSW_FUNCTION void operator()(std::int64_t item) const {
    const int kinds = counted_kinds(pairs.rules.states);
    const std::int64_t pair = item / (kinds + 1);
    const int kind = int(item % (kinds + 1));
    double sum = 0;
    const std::int64_t rows = pairs.nodes[pair].rows;
    for (std::int64_t nth = 0; nth < rows; ++nth) sum += count_in(row_counts, pair, nth, kind);
    if (kind == kinds && !how.of(pair).traces()) sum = temperature_derivative(pair, sum);
    count_in(pair_counts, pair, 0, kind) = sum;
  }

 private:
  /// V is homogeneous in the scores and T, so the derivatives by the scores settle the one by T.
  [[nodiscard]] SOFTSW_INLINE double temperature_derivative(std::int64_t pair,
                                                            double earned) const {
    const double t = how.temperature.read(pair);
    if (how.goal == Goal::hessian_product) return 0 - earned / t;
    const auto total = totals.at<Wide<double>>(pair);
    return total.mantissa == 0 ? 0 : bigger(0.0, Temperature<double>(t).log_ratio(total, earned));
  }
};

/// Writes one gradient that comes from the gap counts, summed over the axes that it broadcasts.
struct WriteGradient {
  Pairs pairs;
  Gradients from;
  Slots pair_counts;
  /// This gradient's own, for each place.
  double* running_sums;
  ArrayRef gradient;
  /// It is the sum of these, as a bit for each.
  unsigned kinds;
  /// Whether they are counted at the node before their cell.
  bool lead_onward = false;

  /// Its rows, or columns, or for one that is per cell both: those get the border's steps.
  [[nodiscard]] SOFTSW_INLINE std::int64_t places() const {
    const std::int64_t rows = gradient.strides.rows != 0 ? pairs.shape.rows : 0;
    const std::int64_t columns = gradient.strides.columns != 0 ? pairs.shape.columns : 0;
    return gradient.is_per_cell() ? rows + columns - 1 : bigger<std::int64_t>(rows + columns, 1);
  }

  [[nodiscard]] std::int64_t items() const {
    return places() * (gradient.strides.pairs != 0 ? pairs.shape.pairs : 1);
  }

  SOFTSW_FUNCTION void operator()(std::int64_t item) const {
    const std::int64_t place = item % places();
    const std::int64_t pair = item / places();
    if (gradient.is_per_cell()) {
      if (pairs.rules.border > 0) add_border(pair, place);
    } else if (gradient.strides.pairs != 0) {
      gradient.write(pair, place, place, share(pair, place));
    } else {
      double sum = pairs.is_first_piece ? 0 : running_sums[place];
      for (std::int64_t each = 0; each < pairs.shape.pairs; ++each) sum += share(each, place);
      running_sums[place] = sum;
      gradient.write(0, place, place, sum);
    }
  }

 private:
  [[nodiscard]] SOFTSW_INLINE double counted(const Slots& counts, std::int64_t pair,
                                             std::int64_t index) const {
    double sum = 0;
    for (int kind = 0; kinds >> kind != 0; ++kind) {
      if ((kinds >> kind & 1) != 0) sum += count_in(counts, pair, index, kind);
    }
    return sum;
  }

  [[nodiscard]] SOFTSW_INLINE double share(std::int64_t pair, std::int64_t place) const {
    const double weight = from.weights.read(pair);
    if (!gradient.varies()) return weight * counted(pair_counts, pair, 0);
    const Slots& counts = gradient.strides.rows != 0 ? from.row_counts : from.column_counts;
    const int border = pairs.rules.border;
    if (lead_onward)
      return place + border > 0 ? weight * counted(counts, pair, place + border - 1) : 0;
    const double on_border = border > 0 && place == 0 ? counted(counts, pair, 0) : 0;
    return weight * (on_border + counted(counts, pair, place + border));
  }

  SOFTSW_INLINE void add_border(std::int64_t pair, std::int64_t place) const {
    const bool is_row = place < pairs.shape.rows;
    const std::int64_t row = is_row ? place : 0;
    const std::int64_t column = is_row ? 0 : place - pairs.shape.rows + 1;
    const double steps = (column == 0 ? counted(from.row_counts, pair, row + 1) : 0) +
                         (row == 0 ? counted(from.column_counts, pair, column + 1) : 0);
    gradient.write(pair, row, column,
                   gradient.read(pair, row, column) + from.weights.read(pair) * steps);
  }
};

/// Puts each list of a sparse posterior in the order of its columns.
struct ReverseSparseRows {
  Shape shape;
  SparseRows sparse;

  [[nodiscard]] std::int64_t items() const { return shape.pairs * shape.rows; }

  SOFTSW_FUNCTION void operator()(std::int64_t item) const {
    const std::int64_t pair = item / shape.rows;
    const std::int64_t row = item % shape.rows;
    for (std::int64_t first = 0, last = sparse.counts.at(pair, row) - 1; first < last;
         ++first, --last) {
      const std::int32_t column = sparse.columns.at(pair, row, first);
      const double probability = sparse.probabilities.read(pair, row, first);
      sparse.columns.at(pair, row, first) = sparse.columns.at(pair, row, last);
      sparse.probabilities.write(pair, row, first, sparse.probabilities.read(pair, row, last));
      sparse.columns.at(pair, row, last) = column;
      sparse.probabilities.write(pair, row, last, probability);
    }
  }
};

/// For each pair and letter of the target, sums the rows by the query's letter.
struct SumRowLetters {
  Pairs pairs;
  MatchGradients from;
  Slots pair_letters;

  [[nodiscard]] std::int64_t items() const { return pairs.shape.pairs * from.letters.count; }

  SOFTSW_FUNCTION void operator()(std::int64_t item) const {
    const int letters = from.letters.count;
    const std::int64_t pair = item / letters;
    const std::int64_t target = item % letters;
    for (int query = 0; query < letters; ++query) pair_letters.at<double>(pair, target, query) = 0;
    const std::int64_t rows = pairs.lengths(pair).rows;
    for (std::int64_t row = 0; row < rows; ++row) {
      const int query = smaller(from.letters.of_row(pair, row), letters - 1);
      pair_letters.at<double>(pair, target, query) +=
          from.row_letters.at<double>(pair, target, row);
    }
  }
};

struct WriteProfileGradient {
  Pairs pairs;
  MatchGradients from;
  double* running_sums;
  ArrayRef gradient;

  [[nodiscard]] SOFTSW_INLINE std::int64_t places() const {
    return pairs.shape.rows * from.letters.count;
  }

  [[nodiscard]] std::int64_t items() const {
    return places() * (gradient.strides.pairs != 0 ? pairs.shape.pairs : 1);
  }

  SOFTSW_FUNCTION void operator()(std::int64_t item) const {
    const std::int64_t row = item % places() / from.letters.count;
    const std::int64_t letter = item % from.letters.count;
    if (gradient.strides.pairs != 0) {
      const std::int64_t pair = item / places();
      return gradient.write(pair, row, letter, from.row_letters.at<double>(pair, letter, row));
    }
    double sum = pairs.is_first_piece ? 0 : running_sums[item];
    for (std::int64_t pair = 0; pair < pairs.shape.pairs; ++pair)
      sum += from.row_letters.at<double>(pair, letter, row);
    gradient.write(0, row, letter, running_sums[item] = sum);
  }
};

struct WriteTableGradient {
  Pairs pairs;
  int letters;
  Slots pair_letters;
  double* running_sums;
  ArrayRef gradient;

  [[nodiscard]] std::int64_t items() const { return letters * letters; }

  SOFTSW_FUNCTION void operator()(std::int64_t item) const {
    double sum = pairs.is_first_piece ? 0 : running_sums[item];
    for (std::int64_t pair = 0; pair < pairs.shape.pairs; ++pair) {
      sum += pair_letters.at<double>(pair, item % letters, item / letters);
    }
    running_sums[item] = sum;
    gradient.write(0, item / letters, item % letters, sum);
  }
};

}  // namespace softsw::detail
