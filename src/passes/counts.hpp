#pragma once

// The two launches that sum the rows' counts into a table's gradient.

#include "passes/batch.hpp"

#include <cstdint>

namespace softsw::detail {

/// For each pair and letter of the target.
struct SumRowCounts {
  Batch batch;

  [[nodiscard]] std::int64_t items() const { return batch.shape.pairs * batch.letters.count; }

  SOFTSW_FUNCTION void operator()(std::int64_t item) const {
    const int letters = batch.letters.count;
    const std::int64_t pair = item / letters;
    const std::int64_t target = item % letters;
    for (int query = 0; query < letters; ++query) {
      batch.pair_counts.at<double>(pair, target, query) = 0;
    }
    for (std::int64_t row = 0; row < batch.nodes[pair].rows - batch.rules.border; ++row) {
      const int query = smaller(batch.letters.of_row(pair, row), letters - 1);
      batch.pair_counts.at<double>(pair, target, query) +=
          batch.row_counts.at<double>(pair, target, row);
    }
  }
};

/// For each entry of the table.
struct WriteTableGradient {
  Batch batch;

  [[nodiscard]] std::int64_t items() const { return batch.letters.count * batch.letters.count; }

  SOFTSW_FUNCTION void operator()(std::int64_t item) const {
    const std::int64_t query = item / batch.letters.count;
    const std::int64_t target = item % batch.letters.count;
    double sum = batch.is_first_piece ? 0 : batch.running_counts[item];
    for (std::int64_t pair = 0; pair < batch.shape.pairs; ++pair) {
      sum += batch.pair_counts.at<double>(pair, target, query);
    }
    batch.running_counts[item] = sum;
    batch.table_gradient.write(0, query, target, sum);
  }
};

}  // namespace softsw::detail
