#pragma once

// The backward pass up one panel. It retraces the steps of the forward pass.

#include "sweep/warp/derivative_rows.hpp"
#include "sweep/warp/kept_nodes.hpp"
#include "sweep/warp/match_loader.hpp"
#include "sweep/warp/step_loader.hpp"
#include "tile/transition_uses.hpp"

namespace softsw::detail {

/// What a lane holds from row to row: what the row below adds to each node, and each column's sums.
template <class Config>
struct LaneColumns {
  typename Config::Cell below[Config::max_columns];
  StepCounts<typename Config::Values, Config::states> counts[Config::max_columns];
};

/// With `Counts`, the table has all nodes, and the gap steps are counted.
template <class Config, bool Counts>
class BackwardPanel {
  static constexpr int states = Config::states;
  static constexpr bool may_vary = Config::variant == Variant::general;
  static constexpr bool has_weights = !Counts && NodeTable<Config>::keeps_weights;
  static constexpr bool has_scores = Counts && NodeTable<Config>::keeps_scores;
  static constexpr bool loads_matches = !has_weights && !has_scores;
  using Number = typename Config::Number;
  using Real = typename Config::Real;
  using Values = typename Config::Values;
  using Mantissa = typename Number::Mantissa;
  using Cell = typename Config::Cell;
  using Warp = typename Config::Warp;
  using InLanes = BackLink<Number, states, Counts>;
  using Scaling = BackwardScaling<Config>;
  using Uses = UsesOf<Number, states>;

 public:
  using Edge = BackLink<typename Config::Single, states, Counts>;
  static constexpr Keep keep = Counts && !Config::warps ? Keep::nodes : Keep::diagonals;
  static constexpr std::int64_t scratch_bytes = MatchLoader<Config>::scratch_bytes +
                                                StepLoader<Config>::scratch_bytes +
                                                DerivativeRows<Config, Counts>::scratch_bytes;

  SOFTSW_INLINE BackwardPanel(const BackwardData& data, const TileWeights<Config>& weights,
                              const PanelCells& cells, const NodeTable<Config>& table,
                              LaneColumns<Config>& lane, Scratch scratch)
      : bounds_(weights.bounds),
        panel_(cells.panel),
        places_(panel_),
        matches_(data, weights, cells, scratch),
        gaps_(data, weights, cells, scratch, !data.gradients.counts_columns),
        derivatives_(data, cells, scratch),
        table_(table),
        uses_(data, cells.pair, may_vary),
        ending_(data.pairs.rules.ending),
        ends_anyhow_(Warp::kept(ending_ == Ending::any || ending_ == Ending::corner)),
        pair_weight_(splat<Values>(data.gradients.weights.read<Real>(cells.pair))),
        lane_(lane) {}

  /// `right` and `left` have a link for each row, or are null. `forward` has the forward sweep's.
  SOFTSW_INLINE void run(const Edge* right, Edge* left,
                         const Link<typename Config::Single, states>* forward,
                         const EndWeight<Number>& total) {
    const int last = Warp::kept(panel_.lanes - 1);
    InLanes out{{Cell::all(Number::zero()), Number::zero()}, {}, {}};
    Scaling scaling(table_, panel_.steps());
    KeptNodes<Config, keep> kept(panel_, table_, forward);
    const auto is_last = places_.lane == last;
    Number start = follow_scale(scaling, total);
    if (loads_matches) matches_.template start<Pass::backward>();
    gaps_.template start<Pass::backward>();

    const int first_linked = places_.bound_for(last, right != nullptr, last, panel_.steps());
    // A GPU's idle lanes hold zeros, so the last may take its neighbour's, if it has one.
    const bool clears_last =
        !Config::in_registers || Warp::kept(right == nullptr && last + 1 == Warp::width);
    const int end_passed = places_.bound_for(0, left != nullptr, panel_.rows, 0);
    const auto take = [&](int step) SOFTSW_LAMBDA {
      kept.fetch_diagonals(step);
      if (loads_matches) matches_.template load<Pass::backward>(step, weights_);
      gaps_.template load<Pass::backward>(step);

      InLanes in{Warp::template from_lane<1>(out.row), scaling.right_scale,
                 Warp::template from_lane<1>(out.counts)};
      if (clears_last) {
        in = either(is_last,
                    InLanes{{Cell::all(Number::zero()), Number::zero()}, scaling.right_scale, {}},
                    in);
        Warp::keep_branch();
      }
      scaling.follow_neighbour(step, out.scale, in.scale);
      if (step >= first_linked) {
        places_.take_link(in, last, right[step - last]);
        scaling.follow_link(in.scale);
      }
      scaling.admit(in.row);
      kept.fetch_nodes(step, scaling);

      Warp::only(places_.is_active(step), panel_.is_full(step), [&](auto is_live) SOFTSW_LAMBDA {
        step_back(in, step, kept, start, scaling.scale, total, is_live);
      });
      out = {in.row, scaling.scale, in.counts};
      if (step < end_passed) places_.give_link(out, 0, left[step]);
      derivatives_.write(step);

      if (!scaling.changes_at(step)) return true;
      rescale(scaling.from_earlier(step));
      scaling.change(step);
      start = follow_scale(scaling, total);
      return true;
    };
    Config::Team::template each_step<Pass::backward>(
        panel_.rows, Config::has_team ? panel_.steps_if_any() : panel_.steps(), take);
    Warp::sync();
  }

