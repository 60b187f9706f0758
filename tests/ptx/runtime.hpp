#pragma once

// What the files that stand in for libcudart share. A call that none of them defines stops the
// program with the loader's "undefined symbol".

#include "executor.hpp"
#include "streams.hpp"

#include <cuda_runtime_api.h>

#include <mutex>
#include <optional>

namespace ptx {

inline thread_local int current_device = 0;
inline thread_local cudaError_t last_error = cudaSuccess;
inline std::recursive_mutex turn;

/// Does a call that cannot fail, while no other thread does one.
template <class Work>
cudaError_t in_turn(Work work) {
  const std::lock_guard lock(turn);
  work();
  return cudaSuccess;
}

/// Stops the program at an allocation or a release that a capture forbids.
void check_may_allocate();

struct Event {
  std::optional<Stream::Mark> mark;
  /// If it was recorded in one.
  std::shared_ptr<Capture> capture;
  std::vector<const Graph::Node*> tails;
};

inline Event& event_of(cudaEvent_t handle) { return *reinterpret_cast<Event*>(handle); }

inline Stream& stream_of(cudaStream_t handle) {
  return handle == nullptr ? Stream::default_of(current_device)
                           : *reinterpret_cast<Stream*>(handle);
}

}  // namespace ptx
