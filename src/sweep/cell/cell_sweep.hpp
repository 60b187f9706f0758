#pragma once

#include "sweep/cell/recording.hpp"
#include "sweep/kernel.hpp"

#include <optional>

namespace softsw::detail {

/// Runs the plain wavefront, launch by launch or from a recording.
template <class ExecutionSpace>
class CellSweep {
 public:
  /// The kernels read their data from `block`, in the workspace.
  CellSweep(const ExecutionSpace& instance, BackwardData* block)
      : instance_(instance), block_(block) {}

  /// From now on it replays these launches, which serve any call of at most these pairs and nodes.
  void record(std::int64_t pairs, const Tiling& nodes, bool goes_backward);

  template <class Data>
  void run(const Data& data, const TileCounts& counts) const;

 private:
  ExecutionSpace instance_;
  BackwardData* block_;
  /// For each pass.
  std::optional<Recording<ExecutionSpace>> recordings_[2];
};

}  // namespace softsw::detail
