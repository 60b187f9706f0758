#pragma once

#include "base/launch.hpp"
#include "sweep/strip/bundles.hpp"
#include "sweep/strip/groups.hpp"

namespace softsw::detail {

/// For a back end on the host.
template <class ExecutionSpace>
void sweep_groups(const ExecutionSpace& instance, const StripData& data, Groups& groups,
                  const ExecutorScratch& scratch) {
  if (!data.is_in_range()) return;
  launch_threads(instance, "softsw::strips", groups.count(scratch.executors),
                 [&](std::int64_t thread) { groups.score(data, scratch.of(thread)); });
}

/// For a GPU, which has the list and the links. It is one launch.
template <class ExecutionSpace>
void sweep_bundles(const ExecutionSpace& instance, const StripData& data, const Bundles& bundles,
                   const Span* list, StoredLink* links);

/// It comes before either.
struct ClearScores {
  float* scores;
  std::int64_t count;

  [[nodiscard]] std::int64_t items() const { return count; }
  KOKKOS_FUNCTION void operator()(std::int64_t nth) const { scores[nth] = Format<float>::nan; }
};

}  // namespace softsw::detail
