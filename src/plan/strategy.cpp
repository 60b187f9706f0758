#include "plan/strategy.hpp"

#include <softsw/error.hpp>

#include <string>

namespace softsw::detail {

Strategy choose_strategy(Schedule schedule, bool on_host) {
  constexpr TileSize cell{1, 1};
  constexpr TileSize largest{max_tile_side, max_tile_side};
  // Below this, passing edges between tiles costs more than the busier lanes save.
  constexpr TileSize smallest_for_lanes{32, 32};
  switch (schedule) {
    case Schedule::diagonal:
      return {Method::cells, cell, cell};
    case Schedule::graph:
      return {Method::recorded_cells, cell, cell};
    case Schedule::automatic:
    case Schedule::tiled:
      if (!on_host) return {Method::teams, {1, max_tile_side}, largest};
      return {Method::lanes, schedule == Schedule::tiled ? largest : smallest_for_lanes, largest};
  }
  throw Error("there is no schedule number " + std::to_string(int(schedule)));
}

TileSize choose_lane_tile(const Strategy& strategy, const Lengths& lengths,
                          const PairLengths& longest, std::int64_t lanes) {
  TileSize size = strategy.largest;
  for (; size.rows > strategy.smallest.rows; size = {size.rows / 2, size.columns / 2}) {
    std::int64_t wanted = lanes * Tiling(size, longest).diagonals() * 3 / 4;
    for (std::int64_t pair = 0; pair < lengths.size() && wanted > 0; ++pair) {
      wanted -= Tiling(size, lengths[pair]).tiles();
    }
    if (wanted <= 0) break;
  }
  return size;
}

}  // namespace softsw::detail
