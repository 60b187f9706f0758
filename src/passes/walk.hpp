#pragma once

// The backward pass for paths: walkers cross the tiles that they stand on.

#include "passes/direct_feed.hpp"
#include "passes/replay.hpp"
#include "passes/walker.hpp"

namespace softsw::detail {

/// One walker on one lane of a strip.
template <class InLanes, int States>
class StripWalk {
  using Number = typename InLanes::Single;
  using Cell = Node<Number, States>;
  using State = Walker<Number>;

 public:
  SOFTSW_INLINE StripWalk(const Batch& batch, const Strip<InLanes, States>& strip, const Tile& tile,
                          int lane, int nth)
      : batch_(batch),
        strip_(strip),
        tile_(tile),
        feed_(batch, tile),
        walker_(batch.walkers.at<State>(tile.pair, nth)),
        start_(batch.rules.border > 0 ? Number::zero() : Number::one()),
        lane_(lane),
        nth_(nth),
        i_(int(walker_.row - tile.first_row)),
        j_(int(walker_.column - tile.first_column)) {}

  SOFTSW_INLINE void run() {
    if (walker_.row < 0 || i_ < strip_.first || j_ < 0) return;
    if (walker_.phase == Phase::seeking) seek_end();
    bool has_started = false;
    while (!has_started && i_ >= strip_.first && j_ >= 0) {
      has_started = feed_.weigher.frame.is_origin(i_, j_) || step_back();
    }
    walker_.row = tile_.first_row + i_;
    walker_.column = tile_.first_column + j_;
    if (has_started) {
      walker_.path.row_begin = walker_.row + 1 - batch_.rules.border;
      walker_.path.column_begin = walker_.column + 1 - batch_.rules.border;
      walker_.row = -1;
      deliver(batch_, tile_.pair, nth_, walker_.path);
    } else if (i_ < 0 || j_ < 0) {
      walker_.move_to(batch_.tiling, walker_.row, walker_.column);
    }
  }

 private:
  template <class One, class Many>
  [[nodiscard]] SOFTSW_INLINE One in_lane(const Many& many) const {
    One one;
    zip(one, many, [&](Number& to, const InLanes& from) { to = from.lane(lane_); });
    return one;
  }

  [[nodiscard]] SOFTSW_INLINE Cell above() const { return in_lane<Cell>(strip_.above(i_, j_)); }
  [[nodiscard]] SOFTSW_INLINE auto row() const {
    return in_lane<Row<Number, States>>(strip_.row_before(i_, j_));
  }

  template <int Count>
  SOFTSW_INLINE int choose_among(const Number (&options)[Count]) {
    return int(choose(
        Count, [&](std::int64_t option) { return options[option]; }, walker_.random));
  }

  SOFTSW_INLINE void seek_end() {
    const Ending ending = batch_.rules.ending;
    auto summing = row();
    for (;; ++j_) {
      summing.advance(feed_.steps(i_, j_), above(), start_, ending, true);
      if (reaches(summing.sum, walker_.end_sum) || j_ + 1 == tile_.columns) break;
    }
    walker_.path.row_end = tile_.first_row + i_ + 1;
    walker_.path.column_end = tile_.first_column + j_ + 1;
    walker_.phase = ending == Ending::any ? Phase::any : Phase::match;
    if (ending == Ending::later_match) walker_.phase = Phase::later_match;
  }

  /// Undoes the step into the walker's node. Returns whether it was a local path's first.
  SOFTSW_INLINE bool step_back() {
    const auto steps = feed_.steps(i_, j_);
    const Cell upper = above();
    const auto before = row();
    const auto phase = walker_.phase;
    walker_.phase = Phase::any;
    Step step = phase < Phase::any ? Step(phase) : match;
    if (phase == Phase::any) step = Step(choose_among(before.arrivals(steps, upper, start_).state));

    if (step == match) {
      record_match();
      --i_;
      --j_;
      const Number origins[] = {start_, before.diagonal};
      return phase != Phase::later_match && choose_among(origins) == 0;
    }
    bool opens = true;
    if constexpr (States == 3) {
      const Cell ways = step == down ? steps.down * upper : steps.across * before.left;
      const int previous = choose_among(ways.state);
      walker_.phase = Phase(previous);
      opens = !batch_.rules.is_affine || previous == match ||
              (previous != step && batch_.rules.turn_opens);
    }
    record_gap(step, opens);
    --(step == down ? i_ : j_);
    return false;
  }

  /// What the path adds up: its score, or for the Hessian's product that score's derivative.
  [[nodiscard]] SOFTSW_INLINE const ByKind<Reals>& summed() const {
    return batch_.goal == Goal::hessian_product ? batch_.direction : batch_.scores;
  }

  SOFTSW_INLINE void record(char letter) {
    if (batch_.targets.steps != nullptr) {
      step_of(batch_, tile_.pair, nth_, walker_.path.steps) = letter;
    }
    ++walker_.path.steps;
  }

  SOFTSW_INLINE void record_match() {
    record('M');
    walker_.path.score += batch_.goal == Goal::hessian_product
                              ? feed_.read(batch_.direction.match, i_, j_)
                              : feed_.match_score(i_, j_);
    if (batch_.goal == Goal::gradients) feed_.put_match(i_, j_, batch_.weights.read(tile_.pair));
  }

  SOFTSW_INLINE void record_gap(Step step, bool opens) {
    record(step == down ? 'I' : 'D');
    const auto& frame = feed_.weigher.frame;
    const bool is_free = step == down ? frame.is_free_column(j_) : frame.is_free_row(i_);
    if (is_free) return;
    walker_.path.score += batch_.goal == Goal::accurate_path
                              ? -batch_.targets.span_cost
                              : feed_.read(opens ? summed().open : summed().extend, i_, j_);
    if (batch_.goal != Goal::gradients || !batch_.keeps_tallies()) return;

    const Reals& gradient = opens ? batch_.gradients.open : batch_.gradients.extend;
    if (gradient.is_per_cell() && !frame.is_border(i_, j_)) {
      feed_.write(gradient, i_, j_, batch_.weights.read(tile_.pair), true);
      return;
    }
    auto& of_row = batch_.row_tallies.at<Tally<double>>(tile_.pair, tile_.first_row + i_);
    auto& of_column = batch_.column_tallies.at<Tally<double>>(tile_.pair, tile_.first_column + j_);
    ++(opens ? of_row.opens : of_row.extensions);
    ++(opens ? of_column.opens : of_column.extensions);
  }

  const Batch& batch_;
  const Strip<InLanes, States>& strip_;
  const Tile& tile_;
  const DirectFeed<Number, States> feed_;
  State& walker_;
  const Number start_;
  int lane_;
  int nth_;
  int i_;
  int j_;
};

template <class Number, int States, class Crew>
SOFTSW_INLINE void walk(const Batch& batch, const Crew& crew, Scratch scratch) {
  Forward<Crew, Number, States> forward(batch, crew, scratch);
  replay(crew, forward, scratch, [&](const Strip<Number, States>& strip) {
    for (int lane = 0; lane < crew.count(); ++lane) {
      const Tile& tile = crew.tile(lane);
      crew.each(batch.targets.walkers, [&](int nth) {
        if (!batch.walkers.at<WalkerKey>(tile.pair, nth).came_to(batch.tiling, tile)) return;
        StripWalk<Number, States>(batch, strip, tile, lane, nth).run();
      });
    }
    return true;
  });
}

}  // namespace softsw::detail
