#pragma once

#include "plan/mirrored_list.hpp"
#include "plan/strategy.hpp"
#include "sources/pairing.hpp"
#include "sweep/around_diagonals.hpp"
#include "sweep/cell/cell_sweep.hpp"

#include <Kokkos_Core.hpp>

#include <cstddef>
#include <functional>

namespace softsw::detail {

/// Embeddings, and where their gradients go.
struct Factors {
  /// 0 if the call has none.
  std::int64_t features = 0;
  ArrayRef queries;
  ArrayRef targets;
  ArrayRef query_gradient;
  ArrayRef target_gradient;

  [[nodiscard]] bool has_gradients() const {
    return query_gradient.has_data() || target_gradient.has_data();
  }
};

/// A call that has been checked.
struct Request {
  /// The caller's arrays, for all pairs.
  BackwardData data;
  ArrayRef temperature_gradient;
  ArrayRef table_gradient;
  Lengths lengths;
  /// For sequences, in place of the lengths.
  Pairing pairing;
  Factors factors;
  std::int64_t paths_per_pair = 1;
  bool scales_span_cost = false;
  /// Called when a piece's paths are queued. If it returns true, the piece is decoded again.
  std::function<bool(BackwardData&)> repeats;

  [[nodiscard]] PairLengths lengths_of(std::int64_t pair) const {
    if (data.inputs.matches.letters.given()) return pairing.lengths(pair);
    return lengths.given() ? lengths[pair]
                           : PairLengths{data.pairs.shape.rows, data.pairs.shape.columns};
  }

  /// The pairs [first, first + count) of it.
  [[nodiscard]] Request piece(std::int64_t first, std::int64_t count) const;
};

/// Owns a workspace, and turns a call into launches, piece by piece.
template <class ExecutionSpace>
class Engine {
 public:
  Engine(const ExecutionSpace& instance, const Capacity& capacity, const Model& model,
         const Strategy& strategy, const PlanSize& size, Operations operations);
  Engine(const Engine&) = delete;
  Engine& operator=(const Engine&) = delete;
  ~Engine();

  [[nodiscard]] const ExecutionSpace& instance() const { return instance_; }

  void run(Request request);

 private:
  using MemorySpace = typename ExecutionSpace::memory_space;

  /// Puts each pair's nodes and starts in the workspace, and their greatest extents in the task.
  void store_pairs(const Request& request, Task& task);
  [[nodiscard]] Task task_of(const Request& request) const;

  void clear_sums(const Request& request) const;
  void run_piece(const Request& piece, const PairLengths* nodes_on_host,
                 const Workspace& workspace) const;
  void differentiate(const BackwardData& data, const Workspace& workspace,
                     const AroundDiagonals& forward = {},
                     const AroundDiagonals& backward = {}) const;
  void reduce(const Request& piece, const Workspace& workspace) const;
  void decode_accurately(const Request& piece, const Workspace& workspace) const;
  void decode(const Request& piece, BackwardData data, const Workspace& workspace) const;

  template <class Data>
  void sweep(const Data& data, const Workspace& workspace,
             const AroundDiagonals& around = {}) const;

  ExecutionSpace instance_;
  Capacity capacity_;
  Strategy strategy_;
  PlanSize size_;
  Kokkos::View<std::byte*, MemorySpace> memory_;
  /// Only the arrays that come first.
  Workspace fixed_;
  MirroredList<PairLengths, ExecutionSpace> nodes_;
  MirroredList<PairIndex, ExecutionSpace> starts_;
  CellSweep<ExecutionSpace> cells_;
};

}  // namespace softsw::detail
