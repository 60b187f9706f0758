// The typed front end: from Views to a Call.

#include <softsw/calls.hpp>
#include <softsw/version.hpp>

#include "plan/engine.hpp"

#include <string>

namespace softsw {
namespace detail {
namespace {

template <class Value, class MemorySpace>
Array array_of(const Broadcast<Value, MemorySpace>& view) {
  return view.given() ? Array::strided(view.data(), view.extents(), view.strides()) : Array();
}

template <class Data, class... Properties>
Array array_of(const Kokkos::View<Data, Properties...>& view) {
  using View = Kokkos::View<Data, Properties...>;
  return array_of(Broadcast<typename View::value_type, typename View::memory_space>(view));
}

template <class Real, class MemorySpace>
Array array_of(const Parameter<Real, MemorySpace>& parameter) {
  return parameter.view().given() ? array_of(parameter.view())
                                  : Array::of_number(parameter.value());
}

template <class MemorySpace>
Array array_of(const LengthsView<MemorySpace>& view) {
  if (!view.given()) return {};
  const Shape extents = view.extents();
  const Shape strides = view.strides();
  return {view.has_64_bits() ? Element::int64 : Element::int32,
          const_cast<void*>(view.data()),
          {extents.rows, extents.pairs, extents.columns},
          {strides.rows, strides.pairs, strides.columns}};
}

template <class Real, class MemorySpace>
void add(Call& call, const Matrices<Real, MemorySpace>& matrices) {
  call.inputs.scores = array_of(matrices.scores);
  call.lengths = matrices.lengths;
  call.stored_lengths = array_of(matrices.lengths_view);
}

template <class Real, class MemorySpace>
void add(Call& call, const Sequences<Real, MemorySpace>& sequences) {
  call.inputs.table = array_of(sequences.table);
  call.query_codes = array_of(sequences.queries.codes);
  call.target_codes = array_of(sequences.targets.codes);
  call.pairing = {sequences.queries.offsets, sequences.targets.offsets, sequences.pairs};
}

template <class Real, class MemorySpace>
void add(Call& call, const Embeddings<Real, MemorySpace>& embeddings) {
  call.inputs.queries = array_of(embeddings.queries);
  call.inputs.targets = array_of(embeddings.targets);
  call.lengths = embeddings.lengths;
  call.stored_lengths = array_of(embeddings.lengths_view);
}

template <class Real, class MemorySpace>
void add(Call& call, const Profiles<Real, MemorySpace>& profiles) {
  call.inputs.profile = array_of(profiles.table);
  call.target_codes = array_of(profiles.targets.codes);
  call.pairing = {{}, profiles.targets.offsets, {}, profiles.table.extents()};
  call.lengths = profiles.lengths;
}

template <class Value>
Array array_of(const std::optional<Value>& value) {
  return value ? array_of(*value) : Array();
}

template <class Given>
void add_transitions(Variables& variables, const ByTransition<Given>& given) {
  int which = 0;
  for (const Given* each : {&given.mm, &given.im, &given.dm, &given.mi, &given.ii, &given.di,
                            &given.md, &given.id, &given.dd, &given.start, &given.end})
    variables.transition(which++) = array_of(*each);
}

/// For Parameters, or a Direction.
template <class Given>
void add(Variables& variables, const Given& given) {
  variables.gap_open = array_of(given.gap.open());
  if (given.gap.is_affine()) variables.gap_extend = array_of(given.gap.extend());
  variables.temperature = array_of(given.temperature);
  add_transitions(variables, given.transitions);
}

template <class Real, class MemorySpace>
void add(Call& call, const Outputs<Real, MemorySpace>& outputs) {
  call.score = array_of(per_pair(outputs.score));
  call.weights = array_of(per_pair(outputs.weights));
  call.gradients = {array_of(outputs.posterior),
                    array_of(outputs.d_table),
                    array_of(outputs.d_queries),
                    array_of(outputs.d_targets),
                    array_of(outputs.d_gap.open),
                    array_of(outputs.d_gap.extend),
                    array_of(per_pair(outputs.d_temperature)),
                    array_of(outputs.d_profile)};
  add_transitions(call.gradients, outputs.d_transitions);
  call.probed_columns = array_of(per_row(outputs.probes.columns));
  call.probed = array_of(per_row(outputs.probes.posterior));
  call.match_counts = array_of(per_row(outputs.sparse.counts));
  call.match_columns = array_of(outputs.sparse.columns);
  call.match_probabilities = array_of(outputs.sparse.probabilities);
  call.least_probability = outputs.sparse.least;
}

template <class MemorySpace>
void add(Call& call, const KnownPaths<MemorySpace>& known) {
  call.is_log_prob = true;
  if (known.columns.extent(0) > 0) call.given_columns = array_of(per_row(known.columns));
  if (known.paths.extent(0) == 0) return;
  call.given_extents = extents_of_paths(array_of(per_pair(known.paths)));
  call.given_steps = array_of(per_column(known.steps));
}

template <class Real, class MemorySpace>
Call call_of(const Options& options, const Source<Real, MemorySpace>& source,
             const Parameters<Real, MemorySpace>& parameters) {
  Call call{std::is_same_v<Real, double>, options};
  std::visit([&](const auto& kind) { add(call, kind); }, source.kind);
  add(call.inputs, parameters);
  return call;
}

}  // namespace

template <class Real, class ExecutionSpace>
std::vector<Hit> find_hits(const ExecutionSpace& instance,
                           const typename Plan<Real, ExecutionSpace>::Source& source,
                           const typename Plan<Real, ExecutionSpace>::Parameters& parameters,
                           const Options& options, const HitLimits& limits) {
  return hits_of(instance, call_of(options, source, parameters), limits);
}

template <class Real, class ExecutionSpace>
std::vector<Match> find_matches(const ExecutionSpace& instance,
                                const typename Plan<Real, ExecutionSpace>::Source& source,
                                const typename Plan<Real, ExecutionSpace>::Parameters& parameters,
                                const Options& options, double least) {
  return matches_of(instance, call_of(options, source, parameters), least);
}

}  // namespace detail

std::string version() { return SOFTSW_VERSION; }

template <class Real, class ExecutionSpace>
struct Plan<Real, ExecutionSpace>::State : detail::Engine<ExecutionSpace> {
  using detail::Engine<ExecutionSpace>::Engine;

