#pragma once

// From the schedule that a user names to a sweep and a tile size.

#include "wavefront/tiling.hpp"

#include <softsw/inputs.hpp>
#include <softsw/options.hpp>

#include <cstdint>

namespace softsw::detail {

enum class Method { cells, recorded_cells, lanes, teams };

struct Strategy {
  Method method;
  /// A call may use any tile between these. Lanes halve the largest until they are all busy; teams
  /// lose rows where the back end has too few threads.
  TileSize smallest;
  TileSize largest;

  [[nodiscard]] bool is_by_cell() const {
    return method == Method::cells || method == Method::recorded_cells;
  }
};

Strategy choose_strategy(Schedule schedule, bool on_host);

/// The largest tile whose diagonals fill, on average, three quarters of `lanes` SIMD lanes.
TileSize choose_lane_tile(const Strategy& strategy, const Lengths& lengths,
                          const PairLengths& longest, std::int64_t lanes);

}  // namespace softsw::detail
