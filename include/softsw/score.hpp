#pragma once

#include <softsw/plan.hpp>

#include <string>

namespace softsw {

/// The smooth alignment score of each matrix in `scores`, a View of pairs x rows x columns.
/// It allocates, runs and waits. In a loop, use a Plan.
template <class ExecutionSpace, class Data, class... Properties>
auto score(const ExecutionSpace& instance, const Kokkos::View<Data, Properties...>& scores,
           const Lengths& lengths = {},
           const Parameters<typename Kokkos::View<Data, Properties...>::non_const_value_type,
                            typename ExecutionSpace::memory_space>& parameters = {},
           const Options& options = {}) {
  using Real = typename Kokkos::View<Data, Properties...>::non_const_value_type;
  Plan<Real, ExecutionSpace> plan(instance, shape_of(scores), options);
  Kokkos::View<Real*, typename ExecutionSpace::memory_space> result(
      Kokkos::view_alloc(Kokkos::WithoutInitializing, std::string("softsw::score")),
      scores.extent(0));
  plan.run({scores, lengths}, parameters, {result});
  return result;
}

}  // namespace softsw
