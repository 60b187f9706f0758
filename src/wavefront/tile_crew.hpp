#pragma once

#include "passes/direct_feed.hpp"
#include "passes/scratch.hpp"

namespace softsw::detail {

/// What the crews that have a single tile share.
class TileCrew {
 public:
  static constexpr int lanes = 1;
  static constexpr bool tries_plain = false;
  static constexpr int overrun = 0;

  template <class Number, int States>
  using Feed = DirectFeed<Number, States>;

  SOFTSW_INLINE TileCrew(const Batch& batch, const Tile& tile) : batch_(batch), tile_(tile) {}

  SOFTSW_INLINE static constexpr int count() { return 1; }
  [[nodiscard]] SOFTSW_INLINE const Tile& tile(int /*lane*/) const { return tile_; }
  [[nodiscard]] SOFTSW_INLINE int height() const { return tile_.rows; }
  [[nodiscard]] SOFTSW_INLINE int width() const { return tile_.columns; }

  template <class Number, int States>
  SOFTSW_INLINE Feed<Number, States> feed(Scratch& /*scratch*/) const {
    return {batch_, tile_};
  }

 protected:
  const Batch& batch_;
  const Tile tile_;
};

}  // namespace softsw::detail
