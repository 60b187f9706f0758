#pragma once

#include "sweep/warp/tile_weights.hpp"
#include "tile/transition_scores.hpp"

#include <cstring>

namespace softsw::detail {

/// Gives each lane the weights of the transitions in its row of a panel. They are even if they are
/// the same in all of the lane's columns. The members are those of GapLoader.
template <class Config>
class TransitionLoader {
  using Number = typename Config::Number;
  using Real = typename Config::Real;
  using Values = typename Config::Values;
  using Integers = typename Config::Integers;
  using Warp = typename Config::Warp;
  using Weights = GapSteps<Number, general_states>;
  static constexpr int width = Number::lanes;

 public:
  static constexpr std::int64_t scratch_bytes = 0;

  SOFTSW_INLINE TransitionLoader(const ForwardData& data, const TileWeights<Config>& weights,
                                 const PanelCells& cells, Scratch& /*scratch*/,
                                 bool /*may_be_even*/ = true)
      : data_(data),
        weights_(weights),
        cells_(cells),
        places_(cells.panel),
        pair_{cells.pair, data.pairs.lengths(cells.pair)} {
    SOFTSW_UNROLL
    for (int t = 0; t < Transition::count; ++t) {
      const auto varies = [&](std::int64_t Shape::*axis) SOFTSW_LAMBDA {
        return unsigned(
            data.inputs.transitions.of[t].strides.*axis != 0 ||
            (Number::is_dual && data.inputs.transition_directions.of[t].strides.*axis != 0));
      };
      by_row_ |= varies(&Shape::rows) << t;
      by_column_ |= varies(&Shape::columns) << t;
    }
  }

  TransitionLoader(const TransitionLoader&) = delete;
  TransitionLoader& operator=(const TransitionLoader&) = delete;

  template <Pass Way>
  SOFTSW_INLINE void start() {}

  template <Pass Way>
  SOFTSW_INLINE void load(int step) {
    if constexpr (Config::in_registers) {
      read_columns(step, is_first_ ? ~0U : by_row_);
    } else {
      if (is_first_ || step / width != block_) read_block<Way>(step / width);
      take_rows(step);
      const unsigned due = by_column_ & (is_first_ ? ~0U : by_row_);
      if (due != 0) read_columns(step, due);
      are_even_ = by_column_ == 0 && !weights_.bounds.crosses_band_edge() && !has_free_steps(step);
    }
    if (!are_even()) load_uneven(step);
    is_first_ = false;
  }

  [[nodiscard]] SOFTSW_INLINE bool are_even() const { return !Config::in_registers && are_even_; }
  [[nodiscard]] SOFTSW_INLINE const Weights& even() const { return even_; }
  [[nodiscard]] SOFTSW_INLINE const Weights& at(std::ptrdiff_t k) const { return steps_[k]; }

  [[nodiscard]] SOFTSW_INLINE const Each<Values>& scores_at(std::ptrdiff_t k) const {
    return are_even() ? even_scores_ : scores_[k];
  }

  [[nodiscard]] SOFTSW_INLINE Values least_opening() const { return least_opening_; }

  /// The weight of ending goes only into sums, where no check of the states would find NaN.
  [[nodiscard]] SOFTSW_INLINE bool suit_numbers(
      const DirectionSizes<Config>& /*of_matches*/) const {
    return !is_block_float<Number> || !Warp::any(is_nan(ends_));
  }

 private:
  struct Entry {
    Number weight;
    Values score;

    template <class Visit, class... Self>
    SOFTSW_INLINE static void members(Visit visit, Self&... self) {
      visit(self.weight...);
      visit(self.score...);
    }
  };

  /// For a node in each lane, by its place in the panel.
  SOFTSW_OUTLINE Entry read(int t, Integers i, Integers j) {
    const auto gather = [&](const ArrayRef array) SOFTSW_LAMBDA {
      if (!array.varies()) return splat<Values>(array.read<Real>(pair_.pair));
      Real values[width];
      for (int own = 0; own < width; ++own) {
        values[own] = pair_.template read<Real>(array, t, cells_.first_row + lane_of(i, own),
                                                cells_.first_column + lane_of(j, own));
      }
      Values all;
      memcpy(&all, values, sizeof all);
      return all;
    };
    const Values score = gather(data_.inputs.transitions.of[t]);
    const Values direction =
        Number::is_dual ? gather(data_.inputs.transition_directions.of[t]) : Values{};
    const Number weight = weights_.transition_weight(t, score, direction);
    if constexpr (is_block_float<Number>) {
      if (t == Transition::mi || t == Transition::md)
        least_opening_ = smaller(value_of(weight.mantissa), least_opening_);
      if (t == Transition::end) ends_ += value_of(weight.mantissa);
    }
    return {weight, score};
  }

