#include "plan/engine.hpp"

#include "base/text.hpp"
#include "plan/clearing.hpp"
#include "plan/factors.hpp"
#include "plan/gains.hpp"
#include "plan/reductions.hpp"
#include "sweep/host_sweep.hpp"
#include "sweep/simd/passes.hpp"
#include "sweep/warp/call.hpp"

#include <exception>
#include <string>

namespace softsw::detail {
namespace {

template <class MemorySpace>
Kokkos::View<std::byte*, MemorySpace> allocate(std::size_t bytes) {
  try {
    return Kokkos::View<std::byte*, MemorySpace>(
        Kokkos::view_alloc(Kokkos::WithoutInitializing, std::string("softsw::workspace")), bytes);
  } catch (const std::exception&) {
    refuse("not enough memory for a workspace of ", bytes, " bytes");
  }
}

}  // namespace

Request Request::piece(std::int64_t first, std::int64_t count) const {
  Request part = *this;
  Pairs& pairs = part.data.pairs;
  Inputs& in = part.data.inputs;
  Gradients& out = part.data.gradients;
  Tracebacks& paths = part.data.tracebacks;
  pairs.shape.pairs = count;
  pairs.is_first_piece = first == 0;
  pairs.stored_lengths.first_pair = first;
  paths.first_pair += first;
  for (ArrayRef* array :
       {&in.matches.array, &in.open, &in.extend, &in.direction.match, &in.direction.open,
        &in.direction.extend, &out.weights, &out.matches.posterior, &out.matches.probes.posterior,
        &out.open, &out.extend, &part.data.forward.score, &part.temperature_gradient,
        &part.factors.queries, &part.factors.targets, &part.factors.query_gradient,
        &part.factors.target_gradient}) {
    array->skip(first);
  }
  pairs.nodes += first;
  if (in.matches.letters.given()) in.matches.letters.starts += first;
  out.matches.probes.columns.skip(first);
  paths.paths.skip(first);
  paths.steps.skip(first);
  paths.columns.skip(first);
  if (table_gradient.has_data()) out.matches.letters = in.matches.letters;
  return part;
}

template <class ExecutionSpace>
Engine<ExecutionSpace>::Engine(const ExecutionSpace& instance, const Capacity& capacity,
                               const Model& model, const Strategy& strategy, const PlanSize& size,
                               Operations operations)
    : instance_(instance),
      capacity_(capacity),
      strategy_(strategy),
      size_(size),
      memory_(allocate<MemorySpace>(size.bytes)),
      fixed_(memory_.data(), {strategy.method, Goal::score, capacity, {}, {}}, {{}, 0, 0}),
      nodes_(fixed_.nodes, capacity.pairs),
      starts_(fixed_.starts, capacity.pairs),
      cells_(instance, fixed_.block) {
  if (strategy.method != Method::recorded_cells || capacity.pairs == 0) return;
  const Rules rules = Rules::of(model, false);
  const Tiling nodes({}, {capacity.rows + rules.border, capacity.columns + rules.border},
                     band_for(capacity, rules));
  cells_.record(size.pairs, nodes, operations != Operations::score);
}

template <class ExecutionSpace>
Engine<ExecutionSpace>::~Engine() {
  const OnGpuOf<ExecutionSpace> on_gpu(instance_);
  instance_.fence();
}

template <class ExecutionSpace>
void Engine<ExecutionSpace>::store_pairs(const Request& request, Task& task) {
  const Pairs& pairs = request.data.pairs;
  const int border = pairs.rules.border;
  task.band = pairs.rules.band;
  task.band_width = task.band.width();
  const auto admit = [&](const PairLengths& lengths) {
    const PairLengths nodes{lengths.rows + border, lengths.columns + border};
    task.longest = {bigger(task.longest.rows, nodes.rows),
                    bigger(task.longest.columns, nodes.columns)};
    if (!pairs.rules.band.is_bounded()) return nodes;
    const Band own = pairs.rules.band.around(lengths);
    task.band = {smaller(own.lowest, task.band.lowest), bigger(own.highest, task.band.highest)};
    task.band_width = bigger(own.width(), task.band_width);
    return nodes;
  };
  if (pairs.stored_lengths.given()) {
    admit({pairs.shape.rows, 0});
    admit({0, pairs.shape.columns});
    return launch_items(instance_, "softsw::count_nodes",
                        CountNodes{pairs, nodes_.for_kernel_to_fill()});
  }
  nodes_.fill(instance_, pairs.shape.pairs,
              [&](std::int64_t pair) { return admit(request.lengths_of(pair)); });
  if (request.data.inputs.matches.letters.given()) {
    starts_.fill(instance_, pairs.shape.pairs,
                 [&](std::int64_t pair) { return request.pairing.starts(pair); });
  }
}

template <class ExecutionSpace>
Task Engine<ExecutionSpace>::task_of(const Request& request) const {
  const BackwardData& data = request.data;
  const Gradients& gradients = data.gradients;
  Task task{strategy_.method,      data.how.goal, capacity_, data.pairs.shape, {},
            data.pairs.shape.pairs};
  if (task.method == Method::recorded_cells) task.max_pairs = smaller(task.max_pairs, size_.pairs);
  // Pairs that add to the same cells take turns, so that the sum has one order.
  for (const ArrayRef* gradient : {&gradients.open, &gradients.extend}) {
    if (gradient->is_per_cell() && gradient->strides.pairs == 0) task.max_pairs = 1;
  }
  task.states = data.pairs.rules.states;
  task.is_local = data.pairs.rules.border == 0;
  task.tracebacks = int(smaller<std::int64_t>(request.paths_per_pair, max_tracebacks));
  task.counts_gaps = gradients.open.has_data() || gradients.extend.has_data() ||
                     request.temperature_gradient.has_data();
  task.is_double = data.how.has_doubles;
  task.letters = data.inputs.matches.letters.count;
  task.counts_letters = request.table_gradient.has_data();
  task.holds_products = request.factors.features > 0;
  task.holds_posterior = request.factors.has_gradients() && !gradients.matches.posterior.has_data();
  for (const ArrayRef* each : {&request.factors.query_gradient, &request.factors.target_gradient})
    task.shares_factor_gradient |= each->has_data() && each->strides.pairs == 0;
  task.has_pairs_innermost =
      is_by_cell(task.method) && (!runs_on_host<ExecutionSpace> || task.goal != Goal::score);
  task.wants_entropy = task.goal == Goal::gradients && request.temperature_gradient.has_data();
  return task;
}

template <class ExecutionSpace>
void Engine<ExecutionSpace>::run(Request request) {
  const std::int64_t pairs = request.data.pairs.shape.pairs;
  if (pairs == 0) return clear_sums(request);
  Task task = task_of(request);
  store_pairs(request, task);
  const Cut cut =
      choose_cut(strategy_, task, request.data.how, {nodes_.for_host(), pairs}, size_.bytes);
  const Workspace workspace(memory_.data(), task, cut, request.data);
  if (workspace.bytes() > size_.bytes) refuse("the call does not fit the plan's workspace");

  BackwardData& data = request.data = workspace.data;
  data.how.is_fast = task.is_fast;
  data.how.wants_entropy = task.wants_entropy;
  data.pairs.nodes = workspace.nodes;
  data.pairs.tiling = task.tiling(cut.tile);
  data.gradients.matches.is_trimmed = task.holds_posterior;
  data.inputs.matches.letters.starts = workspace.starts;
  for (std::int64_t first = 0; first < pairs; first += cut.pairs) {
    Request piece = request.piece(first, smaller(cut.pairs, pairs - first));
    if (task.holds_products) piece.data.inputs.matches.array = workspace.products;
    if (task.holds_posterior) piece.data.gradients.matches.posterior = workspace.posterior;
    run_piece(piece, data.pairs.stored_lengths.given() ? nullptr : nodes_.for_host() + first,
              workspace);
  }
}

template <class ExecutionSpace>
void Engine<ExecutionSpace>::clear_sums(const Request& request) const {
  const auto clear = [this](const ArrayRef& sum, std::int64_t rows, std::int64_t columns) {
    const PairLengths extents{sum.strides.rows != 0 ? rows : 1,
                              sum.strides.columns != 0 ? columns : 1};
    if (sum.has_data()) launch_items(instance_, "softsw::clear_sum", ClearArray{sum, extents});
  };
  const auto& [pairs, rows, columns] = request.data.pairs.shape;
  const int letters = request.data.inputs.matches.letters.count;
  clear(request.data.gradients.open, rows, columns);
  clear(request.data.gradients.extend, rows, columns);
  clear(request.temperature_gradient, 1, 1);
  clear(request.table_gradient, letters, letters);
  clear(request.factors.query_gradient, rows, request.factors.features);
  clear(request.factors.target_gradient, columns, request.factors.features);
}

template <class ExecutionSpace>
void Engine<ExecutionSpace>::run_piece(const Request& piece, const PairLengths* nodes_on_host,
                                       const Workspace& workspace) const {
  const BackwardData& data = piece.data;
  using Own = Multiplier<ExecutionSpace>;
  const Own multiplier(instance_, piece, nodes_on_host, workspace);
  const typename Own::template InPass<Pass::forward> forward(multiplier);
  multiplier.before_passes();
  if (data.how.goal == Goal::score) return sweep<ForwardData>(data, workspace, forward);
  if (data.how.goal == Goal::accurate_path) return decode_accurately(piece, workspace);
  if (data.how.decodes()) return decode(piece, data, workspace);

  differentiate(data, workspace, forward,
                typename Own::template InPass<Pass::backward>(multiplier));
  reduce(piece, workspace);
  multiplier.after_passes();
}

template <class ExecutionSpace>
void Engine<ExecutionSpace>::differentiate(const BackwardData& data, const Workspace& workspace,
                                           const AroundDiagonals& forward,
                                           const AroundDiagonals& backward) const {
  sweep<ForwardData>(data, workspace, forward);
  ClearGradients clearing{data.how, data.pairs, data.gradients, data.forward.totals};
  // A window's rows overlap, so it is cleared tile by tile.
  if (workspace.has_windows && workspace.posterior.has_data())
    clearing.gradients.matches.posterior = {};
  launch_rows(instance_, "softsw::clear_outputs", clearing);
  if (data.how.temperature.has_data() || data.how.traces()) {
    launch_items(instance_, "softsw::start_tracebacks", StartTracebacks{data, data.tracebacks});
  }
  sweep(data, workspace, backward);
}

template <class ExecutionSpace>
void Engine<ExecutionSpace>::reduce(const Request& piece, const Workspace& workspace) const {
  const Pairs& pairs = piece.data.pairs;
  const Gradients& from = piece.data.gradients;
  if (piece.table_gradient.has_data()) {
    launch_items(instance_, "softsw::sum_row_letters",
                 SumRowLetters{pairs, from.matches, workspace.pair_letters});
    launch_items(instance_, "softsw::write_table_gradient",
                 WriteTableGradient{pairs, from.matches.letters.count, workspace.pair_letters,
                                    workspace.running_letters, piece.table_gradient});
  }
  if (!from.counts_gaps()) return;
  launch_items(instance_, "softsw::sum_gap_counts",
               SumGapCounts{piece.data.how, pairs, piece.data.forward.totals, from.row_counts,
                            workspace.pair_counts});
  const auto write = [&](const ArrayRef& gradient, CountField count) {
    if (!gradient.has_data()) return;
    launch_items(instance_, "softsw::write_gradient",
                 WriteGradient{pairs, from, workspace.pair_counts, workspace.running_counts,
                               gradient, count});
  };
  write(from.open, &GapCounts<double>::opens);
  write(from.extend, &GapCounts<double>::extensions);
  write(piece.temperature_gradient, &GapCounts<double>::earned);
}

template <class ExecutionSpace>
void Engine<ExecutionSpace>::decode_accurately(const Request& piece,
                                               const Workspace& workspace) const {
  BackwardData data = piece.data;
  const MatchGradients& wanted = piece.data.gradients.matches;
  const Gains gains{workspace.gains, data.inputs.span_cost,
                    piece.scales_span_cost ? workspace.peaks : Slots()};
  data.how.goal = Goal::gradients;
  data.gradients.matches = {gains.matrix};
  data.gradients.matches.is_trimmed = true;
  data.tracebacks = {data.tracebacks.states};
  differentiate(data, workspace);
  if (piece.scales_span_cost) {
    launch_items(instance_, "softsw::find_row_peaks", FindRowPeaks{data.pairs, gains});
    launch_items(instance_, "softsw::choose_span_factors",
                 ChooseSpanFactors{data.pairs.shape, gains.peaks});
  }
  launch_rows(instance_, "softsw::posterior_to_gains",
              PosteriorToGains{data.pairs, gains, data.inputs.matches, data.how.temperature,
                               wanted.posterior});

  data = piece.data;
  data.inputs.matches = {gains.matrix};
  data.tracebacks.span_factors = gains.peaks;
  if (needs_one_state(data)) data.pairs.rules.states = 1;
  decode(piece, data, workspace);
  if (!wanted.probes.given()) return;
  launch_items(instance_, "softsw::probe_gains",
               ProbeGains{data.pairs.shape, gains, wanted.probes});
}

template <class ExecutionSpace>
void Engine<ExecutionSpace>::decode(const Request& piece, BackwardData data,
                                    const Workspace& workspace) const {
  Tracebacks& tracebacks = data.tracebacks;
  const std::int64_t paths = piece.paths_per_pair;
  do {
    sweep<ForwardData>(data, workspace);
    for (std::int64_t first = 0; first < paths; first += max_tracebacks) {
      tracebacks.first_path = first;
      tracebacks.count = int(smaller<std::int64_t>(paths - first, max_tracebacks));
      launch_items(instance_, "softsw::start_tracebacks", StartTracebacks{data, tracebacks});
      sweep(data, workspace);
    }
  } while (piece.repeats && piece.repeats(data));
}

template <class ExecutionSpace>
template <class Data>
void Engine<ExecutionSpace>::sweep(const Data& data, const Workspace& workspace,
                                   const AroundDiagonals& around) const {
  if (is_by_cell(strategy_.method)) {
    cells_.run(data);
  } else if constexpr (!runs_on_host<ExecutionSpace>) {
    (data.pairs.rules.states == 1
         ? sweep_with_gpu_warps<1, ExecutionSpace, Data>
         : sweep_with_gpu_warps<3, ExecutionSpace, Data>)(instance_, data, workspace.scratch,
                                                          workspace.is_done, around);
  } else if (workspace.method == Method::simd) {
    run_wavefront(data,
                  HostSweep<ExecutionSpace, Data, TilesInLanes>(instance_, data, workspace.scratch,
                                                                workspace.tiles),
                  around);
  } else {
    run_wavefront(data,
                  HostSweep<ExecutionSpace, Data, VectorWarp>(instance_, data, workspace.scratch,
                                                              workspace.tiles),
                  around);
  }
}

#define SOFTSW_INSTANTIATE(Space, name) template class Engine<Space>;
SOFTSW_FOR_EACH_BACKEND(SOFTSW_INSTANTIATE)

}  // namespace softsw::detail
