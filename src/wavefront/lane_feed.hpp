#pragma once

#include "passes/scratch.hpp"
#include "passes/weigher.hpp"
#include "sources/lane_profiles.hpp"
#include "sources/lane_rows.hpp"

namespace softsw::detail {

/// Gives a sweep the steps of several tiles, a row at a time, and takes their derivatives.
template <class Number, int States>
class LaneFeed {
  using Real = typename Number::Real;
  using Values = typename Number::Values;
  static constexpr int lanes = Number::lanes;
  using Rows = LaneRows<Real, lanes>;
  using Profiles = LaneProfiles<Real, lanes>;
  static_assert(max_tile_side <= Rows::max_width);

 public:
  /// Whether a node takes so little work that a row would wait on each one before it. Then two
  /// rows are swept at once.
  static constexpr bool waits_on_neighbour = States == 1 && is_plain<Number> && !Number::is_dual;

  const Weigher<Number, States> weigher;

  LaneFeed(const Batch& batch, const Tile* tiles, int count, int width, Scratch& scratch)
      : weigher(batch, tiles, count),
        batch_(batch),
        rows_(batch.shape, width),
        width_(width),
        pitch_(int(divide_up(width, Rows::chunk)) * Rows::chunk),
        gaps_vary_(weigher.gaps_vary(batch)),
        matches_(scratch.take<Number>(rows_held * pitch_)),
        row_gaps_(scratch.take<GapSteps<Number, States>>(width)),
        scores_(take_rows(scratch)),
        direction_(take_rows(scratch)),
        gradients_(take_rows(scratch)) {
    const int border = batch.rules.border;
    for (int lane = 0; lane < lanes; ++lane) {
      // Lanes with nothing to do read along with the first.
      const Tile& tile = tiles[lane < count ? lane : 0];
      rows_.place(lane, {tile.pair, tile.first_row - border, tile.first_column - border,
                         lane < count ? tile.rows : 0, tile.columns});
    }
    if (batch.letters.given()) make_profiles(scratch);
    if (gaps_vary_ || width == 0) return;
    read_gaps(0, 1);
    // As temporaries, g++ 12 on arm64 gives these two one stack slot.
    const ByKind<Values> scores = at(scores_, 0);
    const ByKind<Values> direction = direction_at(0);
    gap_ = weigher.gap(scores, direction);
    gap_steps_ = weigher.gap_steps(gap_);
  }

  /// The weights of one row.
  struct RowSteps {
    const Number* matches;
    const GapSteps<Number, States>* gaps;
    /// 0 if the gaps are the same all along.
    std::ptrdiff_t gap_stride;

    SOFTSW_INLINE Steps<Number, States> operator()(std::ptrdiff_t j) const {
      const auto& gap = gaps[j * gap_stride];
      return {matches[j], gap.down, gap.across};
    }
  };

  /// From now on the match weights of each row, from `first`, stay in `rows` for the way back.
  /// A row may overrun into the next, and the last by less than a chunk.
  void keep_matches(Number* rows, int first, int pitch) {
    matches_ = rows;
    first_kept_ = first;
    kept_stride_ = pitch;
  }

  /// If so, a row's steps stay valid while the next is loaded.
  [[nodiscard]] bool has_even_gaps() const { return !gaps_vary_ && !batch_.rules.frees_rows; }

  template <Pass Which>
  [[nodiscard]] RowSteps load(int i) const {
    Number* matches = matches_ + (i - first_kept_) * kept_stride_;
    if (kept_stride_ == 0) matches += start_of(i);
    if (Which == Pass::forward) {
      weigh_matches(i, matches);
    } else if (batch_.keeps_tallies()) {
      read_scores(i, scores_.match + start_of(i));
    }
    if (!gaps_vary_ && !(batch_.rules.frees_rows && weigher.frame.has_free_steps(i))) {
      return {matches, &gap_steps_, 0};
    }
    weigh_gaps(i);
    return {matches, row_gaps_, 1};
  }

  [[nodiscard]] SOFTSW_INLINE ByKind<Values> scores(int i, std::ptrdiff_t j) const {
    const auto gap = gaps_vary_ ? j : 0;
    return {scores_.match[start_of(i) + j], scores_.open[gap], scores_.extend[gap]};
  }

  SOFTSW_INLINE void put_match(int i, std::ptrdiff_t j, Values value) const {
    gradients_.match[start_of(i) + j] = value;
  }

  SOFTSW_INLINE void put_gaps(int i, std::ptrdiff_t j, Values opens, Values extensions) const {
    gradients_.open[start_of(i) + j] = opens;
    gradients_.extend[start_of(i) + j] = extensions;
  }

  /// Writes what was put for row i.
  void flush(int i) const {
    const ByKind<Reals>& arrays = batch_.gradients;
    const auto start = start_of(i);
    if (arrays.match.has_data())
      rows_.write(arrays.match, i, width_, gradients_.match + start, false);
    if (arrays.open.is_per_cell())
      rows_.write(arrays.open, i, width_, gradients_.open + start, true);
    if (arrays.extend.is_per_cell())
      rows_.write(arrays.extend, i, width_, gradients_.extend + start, true);
    if (batch_.table_gradient.has_data() || batch_.probes.given())
      count_and_probe(i, gradients_.match + start);
  }

 private:
  static constexpr int rows_held = waits_on_neighbour ? 2 : 1;

  /// Where row i lies in a buffer.
  [[nodiscard]] SOFTSW_INLINE std::ptrdiff_t start_of(int i) const {
    return (i & (rows_held - 1)) * pitch_;
  }

