#pragma once

#include "numbers/format.hpp"
#include "tile/data.hpp"

namespace softsw::detail {

/// Where node (i, j) of each lane's tile lies in its pair.
template <class Real, int Count>
class TileBounds {
 public:
  using Integer = std::conditional_t<Count == 1, int, typename Format<Real>::Bits>;
  using Integers = Lanes<Integer, Count>;

  /// With a stride of 0, the lanes share one tile, and i and j may differ from lane to lane.
  SOFTSW_INLINE TileBounds(const Pairs& pairs, const Tile* tiles, int count, int stride) {
    const Rules& rules = pairs.rules;
    for (int lane = 0; lane < count; ++lane) {
      const Tile& tile = tiles[std::ptrdiff_t{lane} * stride];
      const auto set = [lane](Integers& line, bool exists, int index) {
        if (exists) set_lane(line, lane, index);
      };
      set(heights_, true, tile.rows);
      set(widths_, true, tile.columns);
      set(top_, rules.border > 0 && tile.down == 0, 0);
      set(left_, rules.border > 0 && tile.across == 0, 0);
      set(corner_column_, tile.is_last(), tile.columns - 1);
      // A tile of one node may lie next to a free edge without touching it.
      set(free_top_, rules.frees_top && tile.first_row <= 1, -int(tile.first_row));
      set(free_left_, rules.frees_left && tile.first_column <= 1, -int(tile.first_column));
      set(free_bottom_, rules.frees_bottom && tile.ends_rows, tile.rows - 1);
      set(free_right_, rules.frees_right && tile.ends_columns, tile.columns - 1);
      if (!rules.band.is_bounded()) continue;
      const Band band = pairs.band(tile.pair);
      const std::int64_t diagonal = tile.first_column - tile.first_row;
      set(lowest_, band.lowest - diagonal > -far, int(band.lowest - diagonal));
      set(highest_, band.highest - diagonal < far, int(band.highest - diagonal));
      crosses_band_edge_ |=
          band.lowest - diagonal > 1 - tile.rows || band.highest - diagonal < tile.columns - 1;
    }
  }

  [[nodiscard]] SOFTSW_INLINE auto has_row(int i) const { return heights_ > i; }
  [[nodiscard]] SOFTSW_INLINE auto has_column(int j) const { return widths_ > j; }
  [[nodiscard]] SOFTSW_INLINE Integers widths(int i) const {
    return select(has_row(i), widths_, Integers{});
  }

  template <class I, class J>
  [[nodiscard]] SOFTSW_INLINE auto is_border(I i, J j) const {
    return (top_ == i) | (left_ == j);
  }
  template <class I, class J>
  [[nodiscard]] SOFTSW_INLINE auto is_origin(I i, J j) const {
    return (top_ == i) & (left_ == j);
  }
  /// Whether the pair's last node is in column j.
  [[nodiscard]] SOFTSW_INLINE auto ends_in(int j) const { return corner_column_ == j; }

  /// Whether steps along row i score nothing.
  template <class I>
  [[nodiscard]] SOFTSW_INLINE auto is_free_row(I i) const {
    return (free_top_ == i) | (free_bottom_ == i);
  }
  template <class J>
  [[nodiscard]] SOFTSW_INLINE auto is_free_column(J j) const {
    return (free_left_ == j) | (free_right_ == j);
  }

  /// Whether a step down into row i follows a free one if it turns. It then scores as after a
  /// match.
  template <class I>
  [[nodiscard]] SOFTSW_INLINE auto leaves_free_row(I i) const {
    return free_top_ == i - 1;
  }
  template <class J>
  [[nodiscard]] SOFTSW_INLINE auto leaves_free_column(J j) const {
    return free_left_ == j - 1;
  }

  /// Calls `visit(from, to, whether)` for each transition of node (i, j) that may follow a free
  /// step.
  template <class Index, class Visit>
  SOFTSW_INLINE void each_after_free_step(Index i, Index j, Visit visit) const {
    visit(across, down, leaves_free_row(i));
    visit(down, across, leaves_free_column(j));
    visit(across, match, leaves_free_row(i + 1));
    visit(down, match, leaves_free_column(j + 1));
  }

  /// Calls `visit(transition, whether)` for each that may be free itself.
  template <class Index, class Visit>
  SOFTSW_INLINE void each_free_step(Index i, Index j, Visit visit) const {
    SOFTSW_UNROLL
    for (int from = 0; from < 3; ++from) {
      visit(transition(Step(from), down), is_free_column(j));
      visit(transition(Step(from), across), is_free_row(i));
    }
  }

  /// Whether in any lane the steps into row i differ from those into the rows around it.
  [[nodiscard]] SOFTSW_INLINE bool is_special_row(int i) const {
    return any_lane(is_free_row(i) | leaves_free_row(i));
  }

  /// Whether any lane has a free step in row i, or one that follows such a step.
  [[nodiscard]] SOFTSW_INLINE bool has_free_steps(int i) const {
    return is_special_row(i) || has_free_columns();
  }

  [[nodiscard]] SOFTSW_INLINE bool has_free_columns() const {
    return any_lane((free_left_ >= -1) | (free_right_ >= 0));
  }

  /// Whether any lane has a node outside the band.
  [[nodiscard]] SOFTSW_INLINE bool crosses_band_edge() const { return crosses_band_edge_; }
  template <class I, class J>
  [[nodiscard]] SOFTSW_INLINE auto is_in_band(I i, J j) const {
    return (lowest_ <= j - i) & (highest_ >= j - i);
  }
  /// In the lane's tile.
  [[nodiscard]] SOFTSW_INLINE Band band(int lane = 0) const {
    return {lane_of(lowest_, lane), lane_of(highest_, lane)};
  }

 private:
  static constexpr int far = INT32_MAX;

  Integers heights_{};
  Integers widths_{};
  // The pair's edges, or -1 where the tile does not touch them.
  Integers top_ = Integers{} - 1;
  Integers left_ = Integers{} - 1;
  Integers corner_column_ = Integers{} - 1;
  // A warp's lanes that have yet to start are on the rows before 0.
  Integers free_top_ = Integers{} - far;
  Integers free_left_ = Integers{} - far;
  Integers free_bottom_ = Integers{} - far;
  Integers free_right_ = Integers{} - far;
  Integers lowest_ = Integers{} - far;
  Integers highest_ = Integers{} + far;
  bool crosses_band_edge_ = false;
};

}  // namespace softsw::detail
