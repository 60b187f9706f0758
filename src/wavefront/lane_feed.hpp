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
  using Profiles = LaneProfiles<Real, lanes>;

 public:
  /// Whether a node takes so little work that a row would wait on each one to its left. Then two
  /// rows are swept at once.
  static constexpr bool waits_on_left = States == 1 && is_plain<Number> && !Number::is_dual;

  const Weigher<Number, States> weigher;

  LaneFeed(const Batch& batch, const Tile* tiles, int count, int width, Scratch& scratch)
      : weigher(batch, tiles, count),
        batch_(batch),
        rows_(batch.shape),
        width_(width),
        gaps_vary_(weigher.gaps_vary(batch)),
        matches_(scratch.take<Number>((waits_on_left ? 2 : 1) * (width + lanes))),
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
    gap_ = weigher.gap(at(scores_, 0), direction_at(0));
    gap_steps_ = weigher.gap_steps(gap_);
  }

  /// The weights of one row.
  struct RowSteps {
    const Number* matches;
    const GapSteps<Number, States>* gaps;
    /// 0 if the gaps are the same all along.
    int gap_stride;

    SOFTSW_INLINE Steps<Number, States> operator()(int j) const {
      const auto& gap = gaps[j * gap_stride];
      return {matches[j], gap.down, gap.across};
    }
  };

  /// From now on the match weights of each row, from `first`, stay in `rows` for the way back.
  /// A row may overrun into the next, and the last by less than `lanes`.
  void keep_matches(Number* rows, int first) {
    matches_ = rows;
    first_kept_ = first;
    kept_stride_ = width_;
  }

  /// If so, a row's steps stay valid while the next is loaded.
  [[nodiscard]] bool has_even_gaps() const { return !gaps_vary_ && !batch_.rules.frees_rows; }

  template <Pass Which>
  [[nodiscard]] RowSteps load(int i) const {
    Number* matches = matches_ + (i - first_kept_) * kept_stride_;
    if (waits_on_left && kept_stride_ == 0) matches += i % 2 * (width_ + lanes);
    if (Which == Pass::forward ? !has_weight_profiles() : batch_.keeps_tallies()) read_scores(i);
    if (Which == Pass::forward) weigh_matches(i, matches);
    if (!gaps_vary_ && !(batch_.rules.frees_rows && weigher.frame.has_free_steps(i))) {
      return {matches, &gap_steps_, 0};
    }
    weigh_gaps(i);
    return {matches, row_gaps_, 1};
  }

  [[nodiscard]] SOFTSW_INLINE ByKind<Values> scores(int /*i*/, int j) const {
    const int gap = gaps_vary_ ? j : 0;
    return {scores_.match[j], scores_.open[gap], scores_.extend[gap]};
  }

  SOFTSW_INLINE void put_match(int /*i*/, int j, Values value) const {
    gradients_.match[j] = value;
  }

  SOFTSW_INLINE void put_gaps(int /*i*/, int j, Values opens, Values extensions) const {
    gradients_.open[j] = opens;
    gradients_.extend[j] = extensions;
  }

  /// Writes what was put for row i.
  void flush(int i) const {
    const ByKind<Reals>& arrays = batch_.gradients;
    if (arrays.match.has_data()) rows_.write(arrays.match, i, width_, gradients_.match, false);
    if (arrays.open.is_per_cell()) rows_.write(arrays.open, i, width_, gradients_.open, true);
    if (arrays.extend.is_per_cell()) rows_.write(arrays.extend, i, width_, gradients_.extend, true);
    if (batch_.table_gradient.has_data() || batch_.probes.given()) count_and_probe(i);
  }

 private:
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

  void read_scores(int i) const {
    if (batch_.letters.given()) {
      score_profiles_.read(i, scores_.match);
    } else {
      rows_.read(batch_.scores.match, i, width_, scores_.match);
    }
  }

  SOFTSW_OUTLINE void count_and_probe(int i) const {
    for (int lane = 0; lane < lanes; ++lane) {
      const auto [pair, first_row, first_column, rows, columns] = rows_.places()[lane];
      const std::int64_t row = first_row + i;
      if (i >= rows || row < 0) continue;
      const int first = first_column < 0 ? 1 : 0;
      for (int j = columns - 1; batch_.table_gradient.has_data() && j >= first; --j) {
        batch_.count_of(pair, row, first_column + j) += gradients_.match[j][lane];
      }
      if (!batch_.probes.given()) continue;
      const std::int64_t column = batch_.probes.column(pair, row);
      if (column >= first_column + first && column < first_column + columns) {
        batch_.probes.posterior.write(pair, row, 0, gradients_.match[column - first_column][lane]);
      }
    }
  }

  ByKind<Values*> take_rows(Scratch& scratch) const {
    const std::int64_t whole_vectors = divide_up(width_, lanes) * lanes;
    return {scratch.take<Values>(whole_vectors), scratch.take<Values>(whole_vectors),
            scratch.take<Values>(whole_vectors)};
  }

  SOFTSW_INLINE static ByKind<Values> at(const ByKind<Values*>& rows, int j) {
    return {Values{}, rows.open[j], rows.extend[j]};
  }

  [[nodiscard]] SOFTSW_INLINE ByKind<Values> direction_at(int j) const {
    return Number::is_dual ? at(direction_, j) : ByKind<Values>{};
  }

  /// In a short loop of their own, the processor overlaps many exponentials.
  SOFTSW_OUTLINE void weigh_matches(int i, Number* matches) const {
    const Weigher<Number, States> own = weigher;  // No store can alias a copy.
    const int width = width_;
    const Values* scores = scores_.match;
    const Values* direction = direction_.match;
    if constexpr (Number::is_dual) rows_.read(batch_.direction.match, i, width, direction_.match);
    constexpr int ways = 4;
    int done = 0;
    if (has_weight_profiles()) {
      weight_profiles_.read(i, reinterpret_cast<Values*>(matches));
      done = width;
    }
    for (; done + ways <= width; done += ways) {
      own.template weigh<ways>(scores + done, direction + done, matches + done);
    }
    for (; done < width; ++done)
      own.template weigh<1>(scores + done, direction + done, matches + done);
    if (batch_.rules.border == 0) return;
    for (int j = 0; j < (i == 0 ? width : 1); ++j) matches[j] = weigher.on_border(matches[j], i, j);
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
  LaneRows<Real, lanes> rows_;
  Profiles score_profiles_;
  Profiles weight_profiles_;
  int width_;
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
