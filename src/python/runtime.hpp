#pragma once

// Kokkos inside a Python process. Any thread may call these, and they take turns.

#include "app/call/caller.hpp"

#include <functional>
#include <string>

namespace softsw::python {

/// Only then may arrays be on a GPU.
bool has_cuda();

/// Calls `use` on Kokkos's thread, with a Caller that has room for the call's shape. `gpu` has the
/// call's arrays, ready in that stream, or is -1 for the CPU.
void with_caller(const jobs::Call& call, int gpu, std::uintptr_t stream,
                 const std::function<void(jobs::Caller&)>& use);

/// Calls `use` on Kokkos's thread, with the back end that serves for the one that was asked for.
/// An empty name and 0 threads are the defaults. Only a process's first call can size its pool.
void with_backend(std::string backend, int threads,
                  const std::function<void(const std::string&)>& use);

/// Ends Kokkos. Later calls are refused.
void shut_down();

}  // namespace softsw::python
