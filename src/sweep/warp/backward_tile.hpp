#pragma once

// The backward pass over one tile, for derivatives.

#include "sweep/warp/backward_panel.hpp"
#include "sweep/warp/replay.hpp"

namespace softsw::detail {

template <class Config, bool Counts>
class BackwardTile {
  static constexpr int states = Config::states;
  using Number = typename Config::Number;
  using Real = typename Config::Real;
  using Single = typename Config::Single;
  using Stored = typename Config::Stored;
  using Warp = typename Config::Warp;
  using Team = typename Config::Team;
  using Scale = LaneScale<Single>;
  using StoredNode = Node<Stored, states>;
  using StoredRow = AdjointRow<Stored, states>;
  using Sweep = BackwardPanel<Config, Counts>;
  using Edge = typename Sweep::Edge;
  template <class T>
  using Sums = StepCounts<T, states>;
  static constexpr Keep keep = Sweep::keep;

 public:
  SOFTSW_INLINE BackwardTile(const BackwardData& data, const Panels<Config>& panels,
                             const Scratch& scratch)
      : data_(data),
        tile_(panels.tile),
        scratch_(scratch),
        forward_(data, panels, Counts, scratch_),
        edges_(scratch_.take<Edge>(edges_held(panels) * tile_.rows)),
        counts_(Counts && data.gradients.counts_gaps()),
        counts_columns_(counts_ && Config::variant == Variant::general &&
                        data.gradients.counts_columns) {}

  static std::int64_t scratch_bytes(const Panels<Config>& panels, bool holds_all) {
    return ForwardTile<Config>::scratch_bytes(panels) +
           edges_held(panels) * panels.tile.rows * std::int64_t{sizeof(Edge)} +
           DerivativeRows<Config, Counts>::scratch_bytes +
           table_bytes<Config>(panels, keep, holds_all);
  }

  /// Returns false, having changed nothing, if the tile needs wider numbers.
  SOFTSW_INLINE bool run() {
    Scratch for_tables = scratch_;
    for_tables.take<std::byte>(Sweep::scratch_bytes);
    if constexpr (Config::has_team) {
      const int nth = Warp::in_team();
      const NodeTable<Config> table = table_in_team(forward_.panels, nth, keep, for_tables);
      if (Team::any(!forward_.sweep(nth, table, scratch_)) || !enter()) return false;
      sweep(nth, table);
      leave();
      return true;
    } else {
      return replay_panels(forward_, keep, scratch_, for_tables,
                           [&](int nth, const NodeTable<Config>& table) SOFTSW_LAMBDA {
                             if (nth + 1 == forward_.panels.count() && !enter()) return false;
                             sweep(nth, table);
                             if (nth == 0) leave();
                             return true;
                           });
    }
  }

 private:
  SOFTSW_INLINE static int edges_held(const Panels<Config>& panels) {
    return Config::has_team ? panels.count() + 1 : 2;
  }

  /// The links out of the nth panel to its left. There are none where they would hold only zeros,
  /// or where nothing reads them.
  [[nodiscard]] SOFTSW_INLINE Edge* edge(int nth) const {
    const bool is_outer = (nth == 0 && !tile_.has_left && !counts_) ||
                          (nth == forward_.panels.count() && !tile_.has_right);
    return is_outer ? nullptr : edges_ + (Config::has_team ? nth : nth % 2) * tile_.rows;
  }

  [[nodiscard]] SOFTSW_INLINE Sums<double>& row_counts(int i) const {
    return data_.gradients.row_counts.at<Sums<double>>(tile_.pair, tile_.first_row + i);
  }

  [[nodiscard]] SOFTSW_INLINE Sums<double>& column_counts(int j) const {
    return data_.gradients.column_counts.at<Sums<double>>(tile_.pair, tile_.first_column + j);
  }

  /// Exact counts go on from those of the tiles before, and floats are added to them afterwards.
  SOFTSW_INLINE static Sums<Real> resumed(const Sums<double>& stored) {
    if constexpr (sizeof(Real) == 4) {
      return {};
    } else {
      return stored;
    }
  }

  SOFTSW_INLINE static void put_back(Sums<double>& stored, const Sums<Real>& counts) {
    each_part([](double& to, Real from) { to = is_fast<Number> ? to + from : from; }, stored,
              counts);
  }

  /// The forward pass has left each pair's last tile, and so its total, to this one.
  SOFTSW_INLINE bool enter() {
    forward_.template collect_sums<Pass::backward>();
    const TileEdges stored = data_.gradients.edges;
    if constexpr (Number::may_fail) {
      if (!is_held(end_weight().weight)) return false;
      const auto is_wild = [](const StoredNode& node) { return !Scale::is_tame(node.total()); };
      if ((Scale::drifts || Config::warps) &&
          (Team::any_of(tile_.has_below ? tile_.columns : 0,
                        [&](int j) { return is_wild(stored.below<StoredNode>(tile_, j)); }) ||
           Team::any_of(tile_.has_right ? tile_.rows : 0, [&](int i) {
             const StoredRow row = stored.right_of<StoredRow>(tile_, i);
             return is_wild(row.from_right) ||
                    (Config::warps && !Scale::is_tame(row.from_diagonal));
           })))
        return false;
    }
    Edge* right = edge(forward_.panels.count());
    Team::each(right != nullptr ? tile_.rows : 0, [&](int i) {
      const StoredRow row = stored.right_of<StoredRow>(tile_, i);
      Edge link{{}, forward_.edge(forward_.panels.count())[i].scale, {}};
      if constexpr (Counts) {
        if (counts_) link.counts = resumed(row_counts(i));
      }
      const Scale scale = link.scale.inverse();
      for (int s = 0; s < states; ++s)
        link.row.from_right.state[s] = scale.remove_backward(row.from_right.state[s]);
      link.row.from_diagonal = scale.remove_backward(row.from_diagonal);
      assign(right[i], link);
    });
    return true;
  }

