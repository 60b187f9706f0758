#pragma once

// The backward pass: the probability of every step, and from those the derivatives. In dual numbers
// it gives their slopes instead.

#include "passes/replay.hpp"
#include "passes/tallies.hpp"
#include "recurrence/adjoint.hpp"

namespace softsw::detail {

template <class Crew, class Number, int States>
class Backward {
  using Replayed = Forward<Crew, Number, States>;
  using Full = typename Replayed::Full;
  using Stored = typename Full::Stored;
  using Values = typename Number::Values;
  using Mantissa = typename Number::Mantissa;

 public:
  SOFTSW_INLINE Backward(const Batch& batch, const Crew& crew, const Scratch& scratch)
      : batch_(batch),
        crew_(crew),
        scratch_(scratch),
        forward_(batch, crew, scratch_),
        full_(FullEdges::take(crew, scratch_)),
        edges_(full_.template twin<decltype(edges_)>(crew, scratch_)),
        tallies_(batch, crew, scratch_) {}

  /// Returns false, having changed nothing, if it needs wider numbers.
  SOFTSW_INLINE bool run() {
    const auto scale = forward_.scale.inverse();
    enter();
    edges_.fill_from(crew_, full_,
                     [&](const Full& weight) { return scale.remove(weight).trimmed(); });
    Number end = Number::zero();
    const auto retreat = [&](const Strip<Number, States>& strip) SOFTSW_LAMBDA {
      if (strip.end == crew_.height()) {
        const Full full_end = weight_of_ending(strip);
        if (Number::may_fail && any_lane(!is_held(full_end))) return false;
        end = scale.remove(full_end).trimmed();
        if (batch_.rules.ending == Ending::corner) {
          end_in_corner(end);
          end = Number::zero();
        }
      }
      if constexpr (is_plain<Number> && !Number::is_dual) {
        // Beside the tallies' code, so short a loop would lose its registers.
        if (!batch_.keeps_tallies()) {
          sweep<false>(strip, end);
          return true;
        }
      }
      sweep<true>(strip, end);
      return true;
    };
    if (!replay(crew_, forward_, scratch_, retreat)) return false;
    full_.fill_from(crew_, edges_, [&](const Number& weight) { return scale.restore(weight); });
    leave();
    return true;
  }

 private:
  using FullEdges = Edges<Node<Full, States>, AdjointRow<Full, States>>;

  /// 1 / total. The forward pass has left each pair's last tile, and so its total, to this one.
  [[nodiscard]] SOFTSW_INLINE Full weight_of_ending(const Strip<Number, States>& lowest) const {
    const auto sum_of = [&](int i) { return forward_.scale.restore(lowest.right_edge[i].sum); };
    collect(batch_, crew_, sum_of);
    Full end = Full::zero();
    for (int lane = 0; lane < crew_.count(); ++lane) {
      end.set(lane, reciprocal(batch_.totals.at<Stored>(crew_.tile(lane).pair)));
    }
    return end;
  }

  /// As if the row below gave it to the pair's last node.
  SOFTSW_INLINE void end_in_corner(const Number& end) const {
    crew_.each(crew_.width(), [&](int j) {
      const auto is_last = forward_.feed.weigher.frame.ends_in(j);
      for (Number& state : edges_.columns[j].state) state = end.where(is_last, state);
    });
  }

  /// What a probability adds to the derivatives. Within rounding of 0 or 1 it is taken for exact:
  /// the noise would be multiplied by score / T, and differ between number types.
  SOFTSW_INLINE static Values reported(const Mantissa& probability, Values per_temperature) {
    const Values value = value_of(probability);
    const auto is_nil = value < 0x1p-150;
    const auto is_sure = value > 1 - 0x1p-45;
    if constexpr (Number::is_dual) {
      return select(is_nil | is_sure, Values{}, probability.slope * per_temperature);
    } else {
      return select(is_nil, Values{}, select(is_sure, splat<Values>(1.0), value));
    }
  }

