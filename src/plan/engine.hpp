#pragma once

#include "plan/mirrored_list.hpp"
#include "plan/pairing.hpp"
#include "plan/strategy.hpp"

#include <Kokkos_Core.hpp>

#include <cstddef>
#include <memory>

namespace softsw::detail {

template <class ExecutionSpace>
class Recording;

/// Embeddings, and where their gradients go.
struct Factors {
  /// 0 if the call has none.
  std::int64_t features = 0;
  Reals queries;
  Reals targets;
  Reals query_gradient;
  Reals target_gradient;

  [[nodiscard]] bool has_gradients() const {
    return query_gradient.has_data() || target_gradient.has_data();
  }
};

/// A call that has been checked.
struct Request {
  /// The caller's arrays, for all pairs.
  Batch batch;
  Lengths lengths;
  /// For sequences, in place of the lengths.
  Pairing pairing;
  Factors factors;
  std::int64_t paths_per_pair = 1;

  [[nodiscard]] PairLengths lengths_of(std::int64_t pair) const {
    if (batch.letters.given()) return pairing.lengths(pair);
    return lengths.given() ? lengths[pair] : PairLengths{batch.shape.rows, batch.shape.columns};
  }
};

/// Owns a workspace, and turns a call into launches, piece by piece.
template <class ExecutionSpace>
class Engine {
 public:
  Engine(const ExecutionSpace& instance, const Capacity& capacity, const Model& model,
         const Strategy& strategy, const PlanSize& size);
  Engine(const Engine&) = delete;
  Engine& operator=(const Engine&) = delete;
  ~Engine();

  [[nodiscard]] const ExecutionSpace& instance() const { return instance_; }

  void run(const Request& request);

 private:
  using MemorySpace = typename ExecutionSpace::memory_space;

  /// Puts each pair's nodes and starts in the workspace, and returns the most nodes along each
  /// axis.
  PairLengths store_pairs(const Request& request);
  [[nodiscard]] Task task_of(const Request& request, const PairLengths& longest) const;

  void clear_sums(const Request& request) const;
  void run_piece(const Request& request, const Batch& piece, std::int64_t first,
                 const Workspace& workspace) const;
  void differentiate(const Batch& batch, const Workspace& workspace) const;
  void decode(Batch batch, const Workspace& workspace, std::int64_t paths) const;
  void sweep(Batch batch, Pass pass, const Workspace& workspace) const;

  template <class Kernel>
  void launch(const char* name, const Kernel& kernel) const;

  ExecutionSpace instance_;
  Capacity capacity_;
  Strategy strategy_;
  PlanSize size_;
  Kokkos::View<std::byte*, MemorySpace> memory_;
  /// Only the arrays that come first.
  Workspace fixed_;
  MirroredList<PairLengths, ExecutionSpace> nodes_;
  MirroredList<PairIndex, ExecutionSpace> starts_;
  std::unique_ptr<Recording<ExecutionSpace>> recording_;
};

}  // namespace softsw::detail
