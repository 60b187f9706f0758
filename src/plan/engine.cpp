#include "plan/engine.hpp"

#include "passes/gather.hpp"
#include "wavefront/backends.hpp"
#include "wavefront/cell_sweep.hpp"
#include "wavefront/lane_sweep.hpp"
#include "wavefront/team_sweep.hpp"

#include <softsw/error.hpp>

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
    throw Error("not enough memory for a workspace of " + std::to_string(bytes) + " bytes");
  }
}

/// The pairs [first, first + count) of a batch.
Batch piece_of(Batch batch, std::int64_t first, std::int64_t count) {
  batch.shape.pairs = count;
  batch.is_first_piece = first == 0;
  batch.nodes += first;
  for (ByKind<Reals>* kinds : {&batch.scores, &batch.direction, &batch.gradients}) {
    for (Reals* array : {&kinds->match, &kinds->open, &kinds->extend}) {
      *array = array->from_pair(first);
    }
  }
  for (Reals* array : {&batch.weights, &batch.score, &batch.temperature_gradient}) {
    *array = array->from_pair(first);
  }
  PathTargets& targets = batch.targets;
  targets.first_pair += first;
  if (targets.paths != nullptr) targets.paths += first * targets.path_strides.pairs;
  if (targets.steps != nullptr) targets.steps += first * targets.step_strides.pairs;
  return batch;
}

template <class ExecutionSpace>
constexpr int threads_per_row = runs_on_host<ExecutionSpace> ? 1 : 32;

}  // namespace

template <class ExecutionSpace>
Engine<ExecutionSpace>::Engine(const ExecutionSpace& instance, const Shape& capacity,
                               const Model& model, const Strategy& strategy, const PlanSize& size)
    : instance_(instance),
      capacity_(capacity.pairs),
      strategy_(strategy),
      size_(size),
      memory_(allocate<MemorySpace>(size.bytes)),
      fixed_(memory_.data(), {strategy.method, Goal::score, capacity.pairs, {}, {}}, {1, 0, 0}) {
  if (!runs_on_host<ExecutionSpace>) sent_nodes_.assign(capacity.pairs, {-1, -1});
  if (strategy.method == Method::recorded_cells && capacity.pairs > 0) {
    const int border = Rules::of(model, false).border;
    const Tiling tiling(1, {capacity.rows + border, capacity.columns + border});
    recording_ = CellSweep<ExecutionSpace>(instance, fixed_.batch).record(size.pairs, tiling);
  }
}

template <class ExecutionSpace>
Engine<ExecutionSpace>::~Engine() {
  instance_.fence();
}

template <class ExecutionSpace>
PairLengths* Engine<ExecutionSpace>::nodes_on_host() {
  return runs_on_host<ExecutionSpace> ? fixed_.nodes : sent_nodes_.data();
}

template <class ExecutionSpace>
PairLengths Engine<ExecutionSpace>::store_nodes(const Request& request) {
  constexpr bool on_host = runs_on_host<ExecutionSpace>;
  const Shape& shape = request.batch.shape;
  const int border = request.batch.rules.border;
  PairLengths* stored = nodes_on_host();
  PairLengths longest;
  bool must_send = false;
  for (std::int64_t pair = 0; pair < shape.pairs; ++pair) {
    const auto [rows, columns] =
        request.lengths.given() ? request.lengths[pair] : PairLengths{shape.rows, shape.columns};
    const PairLengths next{rows + border, columns + border};
    must_send |=
        !on_host && (stored[pair].rows != next.rows || stored[pair].columns != next.columns);
    stored[pair] = next;
    longest = {bigger(longest.rows, next.rows), bigger(longest.columns, next.columns)};
  }
  if constexpr (!on_host) {
    // CUDA has staged pageable memory when the copy returns, so the next call may overwrite it.
    if (must_send) {
      Kokkos::deep_copy(instance_,
                        Kokkos::View<PairLengths*, MemorySpace>(fixed_.nodes, shape.pairs),
                        Kokkos::View<PairLengths*, Kokkos::HostSpace>(stored, shape.pairs));
    }
  }
  return longest;
}

template <class ExecutionSpace>
Task Engine<ExecutionSpace>::task_of(const Request& request, const PairLengths& longest) const {
  const Batch& batch = request.batch;
  const ByKind<Reals>& gradients = batch.gradients;
  Task task{strategy_.method, batch.goal, capacity_, batch.shape, longest};
  task.max_pairs = recording_ ? smaller(batch.shape.pairs, size_.pairs) : batch.shape.pairs;
  // Pairs that add to the same cells take turns, so that the sum has one order.
  for (const Reals* gradient : {&gradients.open, &gradients.extend}) {
    if (gradient->is_per_cell() && gradient->strides.pairs == 0) task.max_pairs = 1;
  }
  task.states = batch.rules.states;
  task.walkers = int(smaller<std::int64_t>(request.paths_per_pair, max_walkers));
  task.keeps_tallies = gradients.open.has_data() || gradients.extend.has_data() ||
                       batch.temperature_gradient.has_data();
  task.is_double = batch.scores.match.is_double;
  return task;
}

