#pragma once

// The forward pass over one tile: its edges go into lanes, and its panels are swept in turn.

#include "sweep/single_tile.hpp"
#include "sweep/warp/forward_panel.hpp"
#include "tile/totals.hpp"

namespace softsw::detail {

template <class Warp>
struct WarpExecutor : SingleTile {
  using SingleTile::SingleTile;

  template <class Work>
  SOFTSW_INLINE void each(int count, Work work) const {
    Warp::each(count, work);
  }
};

template <class Config>
class ForwardTile {
  static constexpr int states = Config::states;
  using Number = typename Config::Number;
  using Single = typename Config::Single;
  using Stored = typename Config::Stored;
  using Warp = typename Config::Warp;
  using Team = typename Config::Team;
  using StoredNode = Node<Stored, states>;
  using StoredRow = Row<Stored, states>;
  using Scale = LaneScale<Single>;

 public:
  using Edge = typename ForwardPanel<Config>::Edge;

  const Panels<Config> panels;
  const TileWeights<Config> weights;

  SOFTSW_INLINE ForwardTile(const ForwardData& data, const Panels<Config>& cut, bool needs_scores,
                            Scratch& scratch)
      : panels(cut),
        weights(data, cut.tile, needs_scores, scratch),
        data_(data),
        tile_(cut.tile),
        totals_(scratch.take<Stored>(panels.count())),
        edges_(scratch.take<Edge>((panels.count() + 1) * tile_.rows)) {
    scratch.take<StoredNode>(tile_.columns);
    if (tile_.has_left) Team::each(tile_.rows, [&](int i) { assign(edges_[i], left_edge(i)); });
  }

  /// What the constructor and a sweep take.
  static std::int64_t scratch_bytes(const Panels<Config>& panels) {
    const Tile& tile = panels.tile;
    const std::int64_t table = Config::in_registers ? 0
                                                    : sizeof(typename Config::Real) *
                                                          max_cached_letters * max_cached_letters;
    return table + (panels.count() + 1) * tile.rows * std::int64_t{sizeof(Edge)} +
           tile.columns * std::int64_t{sizeof(StoredNode)} + ForwardPanel<Config>::scratch_bytes +
           panels.count() * std::int64_t{sizeof(Stored)} + 256;
  }

  /// The links into the nth panel, or null if no tile lies to the left.
  [[nodiscard]] SOFTSW_INLINE Edge* edge(int nth) const {
    return nth == 0 && !tile_.has_left ? nullptr : edges_ + nth * tile_.rows;
  }

  /// Returns false if the panel needs wider numbers. Its sum counts unless it `repeats`.
  SOFTSW_OUTLINE bool sweep(int nth, const NodeTable<Config>& table, const Scratch& scratch,
                            bool repeats = false) {
    const PanelCells cells(panels[nth], tile_, data_.pairs.rules.border);
    const bool is_last = nth + 1 == panels.count();
    // The links to the right are those of a lane's last column.
    assert(!cells.panel.has_padding() || (is_last && !tile_.has_right));
    LaneNodes<Config> lane;
    enter(cells.panel, lane);
    ForwardPanel<Config> panel(data_, weights, cells, table, lane, scratch);
    const bool needs_right = !is_fast<Number> || !is_last || tile_.has_right;
    const bool fits = panel.run(edge(nth), needs_right ? edge(nth + 1) : nullptr, tile_.down == 0);
    // A team has the warps for its widest pair.
    if (Config::has_team && nth >= panels.count()) return true;
    if (!fits || repeats) return fits;
    if (is_fast<Number>) Warp::each(1, [&](int /*once*/) { totals_[nth] = panel.total; });
    if (tile_.has_below || data_.pairs.rules.ending == Ending::corner)
      leave_bottom(cells.panel, lane);
    if constexpr (Number::may_fail && !is_fast<Number>) {
      if (is_last &&
          Warp::any_of(tile_.rows, [&](int i) { return !is_held(edge(nth + 1)[i].sum); }))
        return false;
    }
    return true;
  }

