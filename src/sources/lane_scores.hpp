#pragma once

#include "sources/lookup_cache.hpp"

namespace softsw::detail {

/// MatchScores and MatchGradients for SIMD: a row of `Count` tiles at a time.
template <class Real, int Count>
class LaneScores {
  using Vector = Lanes<Real, Count>;
  using Rows = LaneRows<Real, Count>;
  using Cache = LookupCache<Real, Count>;

 public:
  LaneScores(const MatchScores& scores, const Rows& rows)
      : scores_(scores), rows_(rows), matrix_(scores.letters.given() ? ArrayRef() : scores.array) {}

  /// Before `read` or `stream`.
  void prepare_scores(Scratch& scratch) {
    if (scores_.letters.given()) score_cache_ = Cache(scores_, rows_, scratch);
  }

  /// Weighs all scores beforehand if there are few, as in a table. Returns whether it did.
  template <class Weigh>
  bool prepare_weights(Scratch& scratch, Weigh weigh) {
    if (!scores_.letters.given()) return false;
    weight_cache_ = Cache(scores_, rows_, scratch);
    Vector* table = weight_cache_.table;
    std::transform(table, table + Cache::table_vectors(scores_.letters.count), table, weigh);
    return true;
  }

  void read_weights(int i, Vector* weights) const { weight_cache_.read(i, weights); }

  void read(int i, Vector* scores) const {
    scores_.letters.given() ? score_cache_.read(i, scores) : rows_.read(scores_.array, i, scores);
  }

  /// Reads row i, and calls `take(j)` for every `Ways` columns while it fetches the next.
  template <int Ways, class Take>
  SOFTSW_INLINE void stream(int i, Vector* scores, Take take) const {
    const int width = rows_.width();
    const int fetched = matrix_.has_data() ? width : 0;
    const typename Rows::Row row(rows_, matrix_, i);
    fetched > 0 ? row.read(0, scores) : read(i, scores);
    for (int first = 0; first < width; first += Rows::chunk) {
      SOFTSW_UNROLL
      for (int j = 0; j < Rows::chunk; j += Ways) {
        take(first + j);
        if (j == 0 && first + Rows::chunk < fetched) row.read(first + Rows::chunk, scores);
      }
    }
  }

  void write(const MatchGradients& gradients, int i, const Vector* posterior) const {
    if (gradients.posterior.has_data()) rows_.write(gradients.posterior, i, posterior, false);
    if (gradients.goes_by_cell()) put_by_cell(gradients, i, posterior);
  }

 private:
  SOFTSW_OUTLINE void put_by_cell(const MatchGradients& to, int i, const Vector* posterior) const {
    for (int lane = 0; lane < Count; ++lane) {
      const auto [pair, first_row, first_column, rows, columns] = rows_.places()[lane];
      const std::int64_t row = first_row + i;
      if (i >= rows || row < 0) continue;
      const int first = first_column < 0 ? 1 : 0;
      for (int j = columns - 1; to.letters.given() && j >= first; --j) {
        to.sum_of(pair, row, first_column + j) += posterior[j][lane];
      }
      for (int j = columns - 1; to.sparse.given() && j >= first; --j)
        to.sparse.put(pair, row, first_column + j, posterior[j][lane]);
      const std::int64_t column = to.probes.given() ? to.probes.columns.at(pair, row) : -1;
      if (column >= first_column + first && column < first_column + columns) {
        to.probes.posterior.write(pair, row, 0, posterior[column - first_column][lane]);
      }
    }
  }

  const MatchScores& scores_;
  const Rows& rows_;
  /// It has no data for sequences.
  ArrayRef matrix_;
  Cache score_cache_;
  Cache weight_cache_;
};

}  // namespace softsw::detail
