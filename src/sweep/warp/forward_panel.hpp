#pragma once

// The forward pass down one panel.

#include "sweep/warp/forward_scaling.hpp"
#include "sweep/warp/match_loader.hpp"

namespace softsw::detail {

template <class Config>
class ForwardPanel {
  static constexpr int states = Config::states;
  using Number = typename Config::Number;
  using Cell = typename Config::Cell;
  using Warp = typename Config::Warp;
  using InLanes = Link<Number, states>;
  using Scaling = ForwardScaling<Config>;
  /// A CPU's dual nodes go to a farther cache, and such stores had better not come all at once.
  static constexpr bool keeps_as_it_goes = !Config::in_registers && Number::is_dual;

 public:
  using Edge = Link<typename Config::Single, states>;

  /// In fast numbers, the weight of the local alignments that end in the panel.
  typename Config::Stored total = Config::Stored::zero();

  SOFTSW_INLINE ForwardPanel(const ForwardData& data, const TileWeights<Config>& weights,
                             const PanelCells& cells, const NodeTable<Config>& table,
                             LaneNodes<Config>& lane, Scratch scratch)
      : panel_(cells.panel),
        places_(panel_),
        matches_(data, weights, cells, scratch),
        gaps_(data, weights, cells, scratch),
        sums_(panel_, places_),
        table_(table),
        ending_(data.pairs.rules.ending),
        // Fast numbers take the corner from the last row, and not from the sums.
        sums_all_(
            Warp::kept(ending_ == Ending::any || (is_fast<Number> && ending_ == Ending::corner))),
        lane_(lane) {}

  static constexpr std::int64_t scratch_bytes =
      MatchLoader<Config>::scratch_bytes + StepLoader<Config>::scratch_bytes;

  /// Takes the lanes from the row above the panel to its last. `left` and `right` have a link for
  /// each row, or are null. Returns false soon after a weight leaves the range of Number.
  SOFTSW_INLINE bool run(const Edge* left, Edge* right, bool is_top) {
    const auto has_left = places_.lane >= (left != nullptr ? 0 : 1);
    const int steps = Warp::kept(panel_.steps());
    const int last_lane = Warp::kept(panel_.lanes - 1);
    const int end_linked = places_.bound_for(0, left != nullptr, panel_.rows, 0);
    const int first_passed = places_.bound_for(last_lane, right != nullptr, last_lane, steps);
    Scaling scaling({panel_, places_, gaps_, table_, ending_, lane_, sums_}, has_left, is_top);
    // What each lane passes to the next.
    Cell last = lane_.above[Config::last_column(panel_)];
    decltype(InLanes::sum) sum{};
    keep_nodes(-1);
    matches_.template start<Pass::forward>();
    gaps_.template start<Pass::forward>();

    int has_failed = 0;
    const auto take = [&](int step) SOFTSW_LAMBDA {
      const auto is_active = places_.is_active(step);
      const Number* matches = load(step);
      InLanes in{Warp::template from_lane<-1>(last), scaling.left_scale,
                 Warp::template from_lane<-1>(sum)};
      if (step < end_linked) {
        places_.take_link(in, 0, left[step]);
        scaling.follow_link(in.scale);
      }
      sums_.keep_only(has_left & (ending_ != Ending::corner), in.sum);
      Cell entering = scaling.admit(in.node);
      if (scaling.has_failed(step, last, is_active)) return false;
      const bool are_near = scaling.are_near_limits(entering, is_active);
      if ((are_near || scaling.has_drifted(step)) &&
          !scaling.change(step, are_near, in, matches, is_active, entering)) {
        // On a GPU, a way out of the loop would cost every step.
        if (!Config::in_registers) return false;
        has_failed = Warp::kept(1);
      }

      table_.keep_entering(step, lane_.diagonal, entering);
      Warp::only(
          is_active, panel_.is_full(step) && !sums_.needs_masks(), [&](auto is_live) SOFTSW_LAMBDA {
            Row<Number, states> row{entering, lane_.diagonal, sums_.enter(in.sum, lane_.scale)};
            scaling.extremes = either(is_live, advance(row, step, matches, scaling.start, is_live),
                                      scaling.extremes);
            lane_.diagonal = entering.onward().where(is_live, lane_.diagonal);
            sum = sums_.leave(row.sum, in.sum, lane_.scale);
          });
      assign(last, lane_.above[Config::last_column(panel_)]);
      if (!keeps_as_it_goes) keep_nodes(step);
      if (step >= first_passed)
        places_.give_link(InLanes{last, lane_.scale, sum}, last_lane, right[step - first_passed]);
      return true;
    };
    if (!Config::Team::template each_step<Pass::forward>(
            panel_.rows, Config::has_team ? panel_.steps_if_any() : steps, take) ||
        has_failed != 0)
      return false;
    scaling.leave(steps);
    Warp::sync();
    sums_.put_total(lane_.scale, total);
    return gaps_.suit_numbers(matches_.directions) && scaling.is_in_range();
  }

