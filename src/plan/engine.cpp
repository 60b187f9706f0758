#include "plan/engine.hpp"

#include "passes/counts.hpp"
#include "passes/gather.hpp"
#include "sources/products.hpp"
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
  batch.stored_lengths.first_pair = first;
  if (batch.letters.given()) batch.letters.starts += first;
  if (batch.probes.given()) batch.probes.columns += first * batch.probes.strides.pairs;
  for (ByKind<Reals>* kinds : {&batch.scores, &batch.direction, &batch.gradients}) {
    for (Reals* array : {&kinds->match, &kinds->open, &kinds->extend}) {
      *array = array->from_pair(first);
    }
  }
  for (Reals* array :
       {&batch.weights, &batch.score, &batch.temperature_gradient, &batch.probes.posterior}) {
    *array = array->from_pair(first);
  }
  PathTargets& targets = batch.targets;
  targets.first_pair += first;
  if (targets.paths != nullptr) targets.paths += first * targets.path_strides.pairs;
  if (targets.steps != nullptr) targets.steps += first * targets.step_strides.pairs;
  return batch;
}

struct CountNodes {
  StoredLengths lengths;
  Shape shape;
  int border;
  PairLengths* nodes;

  [[nodiscard]] std::int64_t items() const { return shape.pairs; }

  /// A pair with bad lengths is swept whole, so that NaN reaches all of its outputs.
  SOFTSW_FUNCTION void operator()(std::int64_t pair) const {
    const bool is_bad = lengths.are_bad(pair, shape);
    nodes[pair] = {(is_bad ? shape.rows : lengths.at(pair, 0)) + border,
                   (is_bad ? shape.columns : lengths.at(pair, 1)) + border};
  }
};

template <class ExecutionSpace>
constexpr int threads_per_row = runs_on_host<ExecutionSpace> ? 1 : 32;

}  // namespace

template <class ExecutionSpace>
Engine<ExecutionSpace>::Engine(const ExecutionSpace& instance, const Capacity& capacity,
                               const Model& model, const Strategy& strategy, const PlanSize& size)
    : instance_(instance),
      capacity_(capacity),
      strategy_(strategy),
      size_(size),
      memory_(allocate<MemorySpace>(size.bytes)),
      fixed_(memory_.data(), {strategy.method, Goal::score, capacity, {}, {}}, {{}, 0, 0}),
      nodes_(fixed_.nodes, capacity.pairs),
      starts_(fixed_.starts, capacity.pairs) {
  if (strategy.method == Method::recorded_cells && capacity.pairs > 0) {
    const int border = Rules::of(model, false).border;
    const Tiling tiling({}, {capacity.rows + border, capacity.columns + border});
    recording_ = CellSweep<ExecutionSpace>(instance, fixed_.batch).record(size.pairs, tiling);
  }
}

template <class ExecutionSpace>
Engine<ExecutionSpace>::~Engine() {
  const OnGpuOf<ExecutionSpace> on_gpu(instance_);
  instance_.fence();
}

