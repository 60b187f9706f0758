#pragma once

// The backward pass: the probability of every step, and from those the derivatives. In dual numbers
// it gives their slopes instead.

#include <softsw/detail/adjoint.hpp>
#include "tile/gap_counts.hpp"
#include "tile/replay.hpp"
#include "tile/transition_uses.hpp"

namespace softsw::detail {

template <class Executor, class Number, int States>
class Backward {
  using Replayed = Forward<Executor, Number, States>;
  using Full = typename Replayed::Full;
  using Stored = typename Full::Stored;
  using Values = typename Number::Values;
  using Mantissa = typename Number::Mantissa;

 public:
  SOFTSW_INLINE Backward(const BackwardData& data, const Executor& executor, const Scratch& scratch)
      : data_(data),
        executor_(executor),
        scratch_(scratch),
        forward_(data, executor, scratch_, &data.gradients),
        full_(FullEdges::take(executor, scratch_)),
        edges_(full_.template twin<decltype(edges_)>(executor, scratch_)),
        uses_(data, executor.tile(0).pair),
        counter_(data, executor, scratch_) {}

  /// Returns false, having changed nothing, if it needs wider numbers.
  SOFTSW_INLINE bool run() {
    const auto scale = forward_.scale.inverse();
    enter();
    edges_.fill_from(executor_, full_,
                     [&](const Full& weight) { return scale.remove(weight).trimmed(); });
    Number end = Number::zero();
    const auto step_back = [&](const Strip<Number, States>& strip) SOFTSW_LAMBDA {
      if (strip.end == executor_.height()) {
        const Full full_end = weight_of_ending(strip);
        if (Number::may_fail && any_lane(!is_held(full_end))) return false;
        end = scale.remove(full_end).trimmed();
        if (data_.pairs.rules.ending == Ending::corner) {
          end_in_corner(end);
          end = Number::zero();
        }
      }
      const Ending ending = data_.pairs.rules.ending;
      if constexpr (is_block_float<Number> && !Number::is_dual) {
        // Beside the code for counts or for other endings, so short a loop would lose its
        // registers.
        if (!data_.gradients.counts_gaps()) {
          ending == Ending::any ? sweep<false>(strip, Ending::any, end)
                                : sweep<false>(strip, ending, end);
          return true;
        }
      }
      sweep<true>(strip, ending, end);
      return true;
    };
    if (!replay(executor_, forward_, scratch_, step_back)) return false;
    full_.fill_from(executor_, edges_, [&](const Number& weight) { return scale.restore(weight); });
    leave();
    return true;
  }

 private:
  using FullEdges = Edges<Node<Full, States>, AdjointRow<Full, States>>;

  /// 1 / total. The forward pass has left each pair's last tile, and so its total, to this one.
  [[nodiscard]] SOFTSW_INLINE Full weight_of_ending(const Strip<Number, States>& lowest) const {
    const auto sum_of = [&](int i) { return forward_.scale.restore(lowest.right_edge[i].sum); };
    collect<Pass::backward>(data_, executor_, sum_of);
    Full end = Full::zero();
    for (int lane = 0; lane < executor_.count(); ++lane) {
      end.set(lane, reciprocal(data_.forward.totals.at<Stored>(executor_.tile(lane).pair)));
    }
    return end;
  }

  /// As if the row below gave it to the pair's last node.
  SOFTSW_INLINE void end_in_corner(const Number& end) const {
    executor_.each(executor_.width(), [&](int j) {
      const auto is_last = forward_.loader.weights.bounds.ends_in(j);
      edges_.columns[j] = either(is_last, Node<Number, States>::of_states(end), edges_.columns[j]);
    });
  }

