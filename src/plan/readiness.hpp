#pragma once

// What must hold before an Engine is made.

#include "base/backends.hpp"
#include "base/text.hpp"
#include "plan/checks.hpp"

namespace softsw::detail {

template <class ExecutionSpace>
void check_kokkos() {
  if (!Kokkos::is_initialized()) refuse("Kokkos is not initialised: call Kokkos::initialize first");
  if (!is_usable_on_this_thread<ExecutionSpace>()) {
    refuse(
        "this Kokkos runs OpenMP only on the thread that initialised it: "
        "on other threads, use Kokkos::Serial");
  }
}

template <class ExecutionSpace>
Strategy checked_strategy(const Capacity& capacity, const Options& options) {
  check_kokkos<ExecutionSpace>();
  const auto strategy =
      choose_strategy(options, runs_on_host<ExecutionSpace>, ExecutionSpace().concurrency());
  check_model(options.model);
  check_capacity(capacity, strategy);
  return strategy;
}

}  // namespace softsw::detail
