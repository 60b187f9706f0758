#pragma once

#include "sweep/warp/tile_weights.hpp"

namespace softsw::detail {

/// Gives each lane the weights of the matches in its row of a panel.
template <class Config>
class MatchLoader {
  using Number = typename Config::Number;
  using Real = typename Config::Real;
  using Values = typename Config::Values;
  using Integers = typename Config::Integers;
  using Warp = typename Config::Warp;
  static constexpr bool may_vary = Config::variant == Variant::general;
  /// Whether a weight is one value, as a score is, and so can take a score's way into the lanes.
  static constexpr bool has_bare_weights = is_block_float<Number> && !Number::is_dual;
  /// Whether scores become weights before they go into lanes.
  template <Pass Way>
  static constexpr bool weighs_rows =
      Way == Pass::forward && !Config::in_registers && has_bare_weights;

 public:
  static constexpr std::int64_t scratch_bytes =
      2 * SkewedRows<Config, 0>::scratch_bytes() + SkewedLetters<Config>::scratch_bytes();

  DirectionSizes<Config> directions;

  SOFTSW_INLINE MatchLoader(const ForwardData& data, const TileWeights<Config>& weights,
                            const PanelCells& cells, Scratch& scratch)
      : data_(data),
        weights_(weights),
        cells_(cells),
        places_(cells.panel),
        rows_(data.inputs.matches.array, cells, scratch),
        direction_rows_(data.inputs.direction.match, cells, scratch),
        letters_(data.inputs.matches.letters, weights.table, cells, scratch),
        touches_border_(Warp::kept(cells.first_row < 0 || cells.first_column < 0)),
        hides_matches_(weights.bounds.crosses_band_edge() || data.inputs.matches.taken.given()),
        has_letters_(data.inputs.matches.letters.given()),
        is_rough_(!Config::in_registers && data.how.of(cells.pair).starts_fast()) {
    if constexpr (is_block_float<Number>)
      fit_square_ = Warp::kept(weights.temperature().template fit_square<Number>());
    if (Number::is_dual)
      directions.see(splat<Values>(16 * data.inputs.temperature_direction.read<Real>(cells.pair)));
  }
  MatchLoader(const MatchLoader&) = delete;
  MatchLoader& operator=(const MatchLoader&) = delete;

  template <Pass Way>
  SOFTSW_INLINE void start() {
    // A CPU's letters go through the ring, unless their table is at hand.
    const bool uses_rows = Config::in_registers
                               ? Config::has_plain_matrices || (may_vary && !has_letters_)
                               : weights_.table == nullptr;
    if (uses_rows) rows_.template start<Way>(weighs_rows<Way> && !has_letters_ ? 1 : 0);
    if (Number::is_dual) direction_rows_.template start<Way>(0);
  }

  template <Pass Way>
  SOFTSW_INLINE void load(int step, Number* matches) {
    if (weighs_rows<Way> && !has_letters_) {
      read_weighed_rows<Way>(step, matches);
    } else if (Config::variant == Variant::sequences ||
               (!Config::in_registers && weights_.is_weighed)) {
      if (has_bare_weights) letters_.template read<Way>(step, reinterpret_cast<Values*>(matches));
    } else {
      weigh_matches<Way>(step, matches);
    }
    if (may_vary && hides_matches_) mask_matches(step, matches);
    if (!touches_border_) return;
    const auto put_on_border = [&](auto k) SOFTSW_LAMBDA {
      matches[k] = weights_.on_border(matches[k], places_.row(step), places_.first_column + int(k));
      scores_[k] =
          select(weights_.bounds.is_border(places_.row(step), places_.first_column + int(k)),
                 Values{}, scores_[k]);
    };
    step < cells_.panel.lanes ? Config::each_column(cells_.panel, put_on_border) : put_on_border(0);
  }

  /// That of the lane's kth match, unless the loader reads weights.
  [[nodiscard]] SOFTSW_INLINE Values score(std::ptrdiff_t k) const { return scores_[k]; }

 private:
  template <Pass Way>
  SOFTSW_INLINE void read_weighed_rows([[maybe_unused]] int step,
                                       [[maybe_unused]] Number* matches) {
    if constexpr (weighs_rows<Way>) {
      rows_.template read_rows<Way>(step, reinterpret_cast<Values*>(matches),
                                    [&](int i, Real* to) SOFTSW_LAMBDA { weigh_row(i, to); });
    }
  }

  template <Pass Way>
  SOFTSW_INLINE void read_scores(int step) {
    const MatchScores& source = data_.inputs.matches;
    if (Config::has_plain_matrices || !has_letters_) {
      rows_.template read<Way>(step, scores_);
    } else if (!Config::in_registers && weights_.table != nullptr) {
      letters_.template read<Way>(step, scores_);
    } else if (!read_profile<Way>(step)) {
      rows_.template read_cells<Way>(step, scores_, [&](std::int64_t i, std::int64_t j) {
        return i < 0 || j < 0 ? 0 : source.at<Real>(cells_.pair, i, j);
      });
    }
  }