  template <bool MayTally>
  SOFTSW_INLINE void sweep(const Strip<Number, States>& strip, const Number& end) {
    Values weights{};
    for (int lane = 0; lane < crew_.count(); ++lane) {
      set_lane(weights, lane, batch_.weights.read(crew_.tile(lane).pair));
    }
    const Ending ending = batch_.rules.ending;
    const Number start =
        batch_.rules.border > 0 ? Number::zero() : forward_.scale.remove(Full::one());
    const auto per_temperature = splat<Values>(1 / batch_.temperature.read());
    const bool keeps_tallies = MayTally && batch_.keeps_tallies();
    const auto tallies = tallies_;  // No store can alias a copy.
    Node<Number, States>* columns = edges_.columns;

    const auto retreat = [&](AdjointRow<Number, States>& row, int i, auto j,
                             const Steps<Number, States>& steps, auto is_inside) SOFTSW_LAMBDA {
      const auto uses = row.retreat(strip.row_before(i, j), steps, strip.above(i, j), start, ending,
                                    end, is_inside, columns[j]);
      const auto report = [&](const Mantissa& use) SOFTSW_LAMBDA {
        return select(is_inside, reported(use, per_temperature), Values{});
      };
      const Values matched = report(uses.match.unscaled());
      forward_.feed.put_match(i, j, matched * weights);
      if (keeps_tallies) {
        const auto gaps = tallies.gap_uses(uses, forward_.feed, i, j);
        tallies.add({matched, report(gaps.open), report(gaps.extend)}, weights, forward_.feed, i,
                    j);
      }
    };
    for (int to = strip.end; to > strip.first; to -= crew_.rows_at_once()) {
      const int from = bigger(to - crew_.rows_at_once(), strip.first);
      crew_.template sweep<Pass::backward>(forward_.feed, from, to, edges_.rows, edges_.rows,
                                           retreat);
    }
  }

  SOFTSW_INLINE void enter() const {
    const Frontier frontier = batch_.backward;
    const auto nothing = Node<Full, States>::all(Full::zero());
    crew_.each(crew_.width(), [&](int j) { full_.columns[j] = nothing; });
    crew_.each(crew_.height(), [&](int i) { full_.rows[i] = {nothing, Full::zero()}; });
    for (int lane = 0; lane < crew_.count(); ++lane) {
      const Tile tile = crew_.tile(lane);
      crew_.each(tile.ends_rows ? 0 : tile.columns, [&](int j) {
        load_lane(full_.columns[j], lane, frontier.below<Node<Stored, States>>(tile, j));
      });
      crew_.each(tile.ends_columns ? 0 : tile.rows, [&](int i) {
        load_lane(full_.rows[i], lane, frontier.right_of<AdjointRow<Stored, States>>(tile, i));
      });
    }
    if (batch_.keeps_tallies()) tallies_.load();
  }

  SOFTSW_INLINE void leave() const {
    const Frontier frontier = batch_.backward;
    for (int lane = 0; lane < crew_.count(); ++lane) {
      const Tile tile = crew_.tile(lane);
      crew_.each(tile.down == 0 ? 0 : tile.columns, [&](int j) {
        store_lane(frontier.above<Node<Stored, States>>(tile, j), full_.columns[j], lane);
      });
      crew_.each(tile.across == 0 ? 0 : tile.rows, [&](int i) {
        store_lane(frontier.left_of<AdjointRow<Stored, States>>(tile, i), full_.rows[i], lane);
      });
    }
    if (batch_.keeps_tallies()) tallies_.store();
  }

  const Batch& batch_;
  const Crew& crew_;
  Scratch scratch_;
  Replayed forward_;
  FullEdges full_;
  Edges<Node<Number, States>, AdjointRow<Number, States>> edges_;
  Tallies<Crew, Number, States> tallies_;
};

}  // namespace softsw::detail
