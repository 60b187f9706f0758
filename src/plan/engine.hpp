#pragma once

#include "plan/strategy.hpp"

#include <Kokkos_Core.hpp>

#include <cstddef>
#include <memory>
#include <vector>

namespace softsw::detail {

template <class ExecutionSpace>
class Recording;

/// A call that has been checked.
struct Request {
  /// The caller's arrays, for all pairs.
  Batch batch;
  Lengths lengths;
  std::int64_t paths_per_pair = 1;
};

/// Owns a workspace, and turns a call into launches, piece by piece.
template <class ExecutionSpace>
class Engine {
 public:
  Engine(const ExecutionSpace& instance, const Shape& capacity, const Model& model,
         const Strategy& strategy, const PlanSize& size);
  Engine(const Engine&) = delete;
  Engine& operator=(const Engine&) = delete;
  ~Engine();

  void run(const Request& request);

 private:
  using MemorySpace = typename ExecutionSpace::memory_space;

  /// Puts each pair's nodes in the workspace, and returns the greatest along each axis.
  PairLengths store_nodes(const Request& request);
  [[nodiscard]] PairLengths* nodes_on_host();
  [[nodiscard]] Task task_of(const Request& request, const PairLengths& longest) const;

  void differentiate(const Batch& batch, const Workspace& workspace) const;
  void decode(Batch batch, const Workspace& workspace, std::int64_t paths) const;
  void sweep(Batch batch, Pass pass, const Workspace& workspace) const;

  template <class Kernel>
  void launch(const char* name, const Kernel& kernel) const;

  ExecutionSpace instance_;
  std::int64_t capacity_;
  Strategy strategy_;
  PlanSize size_;
  Kokkos::View<std::byte*, MemorySpace> memory_;
  /// Only the arrays that come first.
  Workspace fixed_;
  /// On a device, what the workspace's nodes hold, so that they are sent only when they change.
  std::vector<PairLengths> sent_nodes_;
  std::unique_ptr<Recording<ExecutionSpace>> recording_;
};

}  // namespace softsw::detail
