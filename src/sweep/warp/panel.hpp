#pragma once

// The warp's sweep. A tile is cut into panels, side by side. Each lane takes a few neighbouring
// columns of a panel, and goes down them one row behind the lane to its left:
//
//              lane 0   lane 1   lane 2
//     row 0    step 0   step 1   step 2
//     row 1    step 1   step 2   step 3
//
// So a lane keeps the nodes above it, and gets the node to its left from its neighbour.

#include <softsw/detail/adjoint.hpp>
#include "base/scratch.hpp"
#include "numbers/lane_scale.hpp"
#include "sweep/warp/team.hpp"
#include "tile/step_weights.hpp"

namespace softsw::detail {

/// A CPU moves at least so many of a lane's columns at once.
inline constexpr int least_lane_columns = 4;

struct Panel {
  /// Its columns of the tile.
  int first;
  int columns;
  int per_lane;
  /// Those that have a column.
  int lanes;
  int rows;

  [[nodiscard]] SOFTSW_INLINE int steps() const { return rows + lanes - 1; }
  [[nodiscard]] SOFTSW_INLINE int steps_if_any() const { return columns > 0 ? steps() : 0; }
  [[nodiscard]] SOFTSW_INLINE bool has_padding() const { return lanes * per_lane > columns; }
  /// Whether each of those lanes is on a row.
  [[nodiscard]] SOFTSW_INLINE bool is_full(int step) const {
    return step >= lanes - 1 && step < rows;
  }
};

/// What a row passes to the next lane, panel or tile on its right, with the sender's scale.
template <class Number, int States>
struct alignas(Number::lanes == 1 ? 16 : vector_bytes) Link {
  Node<Number, States> node;
  LaneScale<Number> scale;
  /// Fast numbers are summed lane by lane instead.
  OnlyIf<!is_fast<Number>, Unshared<Number>> sum;

  /// In fast numbers. The rest is padding.
  static constexpr std::size_t used_bytes = (States + 1) * sizeof(Number);

  template <class Visit, class... Self>
  SOFTSW_INLINE static void members(Visit visit, Self&... self) {
    visit(self.node...);
    visit(self.scale...);
    visit(self.sum...);
  }
};

/// What it passes to its left. The scale is the sender's forward one.
template <class Number, int States, bool Counts>
struct alignas(Number::lanes == 1 ? 16 : vector_bytes) BackLink {
  AdjointRow<Number, States> row;
  LaneScale<Number> scale;
  OnlyIf<Counts, StepCounts<typename Number::Values, States>> counts;

  static constexpr std::size_t used_bytes =
      sizeof(row) + sizeof(scale) + (Counts ? sizeof(counts) : 0);

  template <class Visit, class... Self>
  SOFTSW_INLINE static void members(Visit visit, Self&... self) {
    visit(self.row...);
    visit(self.scale...);
    visit(self.counts...);
  }
};

/// All that is fixed when a kernel is compiled. A lane has at most `Columns`.
template <class NumberType, int States, int Columns, Variant Which>
struct WarpConfig {
  using Number = NumberType;
  using Single = typename Number::Single;
  using Stored = StoredOf<Single>;
  using Real = typename Number::Real;
  using Values = typename Number::Values;
  using Integers = typename TileBounds<Real, Number::lanes>::Integers;
  using Warp = WarpOf<Number::lanes>;
  using Cell = Node<Number, States>;
  using Scale = LaneScale<Number>;
  static constexpr int states = States;
  static constexpr int max_columns = Columns;
  static constexpr int panel_width = Warp::width * Columns;
  static constexpr Variant variant = Which > Variant::general ? Variant::general : Which;
  static constexpr bool has_transitions = Which == Variant::transitions;
  static constexpr bool warps = Which == Variant::warping;
  static constexpr bool has_team = Which == Variant::team;
  static constexpr bool has_plain_matrices = has_team || Which == Variant::matrices;
  using Team = TeamOf<Warp, has_team>;
  /// Registers have no index, so a GPU's lanes always have all their columns.
  static constexpr bool in_registers = Number::lanes == 1;
  /// So many of a lane's columns move at once on a CPU. Half a vector takes the fewest
  /// instructions.
  static constexpr int square_side = sizeof(Values) > 16 ? Number::lanes / 2 : Number::lanes;

