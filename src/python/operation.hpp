#pragma once

// The one operation behind NumPy, PyTorch and JAX. softsw/_operation.py describes its arrays.

#include "app/call/caller.hpp"

#include <string_view>
#include <vector>

namespace softsw::python {

/// A Call that may have a temperature or a table for each pair, and sequences that are padded.
struct Operation {
  jobs::Call call;
  /// -1 for the CPU.
  int gpu = -1;
  std::uintptr_t stream = 0;
  bool lengths_are_on_gpu = false;

  /// By one of the Call's names. The lengths are dense, and so are `query_codes`, which hold both
  /// sides.
  void set(std::string_view name, const jobs::Array& array);
};

/// A GPU only queues the work, unless it must read temperatures by pair or sequences' lengths.
void evaluate(const Operation& operation);

std::vector<Alignment> decode(const Operation& operation, std::int64_t paths_per_pair);

std::vector<Hit> find_hits(const Operation& operation, const HitLimits& limits);

}  // namespace softsw::python
