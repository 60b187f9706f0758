#pragma once

#include "sweep/warp/thread_rows.hpp"
#include "tile/step_weights.hpp"

#ifndef SOFTSW_GPU_COMPILER
#include "sweep/warp/vector_letters.hpp"
#include "sweep/warp/vector_rows.hpp"
#endif

namespace softsw::detail {

/// What a warp makes once for a tile: the way from scores to weights, and a table on the chip.
template <class Kind>
struct TileWeights : StepWeights<typename Kind::Number, Kind::states> {
  using Number = typename Kind::Number;
  using Real = typename Kind::Real;
  using Values = typename Kind::Values;

  /// Null unless the source is sequences with few letters.
  const Real* table = nullptr;
  /// Whether it holds weights, where it would else hold scores.
  bool is_weighed = false;

  SOFTSW_INLINE TileWeights(const ForwardData& data, const Tile& tile, bool needs_scores,
                            Scratch& scratch)
      : StepWeights<Number, Kind::states>(data, &tile, Number::lanes, 0) {
    const MatchScores& matches = data.inputs.matches;
    if (Kind::variant != Variant::sequences &&
        (Kind::in_registers || !is_cached(matches.letters.count)))
      return;
    is_weighed = is_plain<Number> && !Number::is_dual && !needs_scores;
    Real* entries = SkewedLetters<Kind>::table(scratch);
    const int count = matches.letters.count;
    Kind::Warp::sync();
    Kind::Warp::each((count + 1) * max_cached_letters / Number::lanes, [&](int nth) {
      Values entry{};
      for (int k = 0; k < Number::lanes; ++k) {
        const int query = (nth * Number::lanes + k) / max_cached_letters;
        const int target = (nth * Number::lanes + k) % max_cached_letters;
        if (target <= count)
          set_lane(entry, k, matches.letters.look_up<Real>(matches.array, query, target));
      }
      if constexpr (is_plain<Number>) {
        if (is_weighed) entry = value_of(this->weight(entry, Values{}).mantissa);
      }
      reinterpret_cast<Values*>(entries)[nth] = entry;
    });
    table = entries;
  }
};

/// Gives each lane the steps of its row of a panel.
template <class Kind>
class WarpLoader {
  using Number = typename Kind::Number;
  using Real = typename Kind::Real;
  using Values = typename Kind::Values;
  using Integers = typename Kind::Integers;
  using Warp = typename Kind::Warp;
  using Gap = typename TileWeights<Kind>::Gap;
  using Gaps = GapSteps<Number, Kind::states>;
  static constexpr int columns = Kind::max_columns;
  static constexpr bool may_vary = Kind::variant == Variant::general;
  /// Whether scores become weights before they go into lanes.
  template <Pass Way>
  static constexpr bool weighs_rows =
      Way == Pass::forward && !Kind::in_registers && is_plain<Number> && !Number::is_dual;