  SOFTSW_OUTLINE void read_columns(int step, unsigned transitions) {
    SOFTSW_UNROLL_ON_GPU
    for (int t = 0; t < Transition::count; ++t) {
      if ((transitions >> t & 1) == 0) continue;
      Config::each_column(cells_.panel, [&](auto k) SOFTSW_LAMBDA {
        Entry entry =
            read(t, places_.row(step), places_.first_column - cells_.panel.first + int(k));
        own_[k].of[t] = entry.weight;
        scores_[k].of[t] = entry.score;
      });
    }
  }

  /// On a CPU, the rows of two blocks of `width` steps wait from the last to the first, as the
  /// lanes have them.
  template <Pass Way>
  SOFTSW_OUTLINE void read_block(int block) {
    block_ = block;
    for (int t = 0; t < Transition::count; ++t) {
      if ((by_column_ >> t & 1) != 0) continue;
      if ((by_row_ >> t & 1) == 0) {
        if (is_first_) take(t, read(t, Integers{}, Integers{}));
        continue;
      }
      const int fresh = Way == Pass::forward ? 0 : 1;
      const auto read_half = [&](int half) SOFTSW_LAMBDA {
        Entry entry = read(t, (block + 1 - half) * width - 1 - places_.lane, Integers{});
        int nth = 0;
        each_part([&](const auto& part)
                      SOFTSW_LAMBDA { std::memcpy(&waiting_[t][nth++][half], &part, sizeof part); },
                  entry);
      };
      for (auto& halves : waiting_[t]) halves[1 - fresh] = halves[fresh];
      if (is_first_) read_half(1 - fresh);
      read_half(fresh);
    }
  }

  SOFTSW_INLINE void take_rows(int step) {
    const int place = width - 1 - step % width;
    const unsigned due = by_row_ & ~by_column_;
    SOFTSW_UNROLL
    for (int t = 0; t < Transition::count; ++t) {
      if ((due >> t & 1) == 0) continue;
      Entry entry;
      int nth = 0;
      each_part(
          [&](auto& part) SOFTSW_LAMBDA {
            std::memcpy(&part, reinterpret_cast<const Real*>(waiting_[t][nth++]) + place,
                        sizeof part);
          },
          entry);
      take(t, entry);
    }
  }

  SOFTSW_INLINE void take(int t, const Entry& entry) {
    assign(even_.of[t], entry.weight);
    even_scores_.of[t] = entry.score;
  }

  [[nodiscard]] SOFTSW_INLINE bool has_free_steps(int step) const {
    if (!data_.pairs.rules.has_free_ends) return false;
    const auto& bounds = weights_.bounds;
    const Integers row = places_.row(step);
    return bounds.has_free_columns() ||
           Warp::any(bounds.is_free_row(row) | bounds.leaves_free_row(row));
  }

  SOFTSW_OUTLINE void load_uneven(int step) {
    const unsigned by_column = Config::in_registers ? ~0U : by_column_;
    Config::each_column(cells_.panel, [&](auto k) SOFTSW_LAMBDA {
      SOFTSW_UNROLL
      for (int t = 0; t < Transition::count; ++t) {
        const bool is_own = (by_column >> t & 1) != 0;
        assign(steps_[k].of[t], is_own ? own_[k].of[t] : even_.of[t]);
        if (!is_own) scores_[k].of[t] = even_scores_.of[t];
      }
      weights_.free_and_bound(steps_[k], places_.row(step), places_.first_column + int(k));
    });
  }

  const ForwardData& data_;
  const TileWeights<Config>& weights_;
  const PanelCells& cells_;
  const LanePlaces<Config> places_;
  const TransitionCells pair_;
  /// A bit for each transition that varies so.
  unsigned by_row_ = 0;
  unsigned by_column_ = 0;
  bool is_first_ = true;
  bool are_even_ = false;
  int block_ = 0;
  Values least_opening_ = splat<Values>(Real{1});
  Values ends_{};

  Weights even_;
  Each<Values> even_scores_;
  /// By transition, part of an Entry, and block.
  Values waiting_[Config::in_registers ? 1 : Transition::count][sizeof(Entry) / sizeof(Values)][2] =
      {};
  // For each of a lane's columns: as they were read, and with free ends and the band.
  Each<Number> own_[Config::max_columns];
  Each<Values> scores_[Config::max_columns];
  Weights steps_[Config::max_columns];
};

}  // namespace softsw::detail