 private:
  /// Returns the weights of the lanes' matches.
  SOFTSW_INLINE const Number* load(int step) {
    const bool keeps = NodeTable<Config>::keeps_weights && table_.keeps() == Keep::diagonals;
    Number* weights = keeps && !Config::in_registers ? table_.weights(step) : weights_;
    matches_.template load<Pass::forward>(step, weights);
    if (keeps && Config::in_registers) {
      const auto kept = table_.weight_places(step);
      Config::each_column(panel_, [&](auto k) SOFTSW_LAMBDA { kept[k].store(weights_[k]); });
    }
    gaps_.template load<Pass::forward>(step);
    return weights;
  }

  /// Computes each lane's nodes of one row, and returns their extremes.
  template <class Condition>
  SOFTSW_INLINE auto advance(Row<Number, states>& row, int step, const Number* matches,
                             const Number& start, Condition is_live) {
    const auto kept = table_.diagonals(step);
    const bool keeps = table_.keeps() == Keep::diagonals;
    const bool keeps_each = keeps_as_it_goes && table_.keeps() == Keep::nodes;
    NodeTable<Config> table = table_;  // No store can alias a copy.
    const int soon = smaller(step + 2, panel_.steps() - 1);
    Cell* nodes = lane_.above;
    decltype(Scaling::extremes) extremes;
    const auto advance_with = [&](Ending ending, const auto& gaps_at) SOFTSW_LAMBDA {
      Config::each_column(panel_, [&](auto k) SOFTSW_LAMBDA {
        auto steps = gaps_at(k).with(matches[k]);
        Cell above = nodes[k];
        if (keeps) kept[k].store(row.before_match(steps, above));
        Cell node;
        sums_.add(row.sum, k, is_live, [&](auto is_inside) SOFTSW_LAMBDA {
          node = row.advance(steps, above, Config::has_transitions ? Number::one() : start, ending,
                             is_inside);
        });
        nodes[k] = either(is_live, node, above);
        if (keeps_each) {
          table.prefetch(soon, k);
          table.nodes(step)[k].store(nodes[k]);
          if (NodeTable<Config>::keeps_scores) table.scores(step)[k].store(matches_.score(k));
        }
        extremes.see(node, Config::in_registers && k == 0);
      });
    };
    // The usual cases have loops of their own, in which the ending is a constant.
    const auto even = [gaps = in_scale(gaps_.even())](auto /*k*/) SOFTSW_LAMBDA -> const auto& {
      return gaps;
    };
    if (!gaps_.are_even()) {
      advance_with(ending_,
                   [&](auto k) SOFTSW_LAMBDA -> decltype(auto) { return in_scale(gaps_.at(k)); });
    } else if (is_block_float<Number> && sums_all_) {
      advance_with(Ending::any, even);
      sums_.keep_apart();
    } else if (is_block_float<Number> && ending_ == Ending::match) {
      advance_with(Ending::match, even);
    } else {
      advance_with(is_fast<Number> ? Ending::later_match : ending_, even);
    }
    return extremes;
  }

  /// With transitions, that of starting takes the lane's scale along.
  template <class Gaps>
  [[nodiscard]] SOFTSW_INLINE decltype(auto) in_scale(const Gaps& gaps) const {
    if constexpr (Config::has_transitions) {
      return gaps.with_ends(typename Config::Scale{}.moved(gaps.of[Transition::start], lane_.scale),
                            gaps.of[Transition::end]);
    } else {
      return gaps;
    }
  }

  SOFTSW_INLINE void keep_nodes(int step) const {
    if (table_.keeps() != Keep::nodes) return;
    const auto kept = table_.nodes(step);
    Config::each_column(panel_, [&](auto k) SOFTSW_LAMBDA { kept[k].store(lane_.above[k]); });
  }

  const Panel panel_;
  const LanePlaces<Config> places_;
  MatchLoader<Config> matches_;
  StepLoader<Config> gaps_;
  LaneSums<Config> sums_;
  const NodeTable<Config> table_;
  const Ending ending_;
  const bool sums_all_;
  LaneNodes<Config>& lane_;
  Number weights_[Config::max_columns];
};

}  // namespace softsw::detail
