#pragma once

#include "plan/choice.hpp"

namespace softsw::detail {

struct PlanSize {
  /// For the Workspace of any call.
  std::size_t tile_bytes;
  /// The pairs that any operation can do at once.
  std::int64_t pairs;
  /// For the StripWorkspace after it, or 0 if there is none.
  std::size_t strip_bytes = 0;

  [[nodiscard]] std::size_t bytes() const { return tile_bytes + strip_bytes; }
};

/// Refuses settings that are wrong.
void check_settings(const Backend& backend, const PlanSettings& plan);

/// Enough for any call within the capacity. It also refuses a limit that not even one pair fits.
PlanSize size_plan(const Backend& backend, const PlanSettings& plan);

/// It holds the band of any pair within the capacity.
Band band_for(const Capacity& capacity, const Rules& rules);

}  // namespace softsw::detail
