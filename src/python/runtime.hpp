#pragma once

// Kokkos inside a Python process. Any thread may call these, and they take turns.

#include "app/call/call.hpp"

#include <functional>
#include <string>

namespace softsw::python {

/// Only then may arrays be on a GPU.
bool has_cuda();

/// Calls `use` on Kokkos's thread, with a Caller that has taken the call. `gpu` has the call's
/// arrays, or is -1 for the CPU. The back end is filled in here.
void with_caller(jobs::Call call, int gpu, const std::function<void(jobs::Caller&)>& use);

/// Calls `use` on Kokkos's thread, with the back end that serves for the one that was asked for.
/// An empty name and 0 threads are the defaults. Only a process's first call can size its pool.
void with_backend(std::string backend, int threads,
                  const std::function<void(const std::string&)>& use);

/// Ends Kokkos. Later calls are refused.
void shut_down();

}  // namespace softsw::python