template <class ExecutionSpace>
void Engine<ExecutionSpace>::run(const Request& request) {
  const std::int64_t pairs = request.batch.shape.pairs;
  if (pairs == 0) return;
  const Task task = task_of(request, store_nodes(request));
  const Cut cut = choose_cut(strategy_, task, {nodes_on_host(), pairs}, size_.bytes);
  const Workspace workspace(memory_.data(), task, cut);
  if (workspace.bytes() > size_.bytes) throw Error("the call does not fit the plan's workspace");

  Batch whole = request.batch;
  static_cast<Arrays&>(whole) = workspace.arrays;
  whole.nodes = workspace.nodes;
  whole.tiling = Tiling(cut.side, task.longest);
  for (std::int64_t first = 0; first < pairs; first += cut.pairs) {
    const Batch piece = piece_of(whole, first, smaller(cut.pairs, pairs - first));
    if (piece.goal == Goal::score) {
      sweep(piece, Pass::forward, workspace);
    } else if (piece.decodes()) {
      decode(piece, workspace, request.paths_per_pair);
    } else {
      differentiate(piece, workspace);
    }
  }
}

template <class ExecutionSpace>
void Engine<ExecutionSpace>::differentiate(const Batch& batch, const Workspace& workspace) const {
  sweep(batch, Pass::forward, workspace);
  launch("softsw::clear_outputs", EachRow<ClearOutputs>{{batch}, threads_per_row<ExecutionSpace>});
  if (batch.temperature.has_data() || batch.walks()) {
    launch("softsw::start_walkers", StartWalkers{batch});
  }
  sweep(batch, Pass::backward, workspace);
  if (!batch.keeps_tallies()) return;

  launch("softsw::sum_tallies", SumTallies{batch});
  const auto write = [&](const Reals& gradient, TallyField count) {
    if (gradient.has_data())
      launch("softsw::write_gradient", WriteGradient{batch, gradient, count});
  };
  write(batch.gradients.open, &Tally<double>::opens);
  write(batch.gradients.extend, &Tally<double>::extensions);
  write(batch.temperature_gradient, &Tally<double>::earned);
}

template <class ExecutionSpace>
void Engine<ExecutionSpace>::decode(Batch batch, const Workspace& workspace,
                                    std::int64_t paths) const {
  if (batch.goal == Goal::accurate_path) {
    Batch posterior = batch;
    posterior.goal = Goal::gradients;
    posterior.gradients.match = workspace.gains;
    posterior.targets = {};
    differentiate(posterior, workspace);
    launch("softsw::mask_posterior",
           EachRow<MaskPosterior>{{posterior}, threads_per_row<ExecutionSpace>});
    batch.scores.match = workspace.gains;
  }
  sweep(batch, Pass::forward, workspace);
  PathTargets& targets = batch.targets;
  for (; targets.first_path < paths; targets.first_path += max_walkers) {
    targets.walkers = int(smaller<std::int64_t>(paths - targets.first_path, max_walkers));
    launch("softsw::start_walkers", StartWalkers{batch});
    sweep(batch, Pass::backward, workspace);
  }
}

template <class ExecutionSpace>
void Engine<ExecutionSpace>::sweep(Batch batch, Pass pass, const Workspace& workspace) const {
  batch.pass = pass;
  if (is_by_cell(strategy_.method)) {
    CellSweep<ExecutionSpace>(instance_, workspace.batch).run(batch, recording_.get());
  } else if (strategy_.method == Method::teams) {
    if constexpr (has_teams<ExecutionSpace>) {
      sweep_with_teams(instance_, batch, workspace.scratch, strategy_.team_threads);
    }
  } else if constexpr (runs_on_host<ExecutionSpace>) {
    run_wavefront(batch.tiling,
                  LaneSweep<ExecutionSpace>(instance_, batch, workspace.scratch, workspace.tiles));
  }
}

template <class ExecutionSpace>
template <class Kernel>
void Engine<ExecutionSpace>::launch(const char* name, const Kernel& kernel) const {
  static const std::string label = name;  // Each kernel has one name.
  Kokkos::parallel_for(label, as_argument(Range<ExecutionSpace>(instance_, 0, kernel.items())),
                       kernel);
}

#define SOFTSW_INSTANTIATE(Space, name) template class Engine<Space>;
SOFTSW_FOR_EACH_BACKEND(SOFTSW_INSTANTIATE)

}  // namespace softsw::detail
