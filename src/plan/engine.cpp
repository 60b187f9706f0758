#include "plan/engine.hpp"

#include "plan/checks.hpp"
#include "plan/clearing.hpp"
#include "plan/gains.hpp"
#include "plan/kernel_data.hpp"
#include "plan/multiplier.hpp"
#include "plan/reductions.hpp"
#include "plan/transposing.hpp"
#include "sweep/host_sweep.hpp"

#include <exception>
#include <string>

namespace softsw::detail {
namespace {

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
Memory<std::byte, ExecutionSpace> allocate(const ExecutionSpace& instance, std::size_t bytes) {
  const OnGpuOf<ExecutionSpace> on_gpu(instance);
  check_ready(instance);
  check_not_captured(instance, "make the plan");
  try {
    return Memory<std::byte, ExecutionSpace>("softsw::workspace", bytes);
  } catch (const std::exception&) {
    refuse("not enough memory for a workspace of ", bytes, " bytes");
  }
}

/// As far as the host can tell.
bool has_padding(const Call& call) {
  if (call.stored_lengths.given()) return true;
  for (std::int64_t pair = 0; pair < call.shape.pairs; ++pair) {
    const auto [rows, columns] = call.lengths_of(pair);
    if (rows < call.shape.rows || columns < call.shape.columns) return true;
  }
  return false;
}

}  // namespace

template <class ExecutionSpace>
Backend backend_of() {
  check_kokkos<ExecutionSpace>();
  Backend backend{!runs_on_host<ExecutionSpace>, ExecutionSpace().concurrency()};
  // Where the device does not say: a quarter of its threads.
  backend.registers = backend.threads * 32;
  backend.blocks = backend.threads;
#ifdef KOKKOS_ENABLE_CUDA
  if constexpr (!runs_on_host<ExecutionSpace>) {
    const cudaDeviceProp& card = ExecutionSpace().cuda_device_prop();
    backend.registers = std::int64_t{card.multiProcessorCount} * card.regsPerMultiprocessor;
    backend.blocks = std::int64_t{card.multiProcessorCount} * card.maxBlocksPerMultiProcessor;
  }
#endif
  return backend;
}

/// `checked`, and then what only the back end can tell.
template <class ExecutionSpace>
Call checked_on(const ExecutionSpace& instance, const Call& call, const PlanSettings& settings) {
  check_ready(instance);
  const Call result = checked(call, settings.capacity, settings.operations);
  for_each_array(result, [](const Array& array, const ArrayRole& role) {
    check_reachable<typename ExecutionSpace::memory_space>(role.name, array.data);
  });
  return result;
}

template <class ExecutionSpace>
Call checked_inputs(const ExecutionSpace& instance, Call call, const char* work) {
  call.score = call.weights = {};
  const PlanSettings settings{shape_of(call), call.options, call.operations(), call.is_double};
  check_settings(backend_of<ExecutionSpace>(), settings);
  check_not_captured(instance, work);
  return checked_on(instance, call, settings);
}

template <class ExecutionSpace>
Engine<ExecutionSpace>::Engine(const ExecutionSpace& instance, const PlanSettings& settings,
                               std::byte* workspace)
    : instance_(instance),
      settings_(settings),
      backend_(backend_of<ExecutionSpace>()),
      size_(size_plan(backend_, settings)),
      own_memory_(workspace != nullptr ? decltype(own_memory_)()
                                       : allocate(instance, size_.bytes())),
      memory_(workspace != nullptr ? workspace : own_memory_.data()),
      fixed_(memory_, {{}, {}, settings.capacity, {}},
             {backend_, executor_for(backend_, settings.options.schedule)}),
      nodes_(fixed_.nodes, settings.capacity.pairs),
      starts_(fixed_.starts, settings.capacity.pairs),
      cells_(instance, fixed_.block) {
  const Capacity& capacity = settings.capacity;
  if (size_.strip_bytes > 0) strips_.emplace(memory_ + size_.tile_bytes, backend_, capacity);
  if (settings.options.schedule != Schedule::graph || capacity.pairs == 0) return;
  const OnGpuOf<ExecutionSpace> on_gpu(instance);
  const Rules rules = Rules::of(settings.options.model, false);
  const Tiling nodes({}, {capacity.rows + rules.border, capacity.columns + rules.border},
                     band_for(capacity, rules));
  cells_.record(size_.pairs, nodes,
                (settings.operations | Operations::transitions) != Operations::transitions);
}

template <class ExecutionSpace>
Engine<ExecutionSpace>::~Engine() {
  if (memory_ != own_memory_.data()) return;
  const OnGpuOf<ExecutionSpace> on_gpu(instance_);
  instance_.fence();
}

template <class ExecutionSpace>
std::size_t Engine<ExecutionSpace>::workspace_bytes(const PlanSettings& settings) {
  return size_plan(backend_of<ExecutionSpace>(), settings).bytes();
}

template <class ExecutionSpace>
void Engine<ExecutionSpace>::run(const Call& call) {
  check_kokkos<ExecutionSpace>();
  const OnGpuOf<ExecutionSpace> on_gpu(instance_);
  const Call whole = checked_on(instance_, call, settings_);
  if (!whole.decoding) {
    if (whole.score.given() || whole.has_gradients()) queue(whole);
    if (whole.warping != Warping::dtw) return;
    for (const Array* each : {&whole.score, &whole.gradients.temperature}) {
      if (each->given())
        launch_items(instance_, "softsw::negate", Negate{reals_of(*each), each->extents.pairs});
    }
    return;
  }
  // A score has passes of its own. So has a posterior, unless the accurate path needs it anyway.
  Call bare = whole;
  bare.gradients = {};
  bare.score = bare.probed = {};
  Call score = bare;
  score.decoding.reset();
  score.score = whole.score;
  if (score.score.given()) queue(score);
  Call posterior = whole;
  posterior.score = {};
  const bool is_accurate = whole.decoding->decoder == Decoder::accurate;
  if (whole.paths.given()) queue(is_accurate ? posterior : bare);
  posterior.decoding.reset();
  if (!is_accurate && posterior.has_gradients()) queue(posterior);
}

template <class ExecutionSpace>
void Engine<ExecutionSpace>::store_pairs(const Call& call, const Rules& rules, Demand& demand) {
  const auto admit = [&](const PairLengths& lengths) {
    const PairLengths nodes{lengths.rows + rules.border, lengths.columns + rules.border};
    demand.longest = {bigger(demand.longest.rows, nodes.rows),
                      bigger(demand.longest.columns, nodes.columns)};
    if (!rules.band.is_bounded()) return nodes;
    const Band own = rules.band.around(lengths);
    demand.band = {smaller(own.lowest, demand.band.lowest),
                   bigger(own.highest, demand.band.highest)};
    demand.band_width = bigger(own.width(), demand.band_width);
    return nodes;
  };
  const std::int64_t pairs = call.shape.pairs;
  if (call.stored_lengths.given()) {
    admit({call.shape.rows, 0});
    admit({0, call.shape.columns});
  } else if (lists_nodes(call)) {
    nodes_.fill(instance_, pairs, [&](std::int64_t pair) { return admit(call.lengths_of(pair)); });
  } else {
    for (std::int64_t pair = 0; pair < pairs; ++pair) admit(call.lengths_of(pair));
  }
  if (call.stored_pairs.given()) {
    launch_items(instance_, "softsw::list_starts",
                 ListStarts{integers_of(call.stored_pairs),
                            pairs,
                            call.shape.rows,
                            {call.query_codes.size(), call.target_codes.size()},
                            starts_.for_kernel_to_fill(instance_)});
  } else if (call.shape.letters > 0) {
    starts_.fill(instance_, pairs, [&](std::int64_t pair) { return call.pairing.starts(pair); });
  }
}

template <class ExecutionSpace>
bool Engine<ExecutionSpace>::lists_nodes(const Call& call) {
  if (call.stored_lengths.given()) return false;
  return call.shape.letters > 0 || (call.lengths.given() && !call.copied_lengths.given());
}

template <class ExecutionSpace>
PairNodes Engine<ExecutionSpace>::nodes_on_host(const Call& piece, std::int64_t first) const {
  return {lists_nodes(piece) ? nodes_.for_host() + first : nullptr,
          integers_of(array_of_lengths(piece.lengths)),
          {piece.shape.rows, piece.shape.columns},
          rules_of(piece).border};
}

template <class ExecutionSpace>
PairNodes Engine<ExecutionSpace>::nodes_for_kernels(const Call& piece, std::int64_t first) const {
  return {lists_nodes(piece) ? fixed_.nodes + first : nullptr,
          integers_of(piece.stored_lengths.given() ? piece.stored_lengths : piece.copied_lengths),
          {piece.shape.rows, piece.shape.columns},
          rules_of(piece).border};
}

template <class ExecutionSpace>
void Engine<ExecutionSpace>::queue(const Call& call, const ForHits& for_hits) {
  if (call.shape.pairs == 0) return clear_sums(call);
  const bool may_turn = runs_on_host<ExecutionSpace> && !for_hits.band && !for_hits.taken.given();
  if (const auto turned = may_turn ? transposed_if_tall(call) : std::nullopt) {
    const Prepared prepared = prepare(*turned, {}, false);
    if (prepared.choice.is_fast && fits(prepared))
      return run_tiles(*turned, accepted(call, prepared), {});
  }
  const Prepared prepared = accepted(call, prepare(call, for_hits, strips_.has_value()));
  if (prepared.choice.kernels.begin()->executor == Executor::strip)
    return score_in_strips(call, prepared);
  run_tiles(call, prepared, for_hits);
}

template <class ExecutionSpace>
auto Engine<ExecutionSpace>::prepare(const Call& call, const ForHits& for_hits, bool may_use_strips)
    -> Prepared {
  Rules rules = rules_of(call);
  rules.band = for_hits.band.value_or(rules.band);
  Demand demand = demand_of(call, rules, settings_.capacity);
  if (for_hits.taken.given())
    demand.forward = demand.backward = std::max(demand.forward, Variant::general);
  demand.suits_strips =
      demand.suits_strips && may_use_strips && (!backend_.is_gpu || grid_of(call));
  if (call.options.schedule == Schedule::graph)
    demand.max_pairs = smaller(demand.max_pairs, size_.pairs);
  const bool has_strips = strip_kernel(backend_, demand).has_value();
  has_strips ? void(demand.longest = {call.shape.rows, call.shape.columns})
             : store_pairs(call, rules, demand);
  const PairNodes nodes = has_strips ? PairNodes() : nodes_on_host(call, 0);
  const Choice choice = choose(backend_, demand, nodes, size_.tile_bytes);
  const Workspace workspace(memory_, demand, choice);

  BackwardData data = workspace.data;
  data.how = demand.how;
  data.how.is_fast = choice.is_fast;
  data.pairs.rules = rules;
  data.pairs.tiling = demand.tiling(choice.tile);
  data.inputs.matches.taken = for_hits.taken;
  data.gradients.matches.is_trimmed = demand.holds_posterior;
  return {demand, choice, workspace, data};
}

template <class ExecutionSpace>
bool Engine<ExecutionSpace>::fits(const Prepared& prepared) const {
  return prepared.workspace.bytes() <= size_.tile_bytes;
}

template <class ExecutionSpace>
auto Engine<ExecutionSpace>::accepted(const Call& call, const Prepared& prepared) const
    -> Prepared {
  if (!fits(prepared)) refuse("the call does not fit the plan's workspace");
  if (call.choices != nullptr) call.choices->push_back(prepared.choice);
  return prepared;
}

template <class ExecutionSpace>
void Engine<ExecutionSpace>::run_tiles(const Call& call, Prepared prepared,
                                       const ForHits& for_hits) const {
  auto& [demand, choice, workspace, data] = prepared;
  const std::int64_t pairs = call.shape.pairs;
  for (std::int64_t first = 0; first < pairs; first += choice.pairs) {
    const Call piece = call.piece(first, smaller(choice.pairs, pairs - first));
    data.pairs.is_first_piece = first == 0;
    data.pairs.nodes = nodes_for_kernels(piece, first);
    if (call.shape.letters > 0) data.inputs.matches.letters.starts = workspace.starts + first;
    add_arrays(data, piece);
    if (demand.has_embeddings()) data.inputs.matches.array = workspace.products;
    if (demand.holds_posterior) data.gradients.matches.posterior = workspace.posterior;
    const PairNodes known = nodes_on_host(piece, first);
    run_piece(
        {piece, data, choice, workspace, call.stored_lengths.given() ? nullptr : &known, for_hits});
  }
}

template <class ExecutionSpace>
void Engine<ExecutionSpace>::score_in_strips(const Call& call, [[maybe_unused]] Prepared prepared) {
  const Kernel kernel = *prepared.choice.kernels.begin();
  if constexpr (runs_on_host<ExecutionSpace>) {
    strips_->run(instance_, call, kernel, [this](const Call& rest) {
      run_tiles(rest, accepted(rest, prepare(rest, {}, false)), {});
    });
  } else {
    strips_->queue(instance_, call, kernel, nodes_.for_kernel_to_fill(instance_),
                   starts_.for_kernel_to_fill(instance_), [&] { run_tiles(call, prepared, {}); });
  }
}

/// For a call with no pairs, whose only outputs are sums over them.
template <class ExecutionSpace>
void Engine<ExecutionSpace>::clear_sums(const Call& call) const {
  for (const VariableNames& names : variable_names) {
    const Array& sum = call.gradients.*names.array;
    if (!sum.given()) continue;
    launch_items(instance_, "softsw::clear_sum",
                 ClearArray{reals_of(sum), {sum.extents.rows, sum.extents.columns}});
  }
}

template <class ExecutionSpace>
void Engine<ExecutionSpace>::run_piece(const Piece& piece) const {
  using Walker = PathWalker<ExecutionSpace>;
  const Walker walker(instance_, piece.call, piece.data, piece.workspace.given_paths);
  BackwardData data = piece.data;
  walker.divert(data);
  using Own = Multiplier<ExecutionSpace>;
  const Own multiplier(instance_, piece.call, data, piece.nodes_on_host, piece.workspace, walker);
  const typename Own::template InPass<Pass::forward> forward(multiplier);
  walker.run(WalkGivenPaths::judge);
  multiplier.before_passes();
  if (data.how.goal == Goal::accurate_path) return decode_accurately(piece);
  if (data.how.decodes()) return decode(piece, data);
  sweep<ForwardData>(piece, data, forward);
  if (data.how.goal == Goal::score) return walker.run(WalkGivenPaths::conclude);
  walker.run(WalkGivenPaths::weigh);
  differentiate(piece, data, typename Own::template InPass<Pass::backward>(multiplier));
  walker.run(WalkGivenPaths::subtract_steps);
  multiplier.after_passes();
  const Gradients& from = data.gradients;
  if (from.counts_gaps()) {
    launch_items(instance_, "softsw::sum_gap_counts",
                 SumGapCounts{data.how, data.pairs, data.forward.totals, from.row_counts,
                              piece.workspace.pair_counts});
  }
  walker.run(WalkGivenPaths::conclude, -1, piece.workspace.pair_counts);
  reduce(piece, from);
}

template <class ExecutionSpace>
void Engine<ExecutionSpace>::differentiate(const Piece& piece, const BackwardData& data,
                                           const AroundDiagonals& backward) const {
  ClearGradients clearing{data.how, data.pairs, data.gradients, data.forward.totals};
  // A window's rows overlap, so it is cleared tile by tile.
  if (piece.workspace.has_windowed_posterior()) clearing.gradients.matches.posterior = {};
  if (has_padding(piece.call) || !clearing.has_nothing_else())
    launch_rows(instance_, "softsw::clear_outputs", clearing);
  for (int which = 0; which < Transition::count; ++which) {
    const ArrayRef& gradient = data.gradients.transitions.of[which];
    if (data.pairs.rules.pays[which] != Pays::own || !gradient.is_per_cell()) continue;
    clearing.gradients = {};
    clearing.gradients.open = gradient;
    launch_rows(instance_, "softsw::clear_outputs", clearing);
  }
  if (data.how.may_trace()) {
    launch_items(instance_, "softsw::start_tracebacks", StartTracebacks{data, data.tracebacks});
  }
  sweep(piece, data, backward);
}

template <class ExecutionSpace>
void Engine<ExecutionSpace>::reduce(const Piece& piece, const Gradients& from) const {
  const Workspace& workspace = piece.workspace;
  const Variables& wanted = piece.call.gradients;
  const Pairs& pairs = piece.data.pairs;
  if (from.matches.sparse.given())
    launch_items(instance_, "softsw::reverse_sparse_rows",
                 ReverseSparseRows{pairs.shape, from.matches.sparse});
  if (wanted.table.given()) {
    launch_items(instance_, "softsw::sum_row_letters",
                 SumRowLetters{pairs, from.matches, workspace.pair_letters});
    launch_items(instance_, "softsw::write_table_gradient",
                 WriteTableGradient{pairs, from.matches.letters.count, workspace.pair_letters,
                                    workspace.running_letters, reals_of(wanted.table)});
  }
  if (wanted.profile.given()) {
    launch_items(instance_, "softsw::write_profile_gradient",
                 WriteProfileGradient{pairs, from.matches, workspace.running_letters,
                                      reals_of(wanted.profile)});
  }
  if (!from.counts_gaps()) return;
  double* running = workspace.running_counts;
  const auto write = [&](const Array& gradient, unsigned kinds, bool lead_onward = false) {
    if (!gradient.given()) return;
    launch_items(instance_, "softsw::write_gradient",
                 WriteGradient{pairs, from, workspace.pair_counts, running, reals_of(gradient),
                               kinds, lead_onward});
    running += bigger(pairs.shape.rows, pairs.shape.columns) + 1;
  };
  const bool has_transitions = pairs.rules.states == general_states;
  write(wanted.gap_open, has_transitions ? pairs.rules.pays.all_that(Pays::open) : 1U << opening);
  write(wanted.gap_extend,
        has_transitions ? pairs.rules.pays.all_that(Pays::extend) : 1U << extension);
  write(wanted.temperature, 1U << counted_kinds(pairs.rules.states));
  for (int which = 0; which < Transition::count; ++which)
    write(wanted.transition(which), 1U << which, leads_onward(which));
}

template <class ExecutionSpace>
void Engine<ExecutionSpace>::decode_accurately(const Piece& piece) const {
  const Workspace& workspace = piece.workspace;
  const bool scales_span_cost = piece.call.decoding && piece.call.decoding->scales_span_cost;
  BackwardData data = piece.data;
  const MatchGradients& wanted = piece.data.gradients.matches;
  const Gains gains{workspace.gains, data.inputs.span_cost, workspace.peaks, workspace.sparse};
  const bool is_sparse = gains.sparse.given();
  data.how.goal = Goal::gradients;
  data.gradients.matches = {is_sparse ? wanted.posterior : gains.matrix};
  data.gradients.matches.is_trimmed = !is_sparse;
  data.gradients.matches.sparse = gains.sparse;
  data.tracebacks = {data.tracebacks.states};
  sweep<ForwardData>(piece, data);
  differentiate(piece, data);

  if (scales_span_cost)
    launch_items(instance_, "softsw::find_row_peaks", FindRowPeaks{data.pairs, gains});
  launch_items(
      instance_, "softsw::choose_span_factors",
      ChooseSpanFactors{data.pairs.shape, gains.peaks, scales_span_cost, data.forward.totals});
  const PosteriorToGains making{data.pairs, gains, data.inputs.matches, data.how.temperature,
                                is_sparse ? ArrayRef() : wanted.posterior};
  data = piece.data;
  data.inputs.matches = {gains.matrix};
  data.tracebacks.span_factors = gains.peaks;
  if (needs_one_state(data)) data.pairs.rules.states = 1;
  if (is_sparse && piece.choice.executor != Executor::cell) {
    decode(piece, data, GainsInWindow<ExecutionSpace>(instance_, making));
  } else {
    launch_rows(instance_, "softsw::posterior_to_gains", making);
    decode(piece, data);
  }
  if (!wanted.probes.given()) return;
  launch_items(instance_, "softsw::probe_gains",
               ProbeGains{data.pairs.shape, gains, wanted.probes});
}

template <class ExecutionSpace>
void Engine<ExecutionSpace>::decode(const Piece& piece, BackwardData data,
                                    const AroundDiagonals& around) const {
  Tracebacks& tracebacks = data.tracebacks;
  const std::int64_t paths = piece.call.paths.extents.rows;
  do {
    sweep<ForwardData>(piece, data, around);
    for (std::int64_t first = 0; first < paths; first += max_tracebacks) {
      tracebacks.first_path = first;
      tracebacks.count = int(smaller<std::int64_t>(paths - first, max_tracebacks));
      launch_items(instance_, "softsw::start_tracebacks", StartTracebacks{data, tracebacks});
      sweep(piece, data, around);
    }
  } while (piece.for_hits.repeats && piece.for_hits.repeats(data));
}

template <class ExecutionSpace>
template <class Data>
void Engine<ExecutionSpace>::sweep(const Piece& piece, const Data& data,
                                   const AroundDiagonals& around) const {
  const Workspace& workspace = piece.workspace;
  const Choice& choice = piece.choice;
  const TileCounts counts = counts_of(piece.call);
  if (choice.executor == Executor::cell) return cells_.run(data, counts);
  if constexpr (runs_on_host<ExecutionSpace>) {
    const HostThreads threads{choice.kernels, choice.executor, workspace.scratch, workspace.tiles,
                              counts};
    run_wavefront(data, HostSweep<ExecutionSpace, Data>(instance_, data, threads), around);
  } else {
    const GpuWarps warps{choice.kernels, workspace.scratch, workspace.tile_states, counts};
    sweep_with_gpu_warps(instance_, data, warps, around);
  }
}

#define SOFTSW_INSTANTIATE(Space, name) \
  template class Engine<Space>;         \
  template Backend backend_of<Space>(); \
  template Call checked_inputs(const Space&, Call, const char*);
SOFTSW_FOR_EACH_BACKEND(SOFTSW_INSTANTIATE)
#undef SOFTSW_INSTANTIATE

}  // namespace softsw::detail