 public:
  SOFTSW_INLINE WarpLoader(const ForwardData& data, const TileWeights<Kind>& weights,
                           const PanelCells& cells, Scratch& scratch, bool may_be_even = true)
      : data_(data),
        weights_(weights),
        cells_(cells),
        places_(cells.panel),
        rows_(data.inputs.matches.array, cells, scratch),
        direction_rows_(data.inputs.direction.match, cells, scratch),
        gap_rows_{{data.inputs.open, cells, scratch},
                  {data.inputs.extend, cells, scratch},
                  {data.inputs.direction.open, cells, scratch},
                  {data.inputs.direction.extend, cells, scratch}},
        letters_(data.inputs.matches.letters, weights.table, cells, scratch),
        gaps_vary_(may_vary && weights.gaps_vary(data)),
        is_even_(!may_vary || (may_be_even && !gaps_vary_ && !data.pairs.rules.has_free_ends &&
                               !weights.bounds.is_cut())),
        touches_border_(Warp::kept(cells.first_row < 0 || cells.first_column < 0)),
        hides_matches_(weights.bounds.is_cut() || data.inputs.matches.taken.given()),
        has_letters_(data.inputs.matches.letters.given()),
        is_rough_(!Kind::in_registers && data.how.starts_fast()) {
    if constexpr (is_plain<Number>)
      fit_square_ = Warp::kept(weights.temperature().template fit_square<Number>());
    if (Number::is_dual)
      see_direction(splat<Values>(16 * data.inputs.temperature_direction.read<Real>()));
    if (gaps_vary_) return;
    const auto of_pair = [&](const ArrayRef& array) {
      return splat<Values>(array.read<Real>(cells.pair));
    };
    even_scores_ = {Values{}, of_pair(data.inputs.open), of_pair(data.inputs.extend)};
    ByKind<Values> direction{};
    if constexpr (Number::is_dual) {
      direction = {Values{}, of_pair(data.inputs.direction.open),
                   of_pair(data.inputs.direction.extend)};
    }
    even_gap_ = weigh_gap(even_scores_, direction);
    even_steps_ = weights.gap_steps(even_gap_);
  }
  WarpLoader(const WarpLoader&) = delete;
  WarpLoader& operator=(const WarpLoader&) = delete;

  SOFTSW_INLINE static constexpr std::int64_t scratch_bytes() {
    return 6 * SkewedRows<Kind, 0>::scratch_bytes() + SkewedLetters<Kind>::scratch_bytes();
  }

  template <Pass Way>
  SOFTSW_INLINE void start(bool loads_matches = true) {
    // A CPU's letters go through the ring, unless their table is at hand.
    const bool uses_rows = Kind::in_registers
                               ? Kind::variant == Variant::matrices || (may_vary && !has_letters_)
                               : weights_.table == nullptr;
    if (loads_matches && uses_rows) {
      if constexpr (weighs_rows<Way>) {
        rows_.template start<Way>(has_letters_ ? 0 : 1);
      } else {
        rows_.template start<Way>();
      }
    }
    if (loads_matches && Number::is_dual) direction_rows_.template start<Way>();
    if constexpr (may_vary) {
      if (!is_even_) start_uneven_gaps<Way>();
    }
  }

  template <Pass Way>
  SOFTSW_INLINE void load_matches(int step, Number* matches) {
    if (weighs_rows<Way> && !has_letters_) {
      if constexpr (weighs_rows<Way>) {
        rows_.template read_rows<Way>(step, reinterpret_cast<Values*>(matches),
                                      [&](int i, Real* to) SOFTSW_LAMBDA { weigh_row(i, to); });
      }
    } else if (Kind::variant == Variant::sequences ||
               (!Kind::in_registers && weights_.is_weighed)) {
      if constexpr (is_plain<Number> && !Number::is_dual) {
        letters_.template read<Way>(step, reinterpret_cast<Values*>(matches));
      }
    } else {
      weigh_matches<Way>(step, matches);
    }
    if constexpr (may_vary) {
      if (hides_matches_) mask_matches(step, matches);
    }
    if (!touches_border_) return;
    const auto put_on_border = [&](auto k) SOFTSW_LAMBDA {
      matches[k] = weights_.on_border(matches[k], places_.row(step), places_.first_column + int(k));
      scores_.match[k] =
          select(weights_.bounds.is_border(places_.row(step), places_.first_column + int(k)),
                 Values{}, scores_.match[k]);
    };
    step < cells_.panel.lanes ? Kind::each_column(cells_.panel, put_on_border) : put_on_border(0);
  }

  template <Pass Way>
  SOFTSW_INLINE void load_gaps(int step) {
    if constexpr (may_vary) {
      if (is_even_) return;
      // A lane's first and last rows may be free, and its second follows the first.
      const bool is_near_edge = step <= cells_.panel.lanes + 1 || step >= cells_.panel.rows - 2;
      const bool is_cut = weights_.bounds.is_cut();
      if (gaps_by_row_ || (data_.pairs.rules.has_free_ends && is_near_edge) ||
          (is_cut && (Kind::in_registers || step + 1 == cells_.panel.steps()))) {
        load_uneven_gaps<Way>(step);
      } else if constexpr (!Kind::in_registers) {
        if (is_cut) follow_band<Way>(step);
      }
    }
  }