  template <bool MayCount>
  SOFTSW_INLINE void sweep(const Strip<Number, States>& strip, Ending ending, const Number& end) {
    Values weights{};
    for (int lane = 0; lane < executor_.count(); ++lane) {
      set_lane(weights, lane, data_.gradients.weights.read(executor_.tile(lane).pair));
    }
    const Number start =
        data_.pairs.rules.border > 0 ? Number::zero() : forward_.scale.remove(Full::one());
    const bool counts_gaps = MayCount && data_.gradients.counts_gaps();
    const auto own = uses_;  // No store can alias a copy.
    const auto lines = counter_.lines;
    const auto& loader = forward_.loader;
    const NodeRows<Node<Number, States>> columns{edges_.columns, 0, 0};

    const auto step_back = [&](AdjointRow<Number, States>& row, const Node<Number, States>& below,
                               int i, auto j, const Steps<Number, States>& steps,
                               auto is_inside) SOFTSW_LAMBDA {
      auto [column, uses] = row.step_back(strip.row_before(i, j), steps, strip.above(i, j), start,
                                          ending, end, is_inside, below);
      const auto report = [&](const Mantissa& use) SOFTSW_LAMBDA {
        return select(is_inside, own.reported(use), Values{});
      };
      const Values matched = report(uses.match.unscaled());
      loader.put_match(i, j, matched * weights);
      if (!counts_gaps) return column;
      const auto& bounds = loader.weights.bounds;
      if constexpr (States == general_states) {
        own.count(uses, is_inside, loader.transition_scores(i, j), loader.match_score(i, j), bounds,
                  i, int(j), lines.rows[i], lines.columns[j], [&](int t, Values use) SOFTSW_LAMBDA {
                    loader.put_transition(t, i, j, use * weights);
                  });
      } else {
        const auto gaps = own.by_score(own.of_gaps(uses, bounds, i, int(j)));
        own.count({matched, report(gaps.open), report(gaps.extend)}, loader.scores(i, j), bounds, i,
                  int(j), lines.rows[i], lines.columns[j],
                  [&](Values opens, Values extensions) SOFTSW_LAMBDA {
                    loader.put_gaps(i, j, opens * weights, extensions * weights);
                  });
      }
      return column;
    };
    for (int to = strip.end; to > strip.first; to -= executor_.rows_at_once()) {
      const int from = bigger(to - executor_.rows_at_once(), strip.first);
      executor_.template sweep<Pass::backward>(forward_.loader, from, to, edges_.rows, edges_.rows,
                                               columns, step_back);
    }
  }

  SOFTSW_INLINE void enter() const {
    const TileEdges stored = data_.gradients.edges;
    const auto nothing = Node<Full, States>::all(Full::zero());
    executor_.each(executor_.width(), [&](int j) { full_.columns[j] = nothing; });
    executor_.each(executor_.height(), [&](int i) { full_.rows[i] = {nothing, Full::zero()}; });
    for (int lane = 0; lane < executor_.count(); ++lane) {
      const Tile tile = executor_.tile(lane);
      executor_.each(tile.has_below ? tile.columns : 0, [&](int j) {
        load_lane(full_.columns[j], lane, stored.below<Node<Stored, States>>(tile, j));
      });
      executor_.each(tile.has_right ? tile.rows : 0, [&](int i) {
        load_lane(full_.rows[i], lane, stored.right_of<AdjointRow<Stored, States>>(tile, i));
      });
    }
    if (data_.gradients.counts_gaps()) counter_.load();
  }

  SOFTSW_INLINE void leave() const {
    const TileEdges stored = data_.gradients.edges;
    for (int lane = 0; lane < executor_.count(); ++lane) {
      const Tile tile = executor_.tile(lane);
      executor_.each(tile.has_above ? tile.columns : 0, [&](int j) {
        store_lane(stored.above<Node<Stored, States>>(tile, j), full_.columns[j], lane);
      });
      executor_.each(tile.has_left ? tile.rows : 0, [&](int i) {
        store_lane(stored.left_of<AdjointRow<Stored, States>>(tile, i), full_.rows[i], lane);
      });
    }
    if (data_.gradients.counts_gaps()) counter_.store();
  }

  const BackwardData& data_;
  const Executor& executor_;
  Scratch scratch_;
  Replayed forward_;
  FullEdges full_;
  Edges<Node<Number, States>, AdjointRow<Number, States>> edges_;
  UsesOf<Number, States> uses_;
  GapCounter<Executor, Values, States> counter_;
};

}  // namespace softsw::detail
