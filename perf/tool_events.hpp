#pragma once

#include <cstdint>
#include <functional>

namespace softsw::profiling {

/// What Kokkos Tools reports of some work.
struct ToolEvents {
  std::int64_t launches = 0;  // Tools does not see the launches inside a graph.
  std::int64_t graph_replays = 0;
  std::int64_t allocations = 0;
  std::int64_t allocated_bytes = 0;
};

/// Runs `work` under Kokkos Tools callbacks, which then go back to any tool that was loaded.
ToolEvents count_events(const std::function<void()>& work);

}  // namespace softsw::profiling