  [[nodiscard]] SOFTSW_INLINE bool has_even_gaps() const { return is_even_; }
  [[nodiscard]] SOFTSW_INLINE const Gaps& even_gaps() const { return even_steps_; }
  [[nodiscard]] SOFTSW_INLINE const Gaps& gaps(std::ptrdiff_t k) const { return gaps_[k]; }

  [[nodiscard]] SOFTSW_INLINE ByKind<Values> scores_at(std::ptrdiff_t k) const {
    if (gaps_vary_) return {scores_.match[k], scores_.open[k], scores_.extend[k]};
    return {scores_.match[k], even_scores_.open, even_scores_.extend};
  }

  /// A mask's is low enough, and leaves a product with 0 as 0.
  [[nodiscard]] SOFTSW_INLINE Values finite_match_score(std::ptrdiff_t k) const {
    return loosely_bigger(scores_.match[k], splat<Values>(Real(fast_mask)));
  }

  /// 0 in the lanes that have met a gap that cannot be opened.
  [[nodiscard]] SOFTSW_INLINE Values least_opening() const { return least_opening_; }

  /// Whether the directions so far are of a size that floats can carry beside any weight.
  [[nodiscard]] SOFTSW_INLINE bool suits_floats() const {
    return Warp::any(largest_direction_ >= 0x1p-60F) &&
           !Warp::any(!(largest_direction_ <= 0x1p40F));
  }

 private:
  template <Pass Way>
  SOFTSW_INLINE void read_scores(int step) {
    const MatchScores& source = data_.inputs.matches;
    if (Kind::variant == Variant::matrices || !has_letters_) {
      rows_.template read<Way>(step, scores_.match);
    } else if (!Kind::in_registers && weights_.table != nullptr) {
      letters_.template read<Way>(step, scores_.match);
    } else {
      rows_.template read_cells<Way>(step, scores_.match, [&](std::int64_t i, std::int64_t j) {
        return i < 0 || j < 0 ? 0 : source.at<Real>(cells_.pair, i, j);
      });
    }
  }

  SOFTSW_INLINE void see_direction([[maybe_unused]] Values direction) {
    if constexpr (is_fast<Number> && Number::is_dual) {
      largest_direction_ = greater_size(largest_direction_, direction * direction);
    }
  }

  /// Masks are rare, so Plain numbers look for them once a row, until they meet one.
  SOFTSW_OUTLINE void weigh_row(int i, Real* to) {
    const Temperature<Real> temperature = weights_.temperature();  // No store can alias a copy.
    const auto in_place = [](auto& group)
                              SOFTSW_LAMBDA { return reinterpret_cast<Number*>(group); };
    if (!has_masks_) {
      Values largest{};
      rows_.change_row(i, to, [&](auto& group) SOFTSW_LAMBDA {
        constexpr int ways = sizeof group / sizeof(Values);
        see_sizes(largest, group);
        if (sizeof(Real) == 8 && is_rough_) {  // NOLINT(bugprone-branch-clone): alike for floats
          temperature.template weigh_fit<Number, ways, Accuracy::rough>(group, in_place(group));
        } else {
          temperature.template weigh_fit<Number, ways>(group, in_place(group));
        }
      });
      has_masks_ = Warp::any(!(largest < fit_square_));
      if (!has_masks_) return;
    }
    rows_.change_row(i, to, [&](auto& group) SOFTSW_LAMBDA {
      temperature.template weigh<Number, sizeof group / sizeof(Values)>(group, in_place(group));
    });
  }

