#pragma once

// One-call functions. Each takes any source, and allocates, runs and waits.
// In a loop, use a Plan.

#include <softsw/hits.hpp>
#include <softsw/matches.hpp>
#include <softsw/plan.hpp>

#include <cstdint>
#include <string>
#include <type_traits>
#include <vector>

namespace softsw {
namespace detail {

template <class ExecutionSpace, class Source>
using PlanFor = Plan<typename Source::real_type, ExecutionSpace>;

template <class ExecutionSpace, class View>
using MatricesFor =
    Matrices<typename View::non_const_value_type, typename ExecutionSpace::memory_space>;

/// Those, with room for any transitions.
template <class Parameters>
Operations operations_for(const Parameters& parameters, Operations operations) {
  const auto& [mm, mi, md, im, ii, id, dm, di, dd, start, end] = parameters.transitions;
  const bool has_any = mm || mi || md || im || ii || id || dm || di || dd || start || end;
  return has_any ? operations | Operations::transitions : operations;
}

template <class Data, class ExecutionSpace, class... Extents>
auto new_result(const char* label, Extents... extents) {
  return Kokkos::View<Data, Kokkos::LayoutRight, typename ExecutionSpace::memory_space>(
      Kokkos::view_alloc(Kokkos::WithoutInitializing, std::string(label)), extents...);
}

/// The View itself if it is there already. Kokkos would wait for the GPU even then.
template <class MemorySpace, class View>
auto copied_to(const View& view) {
  if constexpr (std::is_same_v<typename View::memory_space, MemorySpace>) {
    return view;
  } else {
    return Kokkos::create_mirror_view_and_copy(MemorySpace(), view);
  }
}

template <class Real, class ExecutionSpace>
std::vector<Hit> find_hits(const ExecutionSpace& instance,
                           const typename Plan<Real, ExecutionSpace>::Source& source,
                           const typename Plan<Real, ExecutionSpace>::Parameters& parameters,
                           const Options& options, const HitLimits& limits);

template <class Real, class ExecutionSpace>
std::vector<Match> find_matches(const ExecutionSpace& instance,
                                const typename Plan<Real, ExecutionSpace>::Source& source,
                                const typename Plan<Real, ExecutionSpace>::Parameters& parameters,
                                const Options& options, double least);

}  // namespace detail

/// The smooth alignment score of each pair.
template <class ExecutionSpace, class Source, class Plan = detail::PlanFor<ExecutionSpace, Source>>
auto score(const ExecutionSpace& instance, const Source& source,
           const typename Plan::Parameters& parameters = {}, const Options& options = {}) {
  const Capacity shape = source.capacity();
  Plan plan(instance, shape, options, detail::operations_for(parameters, Operations::score));
  auto result =
      detail::new_result<typename Source::real_type*, ExecutionSpace>("softsw::score", shape.pairs);
  plan.run(source, parameters, {result});
  return result;
}

/// The probability of each match, as pairs x rows x columns.
template <class ExecutionSpace, class Source, class Plan = detail::PlanFor<ExecutionSpace, Source>>
auto posterior(const ExecutionSpace& instance, const Source& source,
               const typename Plan::Parameters& parameters = {}, const Options& options = {}) {
  const Capacity shape = source.capacity();
  Plan plan(instance, shape, options, detail::operations_for(parameters, Operations::gradients));
  auto result = detail::new_result<typename Source::real_type***, ExecutionSpace>(
      "softsw::posterior", shape.pairs, shape.rows, shape.columns);
  plan.run(source, parameters, {{}, result});
  return result;
}

/// Copies what a plan has decoded into two LayoutRight Views to the host. Fence the plan first.
template <class PathView, class StepView>
std::vector<Alignment> to_alignments(const PathView& paths, const StepView& steps) {
  static_assert(std::is_same_v<typename PathView::array_layout, Kokkos::LayoutRight> &&
                std::is_same_v<typename StepView::array_layout, Kokkos::LayoutRight>);
  const auto host_paths = detail::copied_to<Kokkos::HostSpace>(paths);
  const auto host_steps = detail::copied_to<Kokkos::HostSpace>(steps);
  std::vector<Alignment> alignments;
  alignments.reserve(paths.size());
  for (std::size_t nth = 0; nth < paths.size(); ++nth) {
    const Path& path = host_paths.data()[nth];
    const char* first = host_steps.data() + nth * steps.extent(2);
    alignments.push_back({path, to_cigar({first, steps.size() > 0 ? std::size_t(path.steps) : 0})});
  }
  return alignments;
}

/// `samples` alignments of each pair, on the host, with those of the first pair first.
template <class ExecutionSpace, class Source, class Plan = detail::PlanFor<ExecutionSpace, Source>>
std::vector<Alignment> decode(const ExecutionSpace& instance, const Source& source,
                              const typename Plan::Parameters& parameters = {},
                              const Options& options = {}, const Decoding& decoding = {},
                              std::int64_t samples = 1) {
  if (samples < 0) throw Error("the number of samples is negative");
  const Capacity shape = source.capacity();
  const std::int64_t room = shape.rows + shape.columns;
  const Operations operations =
      decoding.decoder == Decoder::accurate ? Operations::accurate_paths : Operations::paths;
  Plan plan(instance, shape, options, detail::operations_for(parameters, operations));
  const auto paths =
      detail::new_result<Path**, ExecutionSpace>("softsw::paths", shape.pairs, samples);
  const auto steps =
      detail::new_result<char***, ExecutionSpace>("softsw::steps", shape.pairs, samples, room);
  plan.decode(source, parameters, decoding, {paths, steps});
  instance.fence();
  return to_alignments(paths, steps);
}

/// Each pair's hits, best first, with those of the first pair first.
template <class ExecutionSpace, class Source, class Plan = detail::PlanFor<ExecutionSpace, Source>>
std::vector<Hit> hits(const ExecutionSpace& instance, const Source& source,
                      const typename Plan::Parameters& parameters = {}, const Options& options = {},
                      const HitLimits& limits = {}) {
  return detail::find_hits<typename Source::real_type>(instance, source, parameters, options,
                                                       limits);
}

/// The cells whose posterior is at least `least`, on the host, by pair, row and column.
template <class ExecutionSpace, class Source, class Plan = detail::PlanFor<ExecutionSpace, Source>>
std::vector<Match> matches(const ExecutionSpace& instance, const Source& source,
                           const typename Plan::Parameters& parameters = {},
                           const Options& options = {}, double least = usual_least_probability) {
  return detail::find_matches<typename Source::real_type>(instance, source, parameters, options,
                                                          least);
}

// The same for a View of pairs x rows x columns, and its lengths.

template <class ExecutionSpace, class View,
          class Source = detail::MatricesFor<ExecutionSpace, View>>
auto score(const ExecutionSpace& instance, const View& scores, const Lengths& lengths = {},
           const typename detail::PlanFor<ExecutionSpace, Source>::Parameters& parameters = {},
           const Options& options = {}) {
  return score(instance, Source{scores, lengths}, parameters, options);
}

template <class ExecutionSpace, class View,
          class Source = detail::MatricesFor<ExecutionSpace, View>>
auto posterior(const ExecutionSpace& instance, const View& scores, const Lengths& lengths = {},
               const typename detail::PlanFor<ExecutionSpace, Source>::Parameters& parameters = {},
               const Options& options = {}) {
  return posterior(instance, Source{scores, lengths}, parameters, options);
}

template <class ExecutionSpace, class View,
          class Source = detail::MatricesFor<ExecutionSpace, View>>
auto decode(const ExecutionSpace& instance, const View& scores, const Lengths& lengths = {},
            const typename detail::PlanFor<ExecutionSpace, Source>::Parameters& parameters = {},
            const Options& options = {}, const Decoding& decoding = {}, std::int64_t samples = 1) {
  return decode(instance, Source{scores, lengths}, parameters, options, decoding, samples);
}

template <class ExecutionSpace, class View,
          class Source = detail::MatricesFor<ExecutionSpace, View>>
auto hits(const ExecutionSpace& instance, const View& scores, const Lengths& lengths = {},
          const typename detail::PlanFor<ExecutionSpace, Source>::Parameters& parameters = {},
          const Options& options = {}, const HitLimits& limits = {}) {
  return hits(instance, Source{scores, lengths}, parameters, options, limits);
}

}  // namespace softsw
