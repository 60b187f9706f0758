#pragma once

// The backward pass for paths: tracebacks cross the tiles that they stand on.

#include "tile/direct_loader.hpp"
#include "tile/path_steps.hpp"
#include "tile/traceback.hpp"

namespace softsw::detail {

/// One traceback on a part of a tile. `Nodes` has its `first_row`, `first_column` and `end_column`,
/// and gives `above(i, j)` and `row_before(i, j)` as a Strip does.
template <class Number, int States, class Nodes>
class TileTrace {
  using Cell = Node<Number, States>;
  using State = Traceback<Number>;

 public:
  SOFTSW_INLINE TileTrace(const BackwardData& data, const Nodes& nodes, const Tile& tile, int nth)
      : data_(data),
        nodes_(nodes),
        tile_(tile),
        loader_(data, tile, &data.gradients),
        traceback_(data.tracebacks.states.at<State>(tile.pair, nth)),
        start_(data.pairs.rules.border > 0 ? Number::zero() : Number::one()),
        nth_(nth),
        i_(int(traceback_.row - tile.first_row)),
        j_(int(traceback_.column - tile.first_column)) {}

  SOFTSW_INLINE void run() {
    if (traceback_.row < 0 || i_ < nodes_.first_row || j_ < 0) return;
    if (traceback_.phase == Phase::seeking && !seek_end()) return;
    bool has_started = false;
    while (!has_started && i_ >= nodes_.first_row && j_ >= nodes_.first_column) {
      const bool is_origin = loader_.weights.bounds.is_origin(i_, j_);
      if (is_origin && traceback_.phase == Phase::onward) record_transition(match, match);
      has_started = is_origin || step_back();
    }
    traceback_.row = tile_.first_row + i_;
    traceback_.column = tile_.first_column + j_;
    if (has_started) {
      traceback_.path.row_begin = traceback_.row + 1 - data_.pairs.rules.border;
      traceback_.path.column_begin = traceback_.column + 1 - data_.pairs.rules.border;
      traceback_.row = -1;
      deliver(data_, data_.tracebacks, tile_.pair, nth_, traceback_.path);
    } else if (i_ < 0 || j_ < 0) {
      traceback_.move_to(data_.pairs.tiling, traceback_.row, traceback_.column);
    }
  }

 private:
  [[nodiscard]] SOFTSW_INLINE Cell above() const { return nodes_.above(i_, j_); }
  [[nodiscard]] SOFTSW_INLINE auto row() const { return nodes_.row_before(i_, j_); }

  template <int Count>
  SOFTSW_INLINE int choose_among(const Number (&options)[Count]) {
    return int(choose(
        Count, [&](std::int64_t option) { return options[option]; }, traceback_.random));
  }

  /// Returns false if the end lies further left.
  SOFTSW_INLINE bool seek_end() {
    const Ending ending = data_.pairs.rules.ending;
    j_ = nodes_.first_column;
    auto summing = row();
    if (j_ > 0 && reaches(summing.sum, traceback_.end_sum)) return false;
    for (;; ++j_) {
      summing.advance(loader_.steps(i_, j_), above(), start_, ending, true);
      if (reaches(summing.sum, traceback_.end_sum) || j_ + 1 == nodes_.end_column) break;
    }
    traceback_.path.row_end = tile_.first_row + i_ + 1;
    traceback_.path.column_end = tile_.first_column + j_ + 1;
    traceback_.phase = ending == Ending::any ? Phase::any : Phase::match;
    if (ending == Ending::later_match) traceback_.phase = Phase::later_match;
    pay(Transition::end);
    return true;
  }