  static detail::Call begin(const State* state, const Source& source,
                            const Parameters& parameters) {
    if (state == nullptr) refuse("this plan has been moved from");
    return detail::call_of(state->settings().options, source, parameters);
  }
};

template <class Real, class ExecutionSpace>
Plan<Real, ExecutionSpace>::Plan(const ExecutionSpace& instance, const Capacity& capacity,
                                 const Options& options, Operations operations)
    : state_(new State(instance, {capacity, options, operations, std::is_same_v<Real, double>})) {}

template <class Real, class ExecutionSpace>
Plan<Real, ExecutionSpace>::Plan(Plan&& other) noexcept = default;

template <class Real, class ExecutionSpace>
Plan<Real, ExecutionSpace>& Plan<Real, ExecutionSpace>::operator=(Plan&& other) noexcept = default;

template <class Real, class ExecutionSpace>
Plan<Real, ExecutionSpace>::~Plan() = default;

template <class Real, class ExecutionSpace>
std::size_t Plan<Real, ExecutionSpace>::workspace_bytes(const Capacity& capacity,
                                                        const Options& options,
                                                        Operations operations) {
  return State::workspace_bytes({capacity, options, operations, std::is_same_v<Real, double>});
}

template <class Real, class ExecutionSpace>
void Plan<Real, ExecutionSpace>::run(const Source& source, const Parameters& parameters,
                                     const Outputs& outputs) {
  detail::Call call = State::begin(state_.get(), source, parameters);
  detail::add(call, outputs);
  state_->run(call);
}

template <class Real, class ExecutionSpace>
void Plan<Real, ExecutionSpace>::log_prob(const Source& source, const Parameters& parameters,
                                          const KnownPaths& known, const Outputs& outputs) {
  detail::Call call = State::begin(state_.get(), source, parameters);
  detail::add(call, outputs);
  detail::add(call, known);
  state_->run(call);
}

template <class Real, class ExecutionSpace>
void Plan<Real, ExecutionSpace>::hessian_product(const Source& source, const Parameters& parameters,
                                                 const Direction& direction,
                                                 const Outputs& outputs) {
  detail::Call call = State::begin(state_.get(), source, parameters);
  detail::add(call, outputs);
  detail::add(call.direction, direction);
  call.direction.scores = detail::array_of(direction.scores);
  state_->run(call);
}

template <class Real, class ExecutionSpace>
void Plan<Real, ExecutionSpace>::decode(const Source& source, const Parameters& parameters,
                                        const Decoding& decoding, const Paths& paths) {
  decode(source, parameters, decoding, paths, {});
}

template <class Real, class ExecutionSpace>
void Plan<Real, ExecutionSpace>::decode(const Source& source, const Parameters& parameters,
                                        const Decoding& decoding, const Paths& paths,
                                        const Confidence& confidence) {
  using detail::array_of;
  detail::Call call = State::begin(state_.get(), source, parameters);
  call.decoding = decoding;
  call.paths = array_of(per_row(paths.paths));
  call.steps = array_of(paths.steps);
  call.probed_columns = array_of(per_row(paths.columns));
  call.probed = array_of(per_row(confidence.matches));
  call.gradients.scores = array_of(confidence.posterior);
  state_->run(call);
}

#define SOFTSW_INSTANTIATE_FOR(Real, Space)                                                 \
  template class Plan<Real, Space>;                                                         \
  template std::vector<Hit> detail::find_hits<Real>(                                        \
      const Space&, const Plan<Real, Space>::Source&, const Plan<Real, Space>::Parameters&, \
      const Options&, const HitLimits&);                                                    \
  template std::vector<Match> detail::find_matches<Real>(                                   \
      const Space&, const Plan<Real, Space>::Source&, const Plan<Real, Space>::Parameters&, \
      const Options&, double);
#define SOFTSW_INSTANTIATE(Space, name) \
  SOFTSW_INSTANTIATE_FOR(float, Space)  \
  SOFTSW_INSTANTIATE_FOR(double, Space)
SOFTSW_FOR_EACH_BACKEND(SOFTSW_INSTANTIATE)
#undef SOFTSW_INSTANTIATE

}  // namespace softsw
