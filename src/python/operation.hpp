#pragma once

// The one operation behind NumPy, PyTorch and JAX. softsw/_operation.py describes its arrays.

#include "app/call/runtime.hpp"

#include <string_view>
#include <vector>

namespace softsw::python {

using jobs::Place;

/// A Call that may have a table for each pair, and sequences that are padded.
struct Operation {
  jobs::Call call;
  Place place;
  bool lengths_are_on_gpu = false;

  /// By one of the Call's names. The lengths are dense, and so are `query_codes`, which hold both
  /// sides, and a profile's `target_codes`. `given_steps` begin with their extents.
  void set(std::string_view name, const jobs::Array& array);
};

/// A GPU only queues the work.
void evaluate(const Operation& operation);

std::vector<Alignment> decode(const Operation& operation, std::int64_t paths_per_pair);

std::vector<Hit> find_hits(const Operation& operation, const HitLimits& limits);

std::vector<Match> find_matches(const Operation& operation, double least);

}  // namespace softsw::python