  /// After all panels. Only now does the tile change anything.
  SOFTSW_INLINE void leave() const {
    const TileEdges stored = data_.forward.edges;
    if constexpr (is_max_plus<Number>) {
      if (data_.forward.changes.given()) note_changes();
    }
    if (data_.keeps_right_edge(tile_)) {
      Team::each(tile_.rows, [&](int i) { stored.right_of<StoredRow>(tile_, i) = right_edge(i); });
    }
    if (tile_.has_below) {
      Team::each(tile_.columns, [&](int j) { stored.below<StoredNode>(tile_, j) = bottom()[j]; });
    }
    collect_sums<Pass::forward>();
  }

  /// In a backward pass, only a pair's last tile has any left to collect.
  template <Pass Way>
  SOFTSW_INLINE void collect_sums() const {
    if constexpr (is_fast<Number>) {
      if (Way == Pass::backward && !tile_.is_last()) return;
      Team::each(1, [&](int /*once*/) {
        if (data_.pairs.rules.ending != Ending::corner) {
          Stored total = totals_[0];
          for (int nth = 1; nth < panels.count(); ++nth) total = total + totals_[nth];
          end_sum_block<double>(data_, tile_, sum_above<Stored>(data_, tile_) + total);
        } else if (tile_.is_last()) {
          conclude<double>(data_, tile_.pair, bottom()[tile_.columns - 1].total());
        }
      });
    } else {
      const Edge* right = edge(panels.count());
      collect<Way>(data_, WarpExecutor<Warp>(tile_),
                   [&](int i) { return held_as<Stored>(right[i].sum); });
    }
  }

  /// What the node above the tile's column j, which may be -1, gives to a match.
  [[nodiscard]] SOFTSW_INLINE Stored onward_above(int j) const {
    if (tile_.down == 0) {
      return j < 0 && tile_.across == 0 && data_.pairs.rules.border > 0 ? Stored::one()
                                                                        : Stored::zero();
    }
    if (j >= 0) return node_above(j).onward();
    return tile_.has_left ? data_.forward.edges.left_of<StoredRow>(tile_, 0).diagonal
                          : Stored::zero();
  }

 private:
  [[nodiscard]] SOFTSW_INLINE StoredNode node_above(int j) const {
    if (Config::variant == Variant::general && !tile_.has_above)
      return StoredNode::all(Stored::zero());
    return data_.forward.edges.above<StoredNode>(tile_, j);
  }

  SOFTSW_INLINE void note_changes() const {
    const TileEdges stored = data_.forward.edges;
    const bool in_bottom = Warp::any_of(tile_.has_below ? tile_.columns : 0, [&](int j) {
      return TileChanges::differ(bottom()[j], stored.below<StoredNode>(tile_, j));
    });
    const bool in_right = Warp::any_of(tile_.has_right ? tile_.rows : 0, [&](int i) {
      return TileChanges::differ(right_edge(i), stored.right_of<StoredRow>(tile_, i));
    });
    Warp::each(1, [&](int /*once*/) { data_.forward.changes.note(tile_, in_bottom, in_right); });
  }

  /// The last row waits there until all panels have succeeded.
  [[nodiscard]] SOFTSW_INLINE StoredNode* bottom() const {
    return reinterpret_cast<StoredNode*>(edges_ + (panels.count() + 1) * tile_.rows);
  }

  [[nodiscard]] SOFTSW_INLINE Edge left_edge(int i) const {
    const StoredRow row = data_.forward.edges.left_of<StoredRow>(tile_, i);
    typename Scale::Chooser chooser;
    for (const Stored& state : row.left.state) chooser.admit(state);
    // Where masks or a band begin, the node on the diagonal must still cross in this scale.
    if constexpr (is_block_float<Number>) {
      if (chooser.is_empty()) {
        chooser.admit((i == 0 ? row.diagonal
                              : data_.forward.edges.left_of<StoredRow>(tile_, i - 1).left.onward())
                          .normalised());
      }
    }
    Edge link{{}, chooser.scale(), {}};
    for (int s = 0; s < states; ++s) link.node.state[s] = link.scale.remove(row.left.state[s]);
    if constexpr (!is_fast<Number>) {
      const bool starts_sum = parts_sums<typename Config::Real>(data_, tile_.first_column);
      link.sum = held_as<Unshared<Single>>(starts_sum ? Stored::zero() : row.sum);
    }
    return link;
  }

