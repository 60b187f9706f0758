#pragma once

// Kokkos inside a Python process. Any thread may call these, and they take turns.

#include "app/call/call.hpp"

namespace softsw::python {

using jobs::Array;
using jobs::Call;
using jobs::Quantities;

/// `gpu` has the call's arrays, or is -1 for the CPU. A GPU only queues the work, unless it
/// decodes. The back end and the capacity are filled in here.
std::vector<Alignment> run(Call call, int gpu);

std::vector<Hit> find_hits(Call call, int gpu, const HitLimits& limits);

/// Ends Kokkos. Later calls are refused.
void shut_down();

}  // namespace softsw::python