  /// Undoes the step into the traceback's node. Returns whether it was a local path's first.
  SOFTSW_INLINE bool step_back() {
    const auto steps = loader_.steps(i_, j_);
    const Cell upper = above();
    const auto before = row();
    const auto phase = traceback_.phase;
    traceback_.phase = Phase::any;
    Step step = phase < Phase::any ? Step(phase) : match;
    if (phase == Phase::any || phase == Phase::onward) {
      auto arrived = before.arrivals(steps, before.diagonal, upper, before.left, start_);
      if constexpr (States == general_states) {
        if (phase == Phase::onward) arrived = arrived * steps.onward;
      }
      step = Step(choose_among(arrived.state));
      if (phase == Phase::onward) record_transition(step, match);
    }
    if (step == match) {
      record('M');
      record_match();
      const Number origins[] = {starting(steps, start_), before.diagonal};
      const bool is_first = phase != Phase::later_match && choose_among(origins) == 0;
      if (is_first) pay(Transition::start);
      if (States == general_states) traceback_.phase = Phase::onward;
      --i_;
      --j_;
      return is_first;
    }
    Step previous = match;
    if constexpr (States > 1) {
      const auto ways = step == down ? upper * steps.down : before.left * steps.across;
      previous = Step(choose_among(ways.state));
      traceback_.phase = Phase(previous);
    }
    record(step == down ? 'I' : 'D');
    loader_.warps() ? record_match() : record_transition(previous, step);
    --(step == down ? i_ : j_);
    return false;
  }

  SOFTSW_INLINE void record(char letter) {
    const Tracebacks& all = data_.tracebacks;
    if (all.steps.data != nullptr)
      all.steps.at(tile_.pair, all.first_path + nth_, traceback_.path.steps) = letter;
    ++traceback_.path.steps;
  }

  SOFTSW_INLINE void record_match() {
    if (const auto& all = data_.tracebacks;
        all.columns.data != nullptr && all.first_path + nth_ == 0) {
      all.columns.at(tile_.pair, data_.pairs.cell(tile_.first_row + i_)) =
          data_.pairs.cell(tile_.first_column + j_);
    }
    traceback_.path.score +=
        data_.how.goal == Goal::hessian_product
            ? data_.pairs.rules.sign() * loader_.read(data_.inputs.direction.match, i_, j_)
            : loader_.match_score(i_, j_);
    if (data_.how.goal == Goal::gradients)
      loader_.put_match(i_, j_, data_.gradients.weights.read(tile_.pair));
  }

  /// For a gap step into the traceback's node, or the match out of it.
  SOFTSW_INLINE void record_transition(Step from, Step to) {
    const auto& bounds = loader_.weights.bounds;
    if (to != match && (to == down ? bounds.is_free_column(j_) : bounds.is_free_row(i_))) return;
    int paid = transition(from, to);
    bounds.each_after_free_step(i_, j_, [&](Step free, Step next, bool follows) SOFTSW_LAMBDA {
      if (follows && free == from && next == to) paid = transition(match, to);
    });
    pay(paid);
  }

  SOFTSW_INLINE void pay(int transition) {
    if (States != general_states && !leads_to_gap(transition)) return;
    const PathSteps steps{data_, tile_.pair};
    const PairLengths node{tile_.first_row + i_, tile_.first_column + j_};
    const Goal goal = data_.how.goal;
    if (goal == Goal::accurate_path) {
      if (leads_to_gap(transition)) traceback_.path.score -= data_.inputs.span_cost;
      return;
    }
    traceback_.path.score += steps.earned<States>(transition, node, goal == Goal::hessian_product);
    if (goal == Goal::gradients)
      steps.count<States>(transition, node, 1, data_.gradients.weights.read(tile_.pair));
  }

  const BackwardData& data_;
  const Nodes& nodes_;
  const Tile& tile_;
  const DirectLoader<Number, States> loader_;
  State& traceback_;
  const Number start_;
  int nth_;
  int i_;
  int j_;
};

/// Moves on the tracebacks that have come to a tile.
template <class Number, int States, class Executor, class Nodes>
SOFTSW_INLINE void trace_nodes(const BackwardData& data, const Executor& executor, const Tile& tile,
                               const Nodes& nodes) {
  executor.each(data.tracebacks.count, [&](int nth) {
    if (data.tracebacks.states.at<TracebackKey>(tile.pair, nth).came_to(data.pairs.tiling, tile))
      TileTrace<Number, States, Nodes>(data, nodes, tile, nth).run();
  });
}

}  // namespace softsw::detail