 private:
  /// Sets the weights of ending, and returns that of starting.
  SOFTSW_INLINE Number follow_scale(const Scaling& scaling, const EndWeight<Number>& total) {
    Number start = scaling.start(ending_ == Ending::corner ? Number::zero() : Number::one());
    Number end = scaling.end(total);
    if (Config::has_transitions) start = end = Number::one();
    // Padding ends no alignment, and so has no weight on the way back.
    Config::each_column(panel_, [&](auto k) SOFTSW_LAMBDA {
      ends_[k] = end.where(places_.columns > int(k), Number::zero());
    });
    return start;
  }

  SOFTSW_INLINE void rescale(Number factor) {
    Config::each_column(panel_, [&](auto k) SOFTSW_LAMBDA {
      for (Number& state : lane_.below[k].state) state = state.trimmed() * factor;
    });
  }

  /// Takes each lane back along its nodes of one row.
  template <class Condition>
  SOFTSW_INLINE void step_back(InLanes& link, int step, const KeptNodes<Config, keep>& kept,
                               const Number& start, const typename Config::Scale& scale,
                               const EndWeight<Number>& total, Condition is_live) {
    const Number* matches = weights_;
    if constexpr (has_weights) matches = kept.weights(step);
    const auto match_at =
        [&, nodes = table_.nodes(step)](auto k, [[maybe_unused]] const Number& diagonal)
            SOFTSW_LAMBDA -> Number {
      if constexpr (has_scores) {
        return {quotient(nodes[k].load().after(match).mantissa, (start + diagonal).mantissa)};
      } else {
        return matches[k];
      }
    };
    // No store can alias these copies.
    RowSums<Condition> sums{
        *this, uses_, pair_weight_, places_.row(step), table_.scores(step), is_live, link.counts};
    auto row = link.row;
    const auto step_back_with = [&](Ending ending, const auto& gaps_at,
                                    bool are_even) SOFTSW_LAMBDA {
      kept.each_column(step, [&](auto k, const auto& before, const Cell& above) SOFTSW_LAMBDA {
        Cell below = lane_.below[k];
        auto [column, uses] = row.step_back(before, gaps_at(k).with(match_at(k, before.diagonal)),
                                            above, start, ending, ends_[k], true, below);
        lane_.below[k] = either(is_live, column, below);
        sums.add(k, uses, are_even);
      });
    };
    // The usual cases have loops of their own, in which the ending is a constant.
    const auto even = [gaps = in_scale(gaps_.even(), scale, total)](auto /*k*/)
        SOFTSW_LAMBDA -> const auto& {
      return gaps;
    };
    if (!gaps_.are_even()) {
      step_back_with(
          ending_,
          [&](auto k)
              SOFTSW_LAMBDA -> decltype(auto) { return in_scale(gaps_.at(k), scale, total); },
          false);
    } else if (!is_block_float<Number>) {
      step_back_with(ending_, even, true);
    } else if (ends_anyhow_) {
      step_back_with(Ending::any, even, true);
    } else {
      step_back_with(ending_ == Ending::match ? Ending::match : Ending::later_match, even, true);
    }
    if (gaps_.are_even()) sums.count_pooled();
    if (Config::warps) row.from_right.state[0] = row.from_right.state[0].normalised();
    link.row = row;
    link.counts = sums.counts;
  }