  SOFTSW_INLINE void leave() const {
    const Edge* left = edge(0);
    Team::each(left != nullptr ? tile_.rows : 0, [&](int i) {
      const Edge link = left[i];
      if constexpr (Counts) {
        if (counts_) put_back(row_counts(i), link.counts);
      }
      if (!tile_.has_left) return;
      auto& row = data_.gradients.edges.left_of<StoredRow>(tile_, i);
      for (int s = 0; s < states; ++s)
        row.from_right.state[s] = restored(link.scale, link.row.from_right.state[s]);
      row.from_diagonal = restored(link.scale, link.row.from_diagonal);
    });
  }

  SOFTSW_INLINE static Stored restored(const Scale& forward, const Single& weight) {
    return forward.inverse().restore(is_block_float<Number> ? weight.trimmed() : weight);
  }

  [[nodiscard]] SOFTSW_INLINE Stored inverse() const {
    return reciprocal(data_.forward.totals.at<Stored>(tile_.pair));
  }

  [[nodiscard]] SOFTSW_INLINE EndWeight<Single> end_weight() const {
    typename Scale::Chooser chooser;
    const Stored weight = inverse();
    chooser.admit(weight);
    return {chooser.scale().remove(weight), chooser.scale()};
  }

  [[nodiscard]] SOFTSW_INLINE bool ends_in_corner() const {
    return data_.pairs.rules.ending == Ending::corner;
  }

  SOFTSW_OUTLINE void sweep(int nth, const NodeTable<Config>& table) const {
    const PanelCells cells(forward_.panels[nth], tile_, data_.pairs.rules.border);
    LaneColumns<Config> lane;
    enter_from_below(cells.panel, table, lane);
    const EndWeight<Single> end =
        ends_in_corner() ? EndWeight<Single>{Single::zero(), {}} : end_weight();
    Sweep(data_, forward_.weights, cells, table, lane, scratch_)
        .run(edge(nth + 1), edge(nth), forward_.edge(nth), spread<EndWeight<Number>>(end));
    leave_at_top(cells.panel, table, lane);
  }

  /// Calls `visit(own, k, j, scale)` for the kth column of each of this thread's lanes.
  template <class Visit>
  SOFTSW_INLINE static void each_node(const Panel& panel, const typename Config::Scale& scales,
                                      Visit visit) {
    for (int own = 0; own < Number::lanes; ++own) {
      const int first = Warp::lane(own) * panel.per_lane;
      const auto scale = single_of<Scale>(scales, own);
      Config::each_column(panel, [&](auto k) SOFTSW_LAMBDA {
        if (first + k < panel.columns) visit(own, k, panel.first + first + int(k), scale);
      });
    }
  }

  SOFTSW_INLINE void enter_from_below(const Panel& panel, const NodeTable<Config>& table,
                                      LaneColumns<Config>& lane) const {
    Config::each_column(panel, [&](auto k) SOFTSW_LAMBDA {
      lane.below[k] = Config::Cell::all(Number::zero());
      lane.counts[k] = Sums<typename Config::Values>{};
    });
    if (!tile_.has_below && !(ends_in_corner() && tile_.ends_rows)) return;
    const TileEdges stored = data_.gradients.edges;
    const auto enter_node = [&](int own, auto k, int j, const Scale& scale) SOFTSW_LAMBDA {
      // As if the row below gave the pair's last node its weight of ending.
      if (tile_.ends_rows && !(tile_.ends_columns && j + 1 == tile_.columns)) return;
      const StoredNode node =
          tile_.ends_rows ? StoredNode::of_states(inverse()) : stored.below<StoredNode>(tile_, j);
      for (int s = 0; s < states; ++s)
        set_single(lane.below[k].state[s], own, scale.inverse().remove_backward(node.state[s]));
      if (counts_columns_) set_single(lane.counts[k], own, resumed(column_counts(j)));
    };
    each_node(panel, table.scale(panel.steps() - 1).load(), enter_node);
  }

  SOFTSW_INLINE void leave_at_top(const Panel& panel, const NodeTable<Config>& table,
                                  const LaneColumns<Config>& lane) const {
    if (!tile_.has_above && !counts_columns_) return;
    const TileEdges stored = data_.gradients.edges;
    const auto leave_node = [&](int own, auto k, int j, const Scale& scale) SOFTSW_LAMBDA {
      if (counts_columns_) put_back(column_counts(j), single_of<Sums<Real>>(lane.counts[k], own));
      for (int s = 0; tile_.has_above && s < states; ++s) {
        stored.above<StoredNode>(tile_, j).state[s] =
            restored(scale, single_of<Single>(lane.below[k].state[s], own));
      }
    };
    each_node(panel, table.scale(-1).load(), leave_node);
  }

  const BackwardData& data_;
  const Tile& tile_;
  Scratch scratch_;
  ForwardTile<Config> forward_;
  Edge* edges_;
  bool counts_;
  bool counts_columns_;
};

}  // namespace softsw::detail