  /// Such a weight is one value, so a table of them saves all other exponentials.
  static constexpr bool looks_up_weights = is_plain<Number> && !Number::is_dual;

  SOFTSW_OUTLINE void make_profiles(Scratch& scratch) {
    const auto make = [&] {
      return Profiles(batch_.letters, batch_.scores.match, rows_.places(), width_, scratch);
    };
    if (!looks_up_weights || batch_.keeps_tallies()) score_profiles_ = make();
    if constexpr (looks_up_weights) {
      weight_profiles_ = make();
      Values* table = weight_profiles_.table;
      for (std::int64_t nth = 0; nth < Profiles::table_vectors(batch_.letters.count); ++nth) {
        table[nth] = weigher.weight(table[nth], Values{}).mantissa;
      }
    }
  }

  [[nodiscard]] bool has_weight_profiles() const { return weight_profiles_.table != nullptr; }

  void read_scores(int i, Values* scores) const {
    if (batch_.letters.given()) {
      score_profiles_.read(i, scores);
    } else {
      rows_.read(batch_.scores.match, i, width_, scores);
    }
  }

  SOFTSW_OUTLINE void count_and_probe(int i, const Values* posterior) const {
    for (int lane = 0; lane < lanes; ++lane) {
      const auto [pair, first_row, first_column, rows, columns] = rows_.places()[lane];
      const std::int64_t row = first_row + i;
      if (i >= rows || row < 0) continue;
      const int first = first_column < 0 ? 1 : 0;
      for (int j = columns - 1; batch_.table_gradient.has_data() && j >= first; --j) {
        batch_.count_of(pair, row, first_column + j) += posterior[j][lane];
      }
      if (!batch_.probes.given()) continue;
      const std::int64_t column = batch_.probes.column(pair, row);
      if (column >= first_column + first && column < first_column + columns) {
        batch_.probes.posterior.write(pair, row, 0, posterior[column - first_column][lane]);
      }
    }
  }

  ByKind<Values*> take_rows(Scratch& scratch) const {
    const auto take = [&] { return scratch.take<Values>(rows_held * pitch_); };
    return {take(), take(), take()};
  }

  SOFTSW_INLINE static ByKind<Values> at(const ByKind<Values*>& rows, int j) {
    return {Values{}, rows.open[j], rows.extend[j]};
  }

  [[nodiscard]] SOFTSW_INLINE ByKind<Values> direction_at(int j) const {
    return Number::is_dual ? at(direction_, j) : ByKind<Values>{};
  }

  SOFTSW_OUTLINE void weigh_matches(int i, Number* matches) const {
    const int width = width_;
    if (has_weight_profiles()) {
      weight_profiles_.read(i, reinterpret_cast<Values*>(matches));
    } else {
      exponentiate(i, matches);
    }
    if (batch_.rules.border == 0) return;
    for (int j = 0; j < (i == 0 ? width : 1); ++j) matches[j] = weigher.on_border(matches[j], i, j);
  }

  /// In a short loop of their own, the processor overlaps many exponentials, and meanwhile fetches
  /// the next scores.
  SOFTSW_INLINE void exponentiate(int i, Number* matches) const {
    constexpr int ways = 4;
    const Weigher<Number, States> own = weigher;  // No store can alias a copy.
    const int width = width_;
    Values* scores = scores_.match;
    const Values* direction = direction_.match;
    if constexpr (Number::is_dual) rows_.read(batch_.direction.match, i, width, direction_.match);
    const bool is_matrix = !batch_.letters.given() && batch_.scores.match.has_data();
    if (!is_matrix) read_scores(i, scores);
    const typename Rows::Row row(rows_, batch_.scores.match, i);
    const int fetched = is_matrix ? width : 0;
    if (fetched > 0) row.read(0, scores);
    for (int first = 0; first < width; first += Rows::chunk) {
      SOFTSW_UNROLL
      for (int j = 0; j < Rows::chunk; j += ways) {
        own.template weigh<ways>(scores + first + j, direction + first + j, matches + first + j);
        if (j == 0 && first + Rows::chunk < fetched) row.read(first + Rows::chunk, scores);
      }
    }
  }

  SOFTSW_OUTLINE void weigh_gaps(int i) const {
    if (gaps_vary_) read_gaps(i, width_);
    for (int j = 0; j < width_; ++j) {
      const auto gap = gaps_vary_ ? weigher.gap(at(scores_, j), direction_at(j)) : gap_;
      row_gaps_[j] = weigher.gap_steps(gap, i, j);
    }
  }

  void read_gaps(int i, int width) const {
    rows_.read(batch_.scores.open, i, width, scores_.open);
    rows_.read(batch_.scores.extend, i, width, scores_.extend);
    if constexpr (Number::is_dual) {
      rows_.read(batch_.direction.open, i, width, direction_.open);
      rows_.read(batch_.direction.extend, i, width, direction_.extend);
    }
  }

  const Batch& batch_;
  Rows rows_;
  Profiles score_profiles_;
  Profiles weight_profiles_;
  int width_;
  int pitch_;
  bool gaps_vary_;
  Number* matches_;
  int first_kept_ = 0;
  int kept_stride_ = 0;
  GapSteps<Number, States>* row_gaps_;
  ByKind<Values*> scores_;
  ByKind<Values*> direction_;
  ByKind<Values*> gradients_;
  typename Weigher<Number, States>::Gap gap_{};
  GapSteps<Number, States> gap_steps_{};
};

}  // namespace softsw::detail
