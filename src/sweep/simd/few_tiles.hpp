#pragma once

#include "sweep/warp/call.hpp"

#include <array>

namespace softsw::detail {

/// The tiles of a group that still need a lane each. A group takes as long with one tile as with
/// all, so where that is slower its tiles get a whole vector each, in turn. The bits are the same.
class TilesForLanes {
 public:
  /// `slowdown` is what the group's numbers cost, over the cheapest.
  template <class Data>
  TilesForLanes(const Data& data, const Tile* tiles, int count, int lanes, int slowdown,
                const Scratch& scratch) {
    int in_lanes = 0;
    int in_turn = 0;
    for (int nth = 0; nth < count; ++nth) {
      // As measured, in nodes of a lane.
      in_lanes = bigger(in_lanes, (tiles[nth].rows + 4) * tiles[nth].columns * slowdown);
      in_turn += (tiles[nth].rows + lanes) * (12 + tiles[nth].columns * 5 / (4 * lanes));
    }
    for (int nth = 0; nth < count; ++nth) {
      if (in_turn < in_lanes && VectorWarp::try_plain(data, tiles[nth], scratch)) continue;
      tiles_[count_++] = tiles[nth];
    }
  }

  [[nodiscard]] const Tile* tiles() const { return tiles_.data(); }
  [[nodiscard]] int count() const { return count_; }

 private:
  std::array<Tile, register_lanes<float>> tiles_;
  int count_ = 0;
};

}  // namespace softsw::detail
