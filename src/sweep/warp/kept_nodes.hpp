#pragma once

// Gives the backward pass what the forward pass had before each node, from a NodeTable.
//
// A GPU fetches a step's values early, so that memory has time to answer. `each_column` then calls
// `visit(k, row, above)` from right to left, with the arguments that Row::advance had.

#include "sweep/warp/backward_scaling.hpp"

namespace softsw::detail {

/// For the posterior alone, which needs only the diagonal.
template <class Config, Keep What>
class KeptNodes {
  using Number = typename Config::Number;
  using Cell = typename Config::Cell;

 public:
  SOFTSW_INLINE KeptNodes(const Panel& panel, const NodeTable<Config>& table, const void* /*left*/)
      : panel_(panel), table_(table) {
    if (Config::has_team) fetch(panel.steps() - 1, ahead_);
  }

  /// A team has no other warps to run while it waits, so it is a whole step ahead.
  SOFTSW_INLINE void fetch_diagonals(int step) {
    if constexpr (Config::has_team) {
      own_ = ahead_;
      fetch(step - 1, ahead_);
    } else if constexpr (Config::in_registers) {
      fetch(step, own_);
    }
  }

  /// If the table keeps them.
  [[nodiscard]] SOFTSW_INLINE const Number* weights(int step) const {
    return Config::in_registers ? own_.weights : table_.weights(step);
  }

  SOFTSW_INLINE void fetch_nodes(int /*step*/, const BackwardScaling<Config>& /*scaling*/) {}

  template <class Visit>
  SOFTSW_INLINE void each_column(int step, Visit visit) const {
    const auto diagonals = table_.diagonals(step);
    Config::template each_column<Pass::backward>(panel_, [&](auto k) SOFTSW_LAMBDA {
      Row<Number, Config::states> before{Cell::all(Number::zero()), Number::zero(), Number::zero()};
      before.diagonal = Config::in_registers ? own_.diagonals[k] : diagonals[k].load();
      visit(k, before, before.left);
    });
  }

 private:
  struct Fetched {
    Number diagonals[Config::in_registers ? Config::max_columns : 1];
    Number weights[Config::in_registers ? Config::max_columns : 1];
  };

  SOFTSW_INLINE void fetch(int step, Fetched& into) const {
    const auto diagonals = table_.diagonals(step);
    Config::each_column(panel_, [&](auto k) SOFTSW_LAMBDA {
      into.diagonals[k] = diagonals[k].load();
      if (NodeTable<Config>::keeps_weights)
        into.weights[k] = diagonals[Config::max_columns + k].load();
    });
  }

  const Panel& panel_;
  const NodeTable<Config>& table_;
  Fetched own_;
  Fetched ahead_;
};

/// For the gap steps too.
template <class Config>
class KeptNodes<Config, Keep::nodes> {
  using Number = typename Config::Number;
  using Cell = typename Config::Cell;
  using Edge = Link<typename Config::Single, Config::states>;

 public:
  /// `left` has the links that the forward pass got, or is null.
  SOFTSW_INLINE KeptNodes(const Panel& panel, const NodeTable<Config>& table, const Edge* left)
      : panel_(panel), table_(table), left_(left) {}

  SOFTSW_INLINE void fetch_diagonals(int /*step*/) {}

  SOFTSW_INLINE void fetch_nodes(int step, const BackwardScaling<Config>& scaling) {
    rescales_ = scaling.changes_at(step);
    factor_ = Number::one();
    if (rescales_) factor_ = scaling.from_earlier(step);
    assign(entering_, entering(step));
    if (!Config::in_registers && !rescales_) return;
    Config::each_column(
        panel_, [&](auto k) SOFTSW_LAMBDA { above_[k] = table_.nodes(step - 1)[k].load(); });
    if (!rescales_) return;
    Config::each_column(panel_,
                        [&](auto k) SOFTSW_LAMBDA { above_[k] = above_[k] * Cell::all(factor_); });
  }

  template <class Visit>
  SOFTSW_INLINE void each_column(int step, Visit visit) const {
    const auto diagonal = table_.diagonals(step);
    const auto nodes = table_.nodes(step);
    NodeTable<Config> table = table_;  // No store can alias a copy.
    const int soon = bigger(step - 3, 0);
    // A CPU reads the nodes above from the table itself, unless their scale differs.
    const Cell* above = Config::in_registers || rescales_
                            ? above_
                            : reinterpret_cast<const Cell*>(table_.nodes(step - 1).first);
    Config::template each_column<Pass::backward>(panel_, [&](auto k) SOFTSW_LAMBDA {
      table.prefetch(soon, k);
      Row<Number, Config::states> before{entering_, Number::zero(), Number::zero()};
      if (k > 0) {
        before = {nodes[k - 1].load(), above[k - 1].onward(), Number::zero()};
      } else {
        before.diagonal = diagonal[k].load();
      }
      visit(k, before, above[k]);
    });
  }

 private:
  /// The node that the forward pass got from the left.
  [[nodiscard]] SOFTSW_INLINE Cell entering(int step) const {
    if (NodeTable<Config>::keeps_entering) return table_.entering(step).load();
    Cell given = Cell::all(Number::zero());
    if (left_ != nullptr && step < panel_.rows) given = spread<Cell>(left_[step].node);
    const Cell last = table_.nodes(step - 1)[Config::last_column(panel_)].load();
    return either(Config::Warp::template lanes<typename Config::Integers>() == 0, given,
                  Config::Warp::template from_lane<-1>(last));
  }

  const Panel& panel_;
  const NodeTable<Config>& table_;
  const Edge* left_;
  /// Whether the nodes above are in another scale, and what takes them to this one.
  bool rescales_ = false;
  Number factor_;
  Cell entering_;
  Cell above_[Config::max_columns];
};

}  // namespace softsw::detail
