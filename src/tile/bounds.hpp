#pragma once

#include "base/tiling.hpp"
#include "model/rules.hpp"
#include "numbers/format.hpp"

namespace softsw::detail {

/// Where node (i, j) of each lane's tile lies in its pair.
template <class Real, int Count>
class TileBounds {
 public:
  using Integer = std::conditional_t<Count == 1, int, typename Format<Real>::Bits>;
  using Integers = Lanes<Integer, Count>;

  /// With a stride of 0, the lanes share one tile, and i and j may differ from lane to lane.
  SOFTSW_INLINE TileBounds(const Rules& rules, const Tile* tiles, int count, int stride) {
    for (int lane = 0; lane < count; ++lane) {
      const Tile& tile = tiles[std::ptrdiff_t{lane} * stride];
      const auto set = [lane](Integers& line, bool exists, int index) {
        if (exists) set_lane(line, lane, index);
      };
      set(heights_, true, tile.rows);
      set(widths_, true, tile.columns);
      set(top_, rules.border > 0 && tile.down == 0, 0);
      set(left_, rules.border > 0 && tile.across == 0, 0);
      set(bottom_, tile.ends_rows, tile.rows - 1);
      set(right_, tile.ends_columns, tile.columns - 1);
    }
    frees_rows_ = splat<Integers>(Integer(rules.frees_rows)) != 0;
    frees_columns_ = splat<Integers>(Integer(rules.frees_columns)) != 0;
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
  [[nodiscard]] SOFTSW_INLINE auto ends_in(int j) const { return (bottom_ >= 0) & (right_ == j); }

  /// Whether steps along row i score nothing.
  template <class I>
  [[nodiscard]] SOFTSW_INLINE auto is_free_row(I i) const {
    return frees_rows_ & ((top_ == i) | (bottom_ == i));
  }
  template <class J>
  [[nodiscard]] SOFTSW_INLINE auto is_free_column(J j) const {
    return frees_columns_ & ((left_ == j) | (right_ == j));
  }

  /// Whether any lane has a free step in row i.
  [[nodiscard]] SOFTSW_INLINE bool has_free_steps(int i) const {
    return any_lane(is_free_row(i) | (frees_columns_ & ((left_ >= 0) | (right_ >= 0))));
  }

 private:
  Integers heights_{};
  Integers widths_{};
  // The pair's edges, or -1 where the tile does not touch them.
  Integers top_ = Integers{} - 1;
  Integers left_ = Integers{} - 1;
  Integers bottom_ = Integers{} - 1;
  Integers right_ = Integers{} - 1;
  Integers frees_rows_;
  Integers frees_columns_;
};

}  // namespace softsw::detail
