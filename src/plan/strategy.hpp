#pragma once

// From the schedule that a user names, and the memory there is, to a sweep, a tile and a piece.

#include "plan/workspace.hpp"

#include <softsw/options.hpp>

#include <cstddef>
#include <cstdint>

namespace softsw::detail {

/// The GPU's sweep with four threads a team, so that tests can run it on OpenMP.
inline constexpr auto small_teams_schedule = Schedule(-4);

/// For when memory is short.
inline constexpr int smallest_possible_side = 16;

struct Strategy {
  Method method;
  /// Whether each call gets the tiles that suit its pairs.
  bool fits_tiles;
  int team_threads;
  /// The threads that the back end runs at once.
  std::int64_t threads;
};

Strategy choose_strategy(Schedule schedule, bool on_host, std::int64_t threads);

/// The best cut for a task on these pairs, or on pairs that fill the task's shape if no lengths are
/// given. It exceeds `bytes` only if every cut does, and is then the smallest.
Cut choose_cut(const Strategy& strategy, const Task& task, const Lengths& lengths,
               std::size_t bytes);

struct PlanSize {
  std::size_t bytes;
  /// The pairs that any operation can do at once.
  std::int64_t pairs;
};

/// Enough for any call within the capacity. Refuses a limit that not even one pair fits.
PlanSize size_plan(const Strategy& strategy, const Capacity& capacity, const Options& options,
                   Operations operations, bool is_double);

}  // namespace softsw::detail
