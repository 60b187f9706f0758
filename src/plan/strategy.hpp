#pragma once

// From the schedule that a user names, and the memory there is, to a sweep, a tile and a piece.

#include "plan/call.hpp"
#include "plan/workspace.hpp"

#include <softsw/options.hpp>

#include <cstddef>
#include <cstdint>

namespace softsw::detail {

/// The warp's sweep for every call, so that tests can run all of it on a CPU.
inline constexpr auto warps_schedule = Schedule(-4);

/// For when memory is short.
inline constexpr int smallest_possible_side = 16;

struct Strategy {
  Method method;
  /// Whether each call gets the tiles that suit its pairs.
  bool fits_tiles;
  /// The threads that the back end runs at once.
  std::int64_t threads;
  Precision precision;
};

/// Refuses settings that are wrong.
Strategy choose_strategy(const PlanSettings& plan, bool on_host, std::int64_t threads);

/// The best cut for a task on these pairs. It exceeds `bytes` only if every cut does. The task
/// becomes a fast one where that is allowed, fits and gains. `how` has the call's temperature.
Cut choose_cut(const Strategy& strategy, Task& task, const Computation& how, const Lengths& lengths,
               std::size_t bytes);

/// It holds the band of any pair within the capacity.
Band band_for(const Capacity& capacity, const Rules& rules);

struct PlanSize {
  std::size_t bytes;
  /// The pairs that any operation can do at once.
  std::int64_t pairs;
};

/// Enough for any call within the capacity. Refuses a limit that not even one pair fits.
PlanSize size_plan(const Strategy& strategy, const PlanSettings& plan);

}  // namespace softsw::detail