  template <Pass Way>
  SOFTSW_OUTLINE void weigh_matches(int step, Number* matches) {
    const StepWeights<Number, Kind::states>& own = weights_;
    const Values* direction = direction_.match;
    if constexpr (Number::is_dual) {
      Values largest = largest_direction_;
      direction_rows_.template read<Way>(step, direction_.match,
                                         [&](auto /*k*/, const auto& group)
                                             SOFTSW_LAMBDA { see_sizes(largest, group); });
      largest_direction_ = largest;
    }
    if constexpr (is_plain<Number> && !weighs_rows<Way>) {
      if (!has_masks_ && (Kind::variant == Variant::matrices || !has_letters_)) {
        Values largest{};
        const auto weigh = [&, copy = own](auto k, const auto& group) SOFTSW_LAMBDA {
          see_sizes(largest, group);
          copy.template weigh<sizeof group / sizeof(Values), true>(group, direction + k,
                                                                   matches + k);
        };
        rows_.template read<Way>(step, scores_.match, weigh);
        if (!Warp::any(!(largest < fit_square_))) return;
        // A GPU has no time to gain by that, and would have the code for reading twice.
        has_masks_ = !Kind::in_registers;
      } else {
        read_scores<Way>(step);
      }
    } else {
      read_scores<Way>(step);
    }
    Kind::each_column(cells_.panel, [&, copy = own](auto k) SOFTSW_LAMBDA {
      copy.template weigh<1>(scores_.match + k, direction + k, matches + k);
    });
  }

  /// Keeps the greatest sum of squares, or NaN.
  template <int Count>
  SOFTSW_INLINE static void see_sizes(Values& largest, const Values (&group)[Count]) {
    Values square = group[0] * group[0];
    SOFTSW_UNROLL
    for (int k = 1; k < Count; ++k) square = multiply_add(group[k], group[k], square);
    largest = greater_size(largest, square);
  }

  SOFTSW_INLINE static Values greater_size(Values a, Values b) {
    using Bits = Lanes<std::make_unsigned_t<typename Format<Real>::Bits>, Number::lanes>;
    return bit_cast<Values>(bigger(bit_cast<Bits>(a), bit_cast<Bits>(b)));
  }

  SOFTSW_INLINE Gap weigh_gap(const ByKind<Values>& gap_scores, const ByKind<Values>& direction) {
    const Gap gap = weights_.gap(gap_scores, direction);
    see_direction(direction.open);
    see_direction(direction.extend);
    if constexpr (is_plain<Number>)
      least_opening_ = smaller(value_of(gap.open.mantissa), least_opening_);
    return gap;
  }

  /// Calls `visit(array, its rows, its values)` for the gap scores, and for their direction.
  template <class Visit>
  SOFTSW_INLINE void each_gap_array(Visit visit) {
    const Inputs& in = data_.inputs;
    visit(in.open, gap_rows_[0], scores_.open);
    visit(in.extend, gap_rows_[1], scores_.extend);
    if constexpr (Number::is_dual) {
      visit(in.direction.open, gap_rows_[2], direction_.open);
      visit(in.direction.extend, gap_rows_[3], direction_.extend);
    }
  }

  /// An array that is the same in every row is read once. Padding has the last column's.
  template <Pass Way>
  SOFTSW_OUTLINE void start_uneven_gaps() {
    each_gap_array([&](const ArrayRef& array, [[maybe_unused]] auto& rows,
                       Values* values) SOFTSW_LAMBDA {
      gaps_by_row_ |= array.strides.rows != 0;
      if constexpr (!Kind::in_registers) {
        if (array.strides.rows != 0) return rows.template start<Way>();
      }
      for (int own = 0; own < Number::lanes; ++own) {
        Kind::each_column(cells_.panel, [&](auto k) SOFTSW_LAMBDA {
          const int j =
              smaller(Warp::lane(own) * cells_.panel.per_lane + int(k), cells_.panel.columns - 1);
          set_lane(
              values[k], own,
              array.read<Real>(cells_.pair, 0, bigger<std::int64_t>(cells_.first_column + j, 0)));
        });
      }
    });
    if (!gaps_by_row_) load_uneven_gaps<Way>(0);
  }

