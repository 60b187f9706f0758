#pragma once

#include "base/scratch.hpp"
#include "tile/direct_loader.hpp"

namespace softsw::detail {

/// What the executors that have a single tile share.
class SingleTile {
 public:
  static constexpr int lanes = 1;
  static constexpr int overrun = 0;

  template <class Number, int States>
  using Loader = DirectLoader<Number, States>;

  SOFTSW_INLINE explicit SingleTile(const Tile& tile) : tile_(tile) {}

  SOFTSW_INLINE static constexpr int count() { return 1; }
  [[nodiscard]] SOFTSW_INLINE const Tile& tile(int /*lane*/) const { return tile_; }
  [[nodiscard]] SOFTSW_INLINE int height() const { return tile_.rows; }
  [[nodiscard]] SOFTSW_INLINE int width() const { return tile_.columns; }

  template <class Number, int States>
  SOFTSW_INLINE Loader<Number, States> loader(const ForwardData& data, const Gradients* gradients,
                                              Scratch& /*scratch*/) const {
    return {data, tile_, gradients};
  }

 protected:
  const Tile tile_;
};

}  // namespace softsw::detail
