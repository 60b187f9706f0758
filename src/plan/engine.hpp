#pragma once

#include "plan/strategy.hpp"
#include "plan/workspace.hpp"

#include <softsw/plan.hpp>

#include <Kokkos_Core.hpp>

#include <cstddef>
#include <memory>
#include <vector>

namespace softsw::detail {

template <class ExecutionSpace>
class Recording;

/// Owns a workspace, and runs calls that have been checked with the sweep that its strategy names.
template <class Real, class ExecutionSpace>
class Engine {
 public:
  using MemorySpace = typename ExecutionSpace::memory_space;

  Engine(const ExecutionSpace& instance, const Shape& capacity, const Strategy& strategy);
  Engine(const Engine&) = delete;
  Engine& operator=(const Engine&) = delete;
  ~Engine();

  void run(const Matrices<Real, MemorySpace>& matrices,
           const Parameters<Real, MemorySpace>& parameters,
           const Outputs<Real, MemorySpace>& outputs);

 private:
  /// Copies the lengths to the workspace, and returns the greatest along each axis.
  PairLengths store_lengths(const Lengths& lengths, const Shape& shape);

  ExecutionSpace instance_;
  Strategy strategy_;
  Kokkos::View<std::byte*, MemorySpace> memory_;
  Workspace<Real> workspace_;
  /// On a device, what the workspace's lengths hold, so that they are sent only when they change.
  std::vector<PairLengths> sent_lengths_;
  std::unique_ptr<Recording<ExecutionSpace>> recording_;
};

}  // namespace softsw::detail
