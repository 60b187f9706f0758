#pragma once

#include "base/gpu.hpp"
#include "base/tiling.hpp"

#include <Kokkos_Core.hpp>
#include <Kokkos_Graph.hpp>

#include <cstdint>
#include <string>
#include <utility>
#include <vector>

namespace softsw::detail {

/// A wavefront's launches, recorded as Kokkos graphs (on CUDA, CUDA Graphs).
template <class ExecutionSpace>
class Recording {
 public:
  /// `run(first, end, parallel_for)` makes those launches.
  template <class Run>
  Recording(const ExecutionSpace& instance, std::int64_t diagonals, Run run) : instance_(instance) {
    for (std::int64_t first = 0; first < diagonals; first += launches_per_graph) {
      const std::int64_t end = smaller(first + launches_per_graph, diagonals);
      Node last;
      auto graph = Kokkos::Experimental::create_graph(place_of(instance), [&](const auto& root) {
        last = root;
        run(first, end, [&](const std::string& label, const auto& policy, auto kernel) {
          last = last.then_parallel_for(label, for_node(policy), std::move(kernel));
        });
      });
      chains_.push_back({std::move(last), std::move(graph)});
    }
  }

  /// Replays at least the first `diagonals` launches.
  void replay(std::int64_t diagonals) const {
    static const std::string label = "softsw::graph";
    for (std::int64_t chain = 0; chain < divide_up(diagonals, launches_per_graph); ++chain) {
      Kokkos::Profiling::pushRegion(label);
      submit(chains_[chain].graph);
      Kokkos::Profiling::popRegion();
      check_launched<ExecutionSpace>(label);
    }
  }

 private:
  // Kokkos walks a chain of nodes by recursion, so one long chain would overflow the stack.
  static constexpr std::int64_t launches_per_graph = 256;

  using Node = Kokkos::Experimental::GraphNodeRef<ExecutionSpace>;
  using Graph = Kokkos::Experimental::Graph<ExecutionSpace>;

  struct Chain {
    Node last;  // Keeps the nodes alive: a CUDA graph of Kokkos 3 does not own them.
    Graph graph;
  };

  // From 5.1, a graph and its nodes belong to a device, and no longer to an instance.
#if KOKKOS_VERSION >= 50100
  static auto place_of(const ExecutionSpace& instance) {
    return Kokkos::Experimental::get_device_handle(instance);
  }
  template <class Policy>
  static Policy for_node(const Policy& policy) {
    return Policy(policy.begin(), policy.end());
  }
#else
  static ExecutionSpace place_of(const ExecutionSpace& instance) { return instance; }
  template <class Policy>
  static Policy for_node(const Policy& policy) {
    return policy;
  }
#endif

  /// Without an instance, Kokkos 5 would use the default one.
  void submit(const Graph& graph) const {
#if KOKKOS_VERSION >= 40500
    graph.submit(instance_);
#else
    graph.submit();
#endif
  }

  ExecutionSpace instance_;
  std::vector<Chain> chains_;
};

}  // namespace softsw::detail
