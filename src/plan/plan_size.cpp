#include "plan/plan_size.hpp"

#include "model/names.hpp"
#include "plan/checks.hpp"
#include "plan/partition.hpp"
#include "plan/strip_workspace.hpp"
#include "plan/workspace.hpp"

#include <algorithm>
#include <limits>
#include <utility>

namespace softsw::detail {
namespace {

/// Larger pieces than these gain no speed.
constexpr std::size_t ample_on_cpu = 256 << 20;
constexpr std::size_t ample_on_gpu = 1024 << 20;

std::string size_text(std::size_t bytes) {
  const bool is_large = bytes > std::size_t{10} << 20;
  return std::to_string(bytes) + " bytes (" +
         std::to_string(divide_up(std::int64_t(bytes), is_large ? 1 << 20 : 1 << 10)) +
         (is_large ? "M)" : "K)");
}

void check_capacity(const Capacity& capacity, const Backend& backend, Schedule schedule) {
  if (std::min({capacity.pairs, capacity.rows, capacity.columns, capacity.letters,
                capacity.features, capacity.length_difference}) < 0) {
    refuse("the shape ", text_of(capacity), " has a negative extent");
  }
  if (capacity.letters > max_letters) {
    refuse("a table has at most ", max_letters, " letters, not ", capacity.letters);
  }
  // In double, which cannot overflow here.
  const auto extent = [](std::int64_t length) { return double(length) + 1; };
  if (extent(capacity.pairs) * extent(capacity.rows) * extent(capacity.columns) > 0x1p62) {
    refuse("the shape ", text_of(capacity), " has more than 2^62 cells");
  }
  const bool is_by_cell = executor_for(backend, schedule) == Executor::cell;
  const Tiling tiling({}, {capacity.rows, capacity.columns});
  // A recorded launch takes several hundred bytes.
  constexpr std::int64_t max_recorded_launches = 1 << 20;
  if (schedule == Schedule::graph && tiling.diagonals() > max_recorded_launches) {
    refuse("the graph schedule records at most ", max_recorded_launches,
           " launches, and the shape ", text_of(capacity), " needs ", tiling.diagonals(),
           ": choose another schedule");
  }
  if (is_by_cell && tiling.diagonals() >= std::numeric_limits<int>::max()) {
    refuse("the shape ", text_of(capacity),
           " has 2^31 diagonals of cells: choose another schedule");
  }
  if (backend.is_gpu && !is_by_cell &&
      capacity.pairs * (tiling.longest_diagonal() / smallest_tile_side + 1) >
          std::numeric_limits<int>::max()) {
    refuse("the shape ", text_of(capacity),
           " needs over 2^31 tiles in one launch: split the batch");
  }
}

/// The most that a call for this goal may need.
Demand worst_demand(const PlanSettings& plan, Goal goal) {
  const Capacity& capacity = plan.capacity;
  const Rules rules = Rules::of(plan.options.model, true);
  Demand demand{plan.options,
                {goal, plan.is_double},
                capacity,
                capacity,
                {capacity.rows + rules.border, capacity.columns + rules.border},
                bigger<std::int64_t>(capacity.pairs, 1)};
  demand.is_local = rules.border == 0;
  demand.band = band_for(capacity, rules);
  demand.band_width = rules.band.width() +
                      smaller(capacity.length_difference, bigger(capacity.rows, capacity.columns));
  demand.counts_gaps = goal == Goal::gradients || goal == Goal::hessian_product;
  demand.has_given_paths = !demand.how.decodes();
  demand.counts_letters = demand.counts_gaps && capacity.letters > 0;
  demand.holds_posterior = demand.counts_gaps && capacity.features > 0;
  demand.tracebacks = goal == Goal::samples || goal == Goal::accurate_path ? max_tracebacks : 1;
  return demand;
}

/// A fast choice gets room only if the limit has that.
void make_room(PlanSize& size, const Demand& demand, const Choice& outline) {
  std::size_t bytes = demand.options.memory_limit;
  if (bytes == std::numeric_limits<std::size_t>::max()) {
    const bool has_gpu_warps = outline.backend.is_gpu && outline.executor == Executor::warp;
    const std::size_t ample = has_gpu_warps ? ample_on_gpu : ample_on_cpu;
    const TileSize tile = preferred_tile(demand, outline, {}, ample);
    bytes = bigger(ample, bytes_for_one_pair(demand, outline, tile));
  }
  const Choice choice = partitioned(demand, outline, {}, bytes);
  if (choice.is_fast && bytes_of(demand, choice) > bytes) return;
  size = {bigger(size.tile_bytes, bytes_of(demand, choice)), smaller(size.pairs, choice.pairs)};
}

/// They are for the plan's own shape, and never decide its pieces.
void make_room_for_teams(PlanSize& size, Demand demand, const Choice& fast) {
  if (demand.shape.letters > 0 || demand.band.is_bounded() || demand.forward > Variant::general)
    return;
  demand.forward = demand.backward = Variant::matrices;
  const auto teams = team_outline(demand, fast);
  if (!teams) return;
  const std::size_t limit = smaller(demand.options.memory_limit, ample_on_gpu);
  // A posterior alone keeps less of each node.
  for (const bool counts_gaps : {false, demand.counts_gaps}) {
    demand.counts_gaps = counts_gaps;
    const std::size_t bytes = bytes_of(demand, partitioned(demand, *teams, {}, limit));
    if (bytes <= limit) size.tile_bytes = bigger(size.tile_bytes, bytes);
  }
}

std::vector<Variant> variants_beside_general(const PlanSettings& plan) {
  std::vector<Variant> variants;
  if (plan.capacity.has_profiles) variants.push_back(Variant::general);
  if (has(plan.operations, Operations::transitions)) variants.push_back(Variant::transitions);
  if (has(plan.operations, warping_operation)) variants.push_back(Variant::warping);
  return variants;
}

void make_room_in_each_precision(PlanSize& size, const Backend& backend, Demand demand) {
  const Choice exact = exact_outline(backend, demand, demand.options.memory_limit);
  make_room(size, demand, exact);
  const auto fast = fast_outline(demand, exact);
  if (!fast) return;
  make_room(size, demand, *fast);
  make_room_for_teams(size, demand, *fast);
  // A posterior alone keeps less of each node, and so may take larger tiles.
  if (std::exchange(demand.counts_gaps, false)) make_room(size, demand, *fast);
}

}  // namespace

void check_settings(const Backend& backend, const PlanSettings& plan) {
  const auto& [model, schedule, memory_limit, precision] = plan.options;
  if (name_of(precision, precision_names).empty())
    refuse("there is no precision number ", int(precision));
  if (name_of(schedule, schedule_names).empty() && schedule != warps_schedule)
    refuse("there is no schedule number ", int(schedule));
  check_model(model);
  check_capacity(plan.capacity, backend, schedule);
}

Band band_for(const Capacity& capacity, const Rules& rules) {
  if (!rules.band.is_bounded()) return {};
  return {rules.band.lowest - smaller(capacity.length_difference, capacity.rows),
          rules.band.highest + smaller(capacity.length_difference, capacity.columns)};
}

PlanSize size_plan(const Backend& backend, const PlanSettings& plan) {
  check_settings(backend, plan);
  const Capacity& capacity = plan.capacity;
  const std::size_t limit = plan.options.memory_limit;
  PlanSize size{0, bigger<std::int64_t>(capacity.pairs, 1)};
  for (const auto& [operation, goal] :
       {std::pair(Operations::score, Goal::score),
        std::pair(Operations::gradients, Goal::gradients),
        std::pair(Operations::hessian_product, Goal::hessian_product),
        std::pair(Operations::paths, Goal::samples),
        std::pair(Operations::accurate_paths, Goal::accurate_path)}) {
    if (!has(plan.operations, operation)) continue;
    Demand demand = worst_demand(plan, goal);
    make_room_in_each_precision(size, backend, demand);
    // Temperatures by pair get room only if the limit has that.
    demand.needs_warps = true;
    PlanSize more = size;
    if (!backend.is_gpu) make_room_in_each_precision(more, backend, demand);
    if (more.tile_bytes <= limit) size = more;
    if (demand.has_sparse_gains()) {
      // Likewise smaller batches, which hold their posteriors whole.
      more.tile_bytes = size.tile_bytes + most_dense_gains * sizeof(double);
      size.tile_bytes = bigger(size.tile_bytes, smaller(more.tile_bytes, limit));
    }
    for (const Variant variant : variants_beside_general(plan)) {
      demand.forward = demand.backward = variant;
      demand.states = variant == Variant::transitions ? general_states : 3;
      demand.how.keeps_to_doubles = variant != Variant::general;
      make_room_in_each_precision(size, backend, demand);
    }
  }
  if (size.tile_bytes >= Workspace::too_many_bytes) {
    refuse("the workspace for this shape would not fit in any memory");
  }
  if (size.tile_bytes > limit) {
    refuse("the memory limit of ", limit, " bytes is too small for pairs of ", capacity.rows, " x ",
           capacity.columns, ": ", size_text(size.tile_bytes), " would do");
  }
  if (takes_strips(plan.options, capacity.letters) && !plan.is_double && capacity.pairs > 1) {
    size.tile_bytes += -size.tile_bytes % alignof(ProfileRow);
    size.strip_bytes = StripWorkspace(nullptr, backend, capacity).bytes;
  }
  return size;
}

}  // namespace softsw::detail
