#pragma once

// Kokkos inside a program that knows nothing of it, in Python or C. Any thread may call these, and
// they take turns.

#include "app/call/caller.hpp"

#include <functional>
#include <string>

namespace softsw::jobs {

/// Only then may arrays be on a GPU.
bool has_cuda();

/// Where some arrays are: on a GPU and ready in a stream, or with -1 on the CPU.
struct Place {
  int gpu = -1;
  std::uintptr_t stream = 0;
};

/// Calls `work` on Kokkos's thread, with that GPU started and current. Only from within it may the
/// next two be called. Brief work on the CPU stays on the caller's thread, and has only that.
void at_place(const Place& place, bool is_brief, const std::function<void()>& work);

/// Whether one thread would be done with so many cells before it had woken another.
inline bool is_brief(double cells) { return cells <= 1 << 17; }

/// On a GPU it only queues the call, even into a capture. The call's shape must be set. Its plan is
/// kept for the owner's later calls.
void queue(const Call& call, const Place& place, const void* owner = nullptr);

/// A plan for this call alone, which may wait.
std::unique_ptr<Caller> own_caller(const Call& call, const Place& place);

/// Frees the plans that `queue` has kept for it.
void forget(const void* owner);

/// By `queue`, in this process.
std::int64_t plans_made();

/// Calls `use` on Kokkos's thread, with the back end that serves for the one that was asked for.
/// An empty name and 0 threads are the defaults. Only a process's first call can size its pool.
void with_backend(std::string backend, int threads,
                  const std::function<void(const std::string&)>& use);

/// Ends Kokkos, if it was started here. Later calls are refused.
void shut_down();

}  // namespace softsw::jobs
