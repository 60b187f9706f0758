#include "tool_events.hpp"

#include <Kokkos_Core.hpp>

#include <string_view>

namespace softsw::profiling {

ToolEvents count_events(const std::function<void()>& work) {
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
    events.graph_replays += std::string_view(label) == "softsw::graph" ? 1 : 0;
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
