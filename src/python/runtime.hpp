#pragma once

#include "python/call.hpp"

#include <any>
#include <functional>
#include <list>

namespace softsw::python {

struct Workplace {
  /// Of any type, the last used first.
  std::list<std::any> plans;
  /// One for each of a GPU's streams.
  std::list<std::any> instances;
  /// As a DataLoader's worker is. It has one thread.
  bool is_forked = false;
};

/// Runs `work` where Kokkos is running, one call at a time. The first call starts Kokkos.
void with_kokkos(const Device& device, const std::function<void(Workplace&)>& work);

}  // namespace softsw::python