  /// Visits a lane's columns in the order of the pass.
  template <Pass Way = Pass::forward, class Visit>
  SOFTSW_INLINE static void each_column(const Panel& panel, Visit visit) {
    if constexpr (in_registers) {
      SOFTSW_UNROLL
      for (int k = 0; k < Columns; ++k) visit(Way == Pass::forward ? k : Columns - 1 - k);
    } else if constexpr (Way == Pass::forward) {
      std::ptrdiff_t k = 0;
      const std::ptrdiff_t end = panel.per_lane;
      do visit(k);
      while (++k != end);
    } else {
      std::ptrdiff_t k = panel.per_lane - 1;
      do visit(k);
      while (k-- != 0);
    }
  }

  SOFTSW_INLINE static int last_column(const Panel& panel) {
    return (in_registers ? Columns : panel.per_lane) - 1;
  }
};

/// A tile, cut into panels.
template <class Config>
struct Panels {
  const Tile& tile;
  /// The most that a lane gets.
  int lane_columns = Config::max_columns;

  [[nodiscard]] SOFTSW_INLINE int width() const {
    return Config::in_registers ? Config::panel_width : Config::Warp::width * lane_columns;
  }
  [[nodiscard]] SOFTSW_INLINE int count() const { return (tile.columns + width() - 1) / width(); }

  SOFTSW_INLINE Panel operator[](int nth) const {
    int columns = smaller(tile.columns - nth * width(), width());
    if (Config::has_team) columns = bigger(columns, 0);
    const int needed = (columns + Config::Warp::width - 1) / Config::Warp::width;
    const int per_lane =
        Config::in_registers ? Config::max_columns : bigger(needed, int{least_lane_columns});
    return {nth * width(), columns, per_lane, (columns + per_lane - 1) / per_lane, tile.rows};
  }
};

/// Where each lane of a warp stands in a panel.
template <class Config>
struct LanePlaces {
  using Integers = typename Config::Integers;
  using Condition = decltype(Integers() > 0);

  Integers lane = Config::Warp::template lanes<Integers>();
  /// In the tile.
  Integers first_column;
  /// Those that are no padding. Beyond the panel, a lane has neither.
  Integers columns;
  Integers rows;

  SOFTSW_INLINE explicit LanePlaces(const Panel& panel)
      : first_column(lane * panel.per_lane + panel.first),
        columns(Config::Warp::kept(panel.columns - lane * panel.per_lane)),
        rows(Config::Warp::kept(select(columns > 0, Integers{} + panel.rows, Integers{}))) {}

  [[nodiscard]] SOFTSW_INLINE Integers row(int step) const { return step - lane; }

  /// A GPU moves them at once.
  struct __attribute__((may_alias, aligned(16))) FourFloats {
    float floats[4];
  };
  template <class T>
  struct __attribute__((may_alias)) Floats {
    FourFloats fours[sizeof(T) / sizeof(FourFloats)];
  };
  template <class T>
  using Moved = std::conditional_t<is_fast<typename Config::Number>, Floats<T>, T>;

  // A link concerns one lane. A vector's others must be left as they are, and a GPU's skip the
  // code.

  /// A bound on the steps at which that lane has a link, and on a GPU `never` for the others.
  [[nodiscard]] SOFTSW_INLINE int bound_for(int which, bool has_links, int bound, int never) const {
    if (Config::in_registers) has_links = has_links && lane_of(lane, 0) == which;
    return Config::Warp::kept(has_links ? bound : never);
  }

  template <class InLanes, class Single>
  SOFTSW_INLINE void take_link(InLanes& own, int which, const Single& link) const {
    if constexpr (Config::in_registers) {
      assign(own, bit_cast<Single>(Moved<Single>(reinterpret_cast<const Moved<Single>&>(link))));
    } else {
      own = either(lane == which, spread<InLanes>(link), own);
    }
  }

  template <class InLanes, class Single>
  SOFTSW_INLINE static void give_link(const InLanes& own, int which, Single& link) {
    if constexpr (Config::in_registers && is_fast<typename Config::Number>) {
      const auto moved = bit_cast<Moved<Single>>(own);
      SOFTSW_UNROLL
      for (std::size_t k = 0; k * sizeof(FourFloats) < Single::used_bytes; ++k)
        reinterpret_cast<FourFloats*>(&link)[k] = moved.fours[k];
    } else {
      assign(link, single_of<Single>(own, which));
    }
  }

  [[nodiscard]] SOFTSW_INLINE auto is_active(int step) const {
    using Unsigned = Lanes<std::make_unsigned_t<decltype(lane_of(lane, 0))>, Config::Number::lanes>;
    return bit_cast<Unsigned>(Config::Warp::kept(row(step))) < bit_cast<Unsigned>(rows);
  }
};

}  // namespace softsw::detail