  /// With transitions, those of starting and ending take the lane's scale along.
  template <class Gaps>
  SOFTSW_INLINE static decltype(auto) in_scale(const Gaps& gaps,
                                               [[maybe_unused]] const typename Config::Scale& scale,
                                               [[maybe_unused]] const EndWeight<Number>& total) {
    if constexpr (Config::has_transitions) {
      return gaps.with_ends(
          typename Config::Scale{}.moved(gaps.of[Transition::start], scale),
          total.scale.moved(gaps.of[Transition::end] * total.weight, scale.inverse()).trimmed());
    } else {
      return gaps;
    }
  }

  /// Turns the probabilities of the steps into one row's nodes into derivatives.
  template <class Condition>
  struct RowSums {
    BackwardPanel& panel;
    Uses rules;
    Values pair_weight;
    typename Config::Integers row;
    typename NodeTable<Config>::template Place<Values> kept_scores;
    Condition is_live;
    decltype(InLanes::counts) counts;
    /// Fast numbers need no fixed order, so even gaps are counted once for all columns.
    GapUses<Mantissa> pooled{};

    SOFTSW_INLINE void add(std::ptrdiff_t k, const Steps<Number, states>& uses,
                           [[maybe_unused]] bool are_even) {
      Values matched = rules.reported(uses.match.unscaled());
      if (is_fast<Number> && !Number::is_dual)
        matched = loosely_smaller(matched, splat<Values>(Real{1}));
      panel.derivatives_.values.match[k] = matched * pair_weight;
      if constexpr (Counts && Config::has_transitions) {
        rules.count(uses, is_live, panel.gaps_.scores_at(k), score(k), panel.bounds_, row,
                    column(k), counts, panel.lane_.counts[k], [&](int t, Values use) SOFTSW_LAMBDA {
                      panel.derivatives_.add_transition(t, row, column(k), use * pair_weight);
                    });
      } else if constexpr (Counts) {
        if (is_fast<Number> && are_even) {
          pooled = pooled + rules.of_gaps(uses);
          // A mask's is then low enough, and leaves a product with 0 as 0.
          const Values finite = loosely_bigger(score(k), splat<Values>(Real(fast_mask)));
          counts.earned = multiply_add(matched, finite, counts.earned);
        } else {
          count(k, rules.of_gaps(uses, panel.bounds_, row, column(k)), matched);
        }
      }
    }

    [[nodiscard]] SOFTSW_INLINE Values score(std::ptrdiff_t k) const {
      return has_scores ? kept_scores[k].load() : panel.matches_.score(k);
    }

    SOFTSW_INLINE void count_pooled() {
      if constexpr (Counts && is_fast<Number> && !Config::has_transitions)
        count(0, pooled, Values{});
    }

    [[nodiscard]] SOFTSW_INLINE auto column(std::ptrdiff_t k) const {
      return panel.places_.first_column + int(k);
    }

    SOFTSW_INLINE void count(std::ptrdiff_t k, const GapUses<Mantissa>& by_step, Values matched) {
      const auto report = [&](const Mantissa& use) SOFTSW_LAMBDA {
        return select(is_live, rules.reported(use), Values{});
      };
      const StepScores<Mantissa> gaps = rules.by_score(by_step);
      rules.count({matched, report(gaps.open), report(gaps.extend)},
                  panel.gaps_.scores_at(k, score(k)), panel.bounds_, row, column(k), counts,
                  panel.lane_.counts[k], [&](Values opens, Values extensions) SOFTSW_LAMBDA {
                    panel.derivatives_.values.open[k] = opens * pair_weight;
                    panel.derivatives_.values.extend[k] = extensions * pair_weight;
                  });
    }
  };

  const TileBounds<Real, Number::lanes>& bounds_;
  const Panel panel_;
  const LanePlaces<Config> places_;
  MatchLoader<Config> matches_;
  StepLoader<Config> gaps_;
  DerivativeRows<Config, Counts> derivatives_;
  const NodeTable<Config> table_;
  const Uses uses_;
  const Ending ending_;
  const bool ends_anyhow_;
  const Values pair_weight_;
  LaneColumns<Config>& lane_;
  Number weights_[Config::max_columns];
  Number ends_[Config::max_columns];
};

}  // namespace softsw::detail
