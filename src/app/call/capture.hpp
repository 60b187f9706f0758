#pragma once

// Calls on a stream that someone else is capturing into a CUDA graph, for callers that keep no
// plan.

#include "plan/call.hpp"

#include <cstdint>
#include <memory>

namespace softsw::jobs {

/// Kokkos cannot adopt a stream during a capture. So this has one of its own, which joins the
/// capture for each call. A graph has its workspace until CUDA says that it is destroyed.
class Captures {
 public:
  /// After the GPU has started, and outside any capture. Null without CUDA 11.3 or later.
  static std::unique_ptr<Captures> make();
  virtual ~Captures() = default;

  /// For a call whose arrays are on the GPU, and whose shape is set.
  virtual void run(detail::Call call, std::uintptr_t stream) = 0;
  /// Frees the workspaces of destroyed graphs. If there are any, it waits for the GPU.
  virtual void tidy() = 0;
};

}  // namespace softsw::jobs
