#pragma once

// The plain wavefront: a tile is one cell, and the batch axis is innermost.

#include "passes/batch.hpp"
#include "wavefront/recording.hpp"

#include <cstdint>
#include <memory>

namespace softsw::detail {

/// Its kernels read the batch from `block`, since a recorded graph freezes their arguments.
template <class ExecutionSpace>
class CellSweep {
 public:
  CellSweep(const ExecutionSpace& instance, Batch* block) : instance_(instance), block_(block) {}

  /// Records the launches that serve any pass over at most this many pairs and tiles.
  [[nodiscard]] std::unique_ptr<Recording<ExecutionSpace>> record(std::int64_t pairs,
                                                                  const Tiling& tiling) const;

  /// Launches the batch's pass, or replays a recording if there is one.
  void run(const Batch& batch, const Recording<ExecutionSpace>* recording) const;

 private:
  ExecutionSpace instance_;
  Batch* block_;
};

}  // namespace softsw::detail