template <class ExecutionSpace>
PairLengths Engine<ExecutionSpace>::store_pairs(const Request& request) {
  const std::int64_t pairs = request.batch.shape.pairs;
  const int border = request.batch.rules.border;
  if (const StoredLengths& stored = request.batch.stored_lengths; stored.given()) {
    const Shape& shape = request.batch.shape;
    launch("softsw::count_nodes", CountNodes{stored, shape, border, nodes_.for_kernel_to_fill()});
    return {shape.rows + border, shape.columns + border};
  }
  PairLengths longest;
  nodes_.fill(instance_, pairs, [&](std::int64_t pair) {
    const PairLengths lengths = request.lengths_of(pair);
    const PairLengths nodes{lengths.rows + border, lengths.columns + border};
    longest = {bigger(longest.rows, nodes.rows), bigger(longest.columns, nodes.columns)};
    return nodes;
  });
  if (request.batch.letters.given()) {
    starts_.fill(instance_, pairs, [&](std::int64_t pair) { return request.pairing.starts(pair); });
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
  task.is_local = batch.rules.border == 0;
  task.walkers = int(smaller<std::int64_t>(request.paths_per_pair, max_walkers));
  task.keeps_tallies = gradients.open.has_data() || gradients.extend.has_data() ||
                       batch.temperature_gradient.has_data();
  task.is_double = batch.scores.match.is_double;
  task.letters = batch.letters.count;
  task.keeps_counts = batch.table_gradient.has_data();
  task.holds_products = request.factors.features > 0;
  task.holds_posterior = request.factors.has_gradients() && !gradients.match.has_data();
  return task;
}

template <class ExecutionSpace>
void Engine<ExecutionSpace>::run(const Request& request) {
  const std::int64_t pairs = request.batch.shape.pairs;
  if (pairs == 0) return clear_sums(request);
  const Task task = task_of(request, store_pairs(request));
  const Cut cut = choose_cut(strategy_, task, {nodes_.for_host(), pairs}, size_.bytes);
  const Workspace workspace(memory_.data(), task, cut);
  if (workspace.bytes() > size_.bytes) throw Error("the call does not fit the plan's workspace");

  Batch whole = request.batch;
  static_cast<Arrays&>(whole) = workspace.arrays;
  whole.nodes = workspace.nodes;
  whole.letters.starts = workspace.starts;
  whole.tiling = Tiling(cut.tile, task.longest);
  for (std::int64_t first = 0; first < pairs; first += cut.pairs) {
    Batch piece = piece_of(whole, first, smaller(cut.pairs, pairs - first));
    if (task.holds_products) piece.scores.match = workspace.products;
    if (task.holds_posterior) piece.gradients.match = workspace.posterior;
    run_piece(request, piece, first, workspace);
  }
}

template <class ExecutionSpace>
void Engine<ExecutionSpace>::clear_sums(const Request& request) const {
  const auto clear = [this](const Reals& sum, std::int64_t rows, std::int64_t columns) {
    const PairLengths extents{sum.strides.rows != 0 ? rows : 1,
                              sum.strides.columns != 0 ? columns : 1};
    if (sum.has_data()) launch("softsw::clear_sum", ClearArray{sum, extents});
  };
  const Batch& batch = request.batch;
  for (const Reals& sum :
       {batch.gradients.open, batch.gradients.extend, batch.temperature_gradient}) {
    clear(sum, batch.shape.rows, batch.shape.columns);
  }
  clear(batch.table_gradient, batch.letters.count, batch.letters.count);
  clear(request.factors.query_gradient, batch.shape.rows, request.factors.features);
  clear(request.factors.target_gradient, batch.shape.columns, request.factors.features);
}

template <class ExecutionSpace>
void Engine<ExecutionSpace>::run_piece(const Request& request, const Batch& piece,
                                       std::int64_t first, const Workspace& workspace) const {
  const Factors& factors = request.factors;
  const Reals queries = factors.queries.from_pair(first);
  const Reals targets = factors.targets.from_pair(first);
  const bool host_knows_nodes = !piece.stored_lengths.given();
  const auto multiply_if_wanted = [&](const Products& products) {
    if (factors.features == 0 || !products.result.has_data()) return;
    multiply(instance_, products,
             {piece.shape, factors.features, piece.nodes,
              host_knows_nodes ? nodes_.for_host() + first : nullptr, piece.rules.border,
              piece.is_first_piece});
  };
  multiply_if_wanted(
      {queries, transposed(targets), piece.scores.match, Axis::query, Axis::target, Axis::feature});
  if (piece.goal == Goal::score) return sweep(piece, Pass::forward, workspace);
  if (piece.decodes()) return decode(piece, workspace, request.paths_per_pair);

  differentiate(piece, workspace);
  const Reals& posterior = piece.gradients.match;
  multiply_if_wanted({posterior, targets, factors.query_gradient.from_pair(first), Axis::query,
                      Axis::feature, Axis::target});
  multiply_if_wanted({transposed(posterior), queries, factors.target_gradient.from_pair(first),
                      Axis::target, Axis::feature, Axis::query});
}

template <class ExecutionSpace>
void Engine<ExecutionSpace>::differentiate(const Batch& batch, const Workspace& workspace) const {
  sweep(batch, Pass::forward, workspace);
  launch("softsw::clear_outputs", EachRow<ClearOutputs>{{batch}, threads_per_row<ExecutionSpace>});
  if (batch.temperature.has_data() || batch.walks()) {
    launch("softsw::start_walkers", StartWalkers{batch});
  }
  sweep(batch, Pass::backward, workspace);
  if (batch.table_gradient.has_data()) {
    launch("softsw::sum_row_counts", SumRowCounts{batch});
    launch("softsw::write_table_gradient", WriteTableGradient{batch});
  }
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
    if (batch.targets.scales_span_cost) {
      launch("softsw::find_row_peaks", FindRowPeaks{posterior});
      launch("softsw::choose_span_factors", ChooseSpanFactors{posterior});
    }
    launch("softsw::posterior_to_gains",
           EachRow<PosteriorToGains>{
               {posterior, batch.targets.span_cost, batch.targets.scales_span_cost},
               threads_per_row<ExecutionSpace>});
    batch.scores.match = workspace.gains;
    batch.letters = {};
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
  launch_items(instance_, name, kernel);
}

#define SOFTSW_INSTANTIATE(Space, name) template class Engine<Space>;
SOFTSW_FOR_EACH_BACKEND(SOFTSW_INSTANTIATE)

}  // namespace softsw::detail
