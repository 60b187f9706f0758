#pragma once

// The GPU's sweep: a team takes a tile, each thread a row, one column behind the thread before it.

#include "base/scratch.hpp"
#include "tile/data.hpp"

namespace softsw::detail {

/// The threads of a team that keeps its tile in shared memory, as for a score.
inline constexpr int large_team = 128;
/// The threads of one that keeps strips of its tile in the workspace.
inline constexpr int small_team = 32;

/// Launches the data's pass. With no executors in `scratch`, each tile gets a team and shared
/// memory.
template <class ExecutionSpace, class Data>
void sweep_with_teams(const ExecutionSpace& instance, const Data& data,
                      const ExecutorScratch& scratch, int max_threads);

}  // namespace softsw::detail