  [[nodiscard]] SOFTSW_INLINE StoredRow right_edge(int i) const {
    const Edge* links = edge(panels.count());
    const Edge link = links[i];
    StoredRow row{{}, i == 0 ? onward_above(tile_.columns - 1) : Stored::zero(), Stored::zero()};
    for (int s = 0; s < states; ++s) row.left.state[s] = link.scale.restore(link.node.state[s]);
    if constexpr (!is_fast<Number>) row.sum = held_as<Stored>(link.sum);
    // A warp reads only the first row's diagonal, but the next tile may go to a SIMD lane.
    if constexpr (!is_fast<Number> && !Config::in_registers) {
      if (i > 0) row.diagonal = links[i - 1].scale.restore(links[i - 1].node.onward());
    }
    return row;
  }

  SOFTSW_INLINE void enter(const Panel& panel, LaneNodes<Config>& lane) const {
    Config::each_column(
        panel, [&](auto k) SOFTSW_LAMBDA { lane.above[k] = Config::Cell::all(Number::zero()); });
    lane.diagonal = Number::zero();
    lane.scale = typename Config::Scale{};
    if (tile_.down == 0) {
      const bool has_origin = panel.first == 0 && tile_.across == 0 && data_.pairs.rules.border > 0;
      if (has_origin)
        lane.diagonal = Number::one().where(LanePlaces<Config>(panel).lane == 0, lane.diagonal);
      return;
    }
    for (int own = 0; own < Number::lanes && Warp::lane(own) < panel.lanes; ++own) {
      const int first = panel.first + Warp::lane(own) * panel.per_lane;
      // Padding repeats the last column, so that it needs no range of its own.
      const auto above = [&](auto k) {
        return node_above(smaller(first + int(k), tile_.columns - 1));
      };
      const Stored diagonal = onward_above(first - 1).normalised();
      typename Scale::Chooser chooser;
      chooser.admit(diagonal);
      Config::each_column(panel, [&](auto k) SOFTSW_LAMBDA {
        for (const Stored& state : above(k).state) chooser.admit(state);
      });
      const Scale scale = chooser.scale();
      set_single(lane.scale, own, scale);
      set_single(lane.diagonal, own, scale.remove(diagonal));
      Config::each_column(panel, [&](auto k) SOFTSW_LAMBDA {
        for (int s = 0; s < states; ++s)
          set_single(lane.above[k].state[s], own, scale.remove(above(k).state[s]));
      });
    }
  }

  SOFTSW_INLINE void leave_bottom(const Panel& panel, const LaneNodes<Config>& lane) const {
    for (int own = 0; own < Number::lanes; ++own) {
      const int first = Warp::lane(own) * panel.per_lane;
      const auto scale = single_of<Scale>(lane.scale, own);
      Config::each_column(panel, [&](auto k) SOFTSW_LAMBDA {
        const int j = panel.first + first + int(k);
        if (first + k >= panel.columns || (tile_.ends_rows && j + 1 < tile_.columns)) return;
        for (int s = 0; s < states; ++s) {
          bottom()[j].state[s] = scale.restore(single_of<Single>(lane.above[k].state[s], own));
        }
      });
    }
    Warp::sync();
  }

  const ForwardData& data_;
  const Tile& tile_;
  /// For each panel.
  Stored* totals_;
  Edge* edges_;
};

/// For the one tile of a pair that has no nodes.
template <class Config>
SOFTSW_INLINE bool conclude_empty(const ForwardData& data, const Tile& tile) {
  Config::Team::each(1, [&](int /*once*/) {
    end_sum_block<typename Config::Stored::Real>(data, tile, Config::Stored::Total::zero());
  });
  return true;
}

/// Returns false, having changed nothing, if the tile needs wider numbers.
template <class Config>
SOFTSW_INLINE bool run_forward(const ForwardData& data, const Panels<Config>& panels,
                               Scratch scratch) {
  using Team = typename Config::Team;
  if (panels.tile.rows == 0) return conclude_empty<Config>(data, panels.tile);
  ForwardTile<Config> forward(data, panels, false, scratch);
  const NodeTable<Config> none(nullptr, Keep::nothing, {});
  if constexpr (Config::has_team) {
    if (Team::any(!forward.sweep(Config::Warp::in_team(), none, scratch))) return false;
  } else {
    for (int nth = 0; nth < panels.count(); ++nth) {
      if (!forward.sweep(nth, none, scratch)) return false;
    }
  }
  forward.leave();
  return true;
}

}  // namespace softsw::detail