  /// A CPU looks up a whole row of a profile with few letters at once.
  template <Pass Way>
  SOFTSW_INLINE bool read_profile([[maybe_unused]] int step) {
    if constexpr (!Config::in_registers) {
      if (!is_cached(data_.inputs.matches.letters.count)) return false;
      rows_.template read_rows<Way>(step, scores_, [&](int i, Real* to) SOFTSW_LAMBDA {
        letters_.look_up_row(data_.inputs.matches, cells_.pair, cells_.first_row + i, to);
      });
    }
    return !Config::in_registers;
  }

  /// Masks are rare, so block floats look for them once a row, until they meet one.
  SOFTSW_OUTLINE void weigh_row(int i, Real* to) {
    Temperature<Real> temperature = weights_.temperature();  // No store can alias a copy.
    const auto in_place = [](auto& group)
                              SOFTSW_LAMBDA { return reinterpret_cast<Number*>(group); };
    if (!has_masks_) {
      Values largest{};
      rows_.change_row(i, to, [&](auto& group) SOFTSW_LAMBDA {
        constexpr int ways = sizeof group / sizeof(Values);
        see_sizes<Config>(largest, group);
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
    if (Number::is_dual) {
      Values largest = directions.largest;
      direction_rows_.template read<Way>(step, direction_,
                                         [&](auto /*k*/, const auto& group)
                                             SOFTSW_LAMBDA { see_sizes<Config>(largest, group); });
      directions.largest = largest;
    }
    if (!is_block_float<Number> || weighs_rows<Way> || has_masks_ ||
        (!Config::has_plain_matrices && has_letters_)) {
      read_scores<Way>(step);
    } else if (read_and_weigh_unchecked<Way>(step, matches)) {
      return;
    }
    const StepWeights<Number, Config::states>& own = weights_;
    const Values* direction = direction_;
    const auto sign = splat<Values>(Real(Config::warps ? data_.pairs.rules.sign() : 1));
    Config::each_column(cells_.panel, [&, copy = own](auto k) SOFTSW_LAMBDA {
      if (Config::warps) scores_[k] *= sign;
      if (Config::warps && Number::is_dual) direction_[k] *= sign;
      copy.template weigh<1>(scores_ + k, direction + k, matches + k);
    });
  }

  /// Returns false if a score turns out to be a mask, or too large.
  template <Pass Way>
  SOFTSW_INLINE bool read_and_weigh_unchecked([[maybe_unused]] int step,
                                              [[maybe_unused]] Number* matches) {
    if constexpr (is_block_float<Number>) {
      const StepWeights<Number, Config::states>& own = weights_;
      const Values* direction = direction_;
      Values largest{};
      rows_.template read<Way>(step, scores_,
                               [&, copy = own](auto k, const auto& group) SOFTSW_LAMBDA {
                                 see_sizes<Config>(largest, group);
                                 copy.template weigh<sizeof group / sizeof(Values), true>(
                                     group, direction + k, matches + k);
                               });
      if (!Warp::any(!(largest < fit_square_))) return true;
      // A GPU has no time to gain by that, and would have the code for reading twice.
      has_masks_ = !Config::in_registers;
    }
    return false;
  }

  SOFTSW_OUTLINE void mask_matches(int step, Number* matches) const {
    const Panel& panel = cells_.panel;
    if (weights_.bounds.crosses_band_edge()) {
      const Integers diagonal = places_.first_column - places_.row(step);
      Config::each_column(panel, [&, own = weights_.bounds](auto k) SOFTSW_LAMBDA {
        matches[k] = matches[k].where(own.is_in_band(0, diagonal + int(k)), Number::zero());
      });
    }
    const TakenCells& taken = data_.inputs.matches.taken;
    for (int own = 0; taken.given() && own < Number::lanes; ++own) {
      const int lane = Warp::lane(own);
      const auto mask = [&](int place) SOFTSW_LAMBDA {
        Config::each_column(panel, [&](auto k) SOFTSW_LAMBDA {
          // From a branch, nvcc would make an index, and move the whole panel to local memory.
          if (Config::in_registers) matches[k] = matches[k].where(k != place, Number::zero());
          if (!Config::in_registers && k == place)
            set_single(matches[k], own, Config::Single::zero());
        });
      };
      taken.each_in_row(cells_.pair, cells_.first_row + step - lane,
                        cells_.first_column + lane * panel.per_lane, panel.per_lane, mask);
    }
  }

  const ForwardData& data_;
  const TileWeights<Config>& weights_;
  const PanelCells& cells_;
  const LanePlaces<Config> places_;
  SkewedRows<Config, 0> rows_;
  SkewedRows<Config, 1> direction_rows_;
  SkewedLetters<Config> letters_;
  bool touches_border_;
  bool hides_matches_;
  bool has_letters_;
  /// Whether doubles stand in for floats, and so are needed only for their range.
  bool is_rough_;
  bool has_masks_ = false;
  Real fit_square_ = 0;
  /// For each of a lane's columns.
  Values scores_[Config::max_columns];
  Values direction_[Config::max_columns];
};

}  // namespace softsw::detail