  template <Pass Way>
  SOFTSW_OUTLINE void load_uneven_gaps(int step) {
    each_gap_array([&](const ArrayRef& array, auto& rows, Values* values) SOFTSW_LAMBDA {
      if (array.strides.rows != 0) rows.template read_nearest<Way>(step, values);
    });
    Kind::each_column(cells_.panel, [&](auto k) SOFTSW_LAMBDA { load_gaps_of(step, k); });
  }

  SOFTSW_INLINE void load_gaps_of(int step, std::ptrdiff_t k) {
    Gap gap = even_gap_;
    if (gaps_vary_) {
      ByKind<Values> direction{};
      if constexpr (Number::is_dual)
        direction = {Values{}, direction_.open[k], direction_.extend[k]};
      gap = weigh_gap({Values{}, scores_.open[k], scores_.extend[k]}, direction);
    }
    if (data_.pairs.rules.has_free_ends || weights_.bounds.is_cut()) {
      assign(gaps_[k], weights_.gap_steps(gap, places_.row(step), places_.first_column + int(k)));
    } else {
      assign(gaps_[k], weights_.gap_steps(gap));
    }
  }

  /// From one step to the next, only one node of all lanes crosses each edge of the band.
  template <Pass Way>
  SOFTSW_OUTLINE void follow_band(int step) {
    const Panel& panel = cells_.panel;
    const Band band = weights_.bounds.band();
    for (const std::int64_t edge : {band.lowest - 1, band.highest}) {
      // The kth node of a lane is on the diagonal first + lane * (per_lane + 1) + k - step.
      const int place = int(edge) + (Way == Pass::backward ? 1 : 0) + step - panel.first;
      if (place < 0 || place >= panel.lanes * (panel.per_lane + 1)) continue;
      const int k = place % (panel.per_lane + 1);
      if (k < panel.per_lane) load_gaps_of(step, k);
    }
  }

  SOFTSW_OUTLINE void mask_matches(int step, Number* matches) const {
    const Panel& panel = cells_.panel;
    if (weights_.bounds.is_cut()) {
      const Integers diagonal = places_.first_column - places_.row(step);
      Kind::each_column(panel, [&, own = weights_.bounds](auto k) SOFTSW_LAMBDA {
        matches[k] = matches[k].where(own.is_in_band(0, diagonal + int(k)), Number::zero());
      });
    }
    const TakenCells& taken = data_.inputs.matches.taken;
    for (int own = 0; taken.given() && own < Number::lanes; ++own) {
      const int lane = Warp::lane(own);
      const auto mask = [&](int place) SOFTSW_LAMBDA {
        Kind::each_column(panel, [&](auto k) SOFTSW_LAMBDA {
          if (k == place) set_single(matches[k], own, Kind::Single::zero());
        });
      };
      taken.each_in_row(cells_.pair, cells_.first_row + step - lane,
                        cells_.first_column + lane * panel.per_lane, panel.per_lane, mask);
    }
  }

  const ForwardData& data_;
  const TileWeights<Kind>& weights_;
  const PanelCells& cells_;
  const LanePlaces<Kind> places_;
  SkewedRows<Kind, 0> rows_;
  SkewedRows<Kind, 1> direction_rows_;
  SkewedRows<Kind, 2> gap_rows_[4];
  SkewedLetters<Kind> letters_;
  bool gaps_vary_;
  bool is_even_;
  bool touches_border_;
  bool hides_matches_;
  bool has_letters_;
  /// Whether doubles stand in for floats, and so are needed only for their range.
  bool is_rough_;
  bool has_masks_ = false;
  Values least_opening_ = splat<Values>(Real{1});
  Real fit_square_ = 0;
  /// Squared.
  Values largest_direction_{};
  bool gaps_by_row_ = false;
  /// For each of a lane's columns.
  ByKind<Values[columns]> scores_;
  ByKind<Values[columns]> direction_;
  ByKind<Values> even_scores_{};
  Gap even_gap_{};
  Gaps even_steps_{};
  Gaps gaps_[columns];
};

}  // namespace softsw::detail
