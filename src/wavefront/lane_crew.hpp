#pragma once

#include "wavefront/lane_feed.hpp"

namespace softsw::detail {

/// Tiles side by side in the lanes of vectors, padded to the largest of them.
template <int Count>
class LaneCrew {
 public:
  static constexpr int lanes = Count;
  static constexpr bool tries_plain = true;

  template <class Number, int States>
  using Feed = LaneFeed<Number, States>;

  LaneCrew(const Batch& batch, const Tile* tiles, int count)
      : batch_(batch), tiles_(tiles), count_(count) {
    for (int lane = 0; lane < count; ++lane) {
      height_ = bigger(height_, tiles[lane].rows);
      width_ = bigger(width_, tiles[lane].columns);
    }
  }

  [[nodiscard]] int count() const { return count_; }
  [[nodiscard]] const Tile& tile(int lane) const { return tiles_[lane]; }
  [[nodiscard]] int height() const { return height_; }
  [[nodiscard]] int width() const { return width_; }
  /// So many rows pass between two looks at whether the numbers have failed.
  static constexpr int rows_at_once() { return 8; }

  template <class Number, int States>
  Feed<Number, States> feed(Scratch& scratch) const {
    return {batch_, tiles_, count_, width_, scratch};
  }

  template <class Work>
  SOFTSW_INLINE void each(int count, Work work) const {
    for (int k = 0; k < count; ++k) work(k);
  }

  template <class Test>
  [[nodiscard]] bool any(int count, Test test) const {
    auto found = test(0);
    for (int k = 1; k < count; ++k) found |= test(k);
    return any_lane(found);
  }

  template <Pass Which, class Feed, class RowState, class Visit>
  SOFTSW_INLINE void sweep(const Feed& feed, int first, int end, const RowState* entering,
                           RowState* leaving, Visit visit) const {
    constexpr bool is_forward = Which == Pass::forward;
    const int width = width_;
    const auto widths = feed.weigher.frame.widths();
    int nth = first;
    if constexpr (is_forward && Feed::waits_on_left) {
      for (; nth + 1 < end && feed.has_even_gaps(); nth += 2) {
        const auto upper_steps = feed.template load<Which>(nth);
        const auto lower_steps = feed.template load<Which>(nth + 1);
        RowState upper = entering[nth];
        RowState lower = entering[nth + 1];
        auto ahead = widths;
        for (int j = 0; j < width; ++j, ahead -= 1) {
          visit(upper, nth, j, upper_steps(j), ahead > 0);
          visit(lower, nth + 1, j, lower_steps(j), ahead > 0);
        }
        leaving[nth] = upper;
        leaving[nth + 1] = lower;
      }
    }
    for (; nth < end; ++nth) {
      const int i = is_forward ? nth : first + end - 1 - nth;
      const auto steps = feed.template load<Which>(i);
      RowState row = entering[i];
      if constexpr (is_forward) {
        auto ahead = widths;
        for (int j = 0; j < width; ++j, ahead -= 1) visit(row, i, j, steps(j), ahead > 0);
      } else {
        auto ahead = widths - (width - 1);
        for (int j = width - 1; j >= 0; --j, ahead += 1) visit(row, i, j, steps(j), ahead > 0);
        feed.flush(i);
      }
      leaving[i] = row;
    }
  }

 private:
  const Batch& batch_;
  const Tile* tiles_;
  int count_;
  int height_ = 0;
  int width_ = 0;
};

}  // namespace softsw::detail
