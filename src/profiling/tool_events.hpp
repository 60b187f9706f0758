#pragma once

#include <Kokkos_Core.hpp>

#include <cstdint>
#include <string_view>

namespace softsw::profiling {

/// What Kokkos Tools reports of some work.
struct ToolEvents {
  std::int64_t launches = 0;  // Tools does not see the launches inside a graph.
  std::int64_t graph_replays = 0;
  std::int64_t allocations = 0;
  std::int64_t allocated_bytes = 0;
};

/// Runs `work` under Kokkos Tools callbacks, which then go back to any tool that was loaded.
template <class Work>
ToolEvents count_events(Work work) {
  namespace tools = Kokkos::Tools::Experimental;
  static ToolEvents events;  // The callbacks take no context.
  events = {};

  struct Restore {
    tools::EventSet callbacks = tools::get_callbacks();
    ~Restore() { tools::set_callbacks(callbacks); }
  } restore;
  tools::set_callbacks({});

  const auto on_launch = [](const char*, std::uint32_t, std::uint64_t*) { ++events.launches; };
  tools::set_begin_parallel_for_callback(on_launch);
  tools::set_begin_parallel_reduce_callback(on_launch);
  tools::set_begin_parallel_scan_callback(on_launch);
  tools::set_push_region_callback([](const char* label) {
    events.graph_replays += std::string_view(label) == "softsw::forward::graph" ? 1 : 0;
  });
  tools::set_allocate_data_callback(
      [](Kokkos_Profiling_SpaceHandle, const char*, const void*, std::uint64_t bytes) {
        ++events.allocations;
        events.allocated_bytes += std::int64_t(bytes);
      });
  work();
  return events;
}

}  // namespace softsw::profiling
