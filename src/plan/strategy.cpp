#include "plan/strategy.hpp"

#include "plan/checks.hpp"
#include "sweep/simd/passes.hpp"
#include "sweep/warp/call.hpp"

#include <algorithm>
#include <array>
#include <limits>
#include <optional>
#include <string>
#include <utility>

namespace softsw::detail {
namespace {

constexpr int usual_side = 128;
/// For few pairs, which would leave lanes and threads idle.
constexpr std::array<TileSize, 4> smaller_tiles{{{64, 128}, {64, 64}, {32, 64}, {32, 32}}};
/// A path leaves more of these alone, and their nodes stay in cache.
constexpr TileSize traced_tile{64, 128};
/// As measured, a tile's edges cost as much as so many more rows and columns.
constexpr int rows_for_edges = 4;
constexpr int columns_for_edges = 32;

/// For warps, from the largest. Shorter tiles lose more to the first and last steps of a panel.
constexpr std::array<TileSize, 5> warp_tiles{
    {{256, 256}, {256, 128}, {128, 128}, {64, 128}, {32, 128}}};
/// For pairs of few rows or columns.
constexpr int thin_side = 48;
/// Of a warp's scratch. Only part of it needs to stay in cache, as the last panel is seldom full.
constexpr std::int64_t max_whole_pair_bytes = 5000 << 10;
/// So many of a GPU's threads make room for one warp of ours, with its registers.
constexpr int gpu_threads_a_warp = 4 * gpu_warp_width;

/// With no limit, larger pieces than this gain no speed.
std::size_t ample_bytes(const Strategy& strategy) {
  return std::size_t{strategy.method == Method::gpu_warps ? 1024U : 256U} << 20;
}

/// A pair whose checkpoints would take more gets the largest tiles.
constexpr std::int64_t many_tiles = 2048;

std::size_t bytes_of(const Task& task, const Cut& cut) {
  return Workspace(nullptr, task, cut).bytes();
}

constexpr TileSize square(int side) { return {side, side}; }

std::int64_t warps_at_once(const Strategy& strategy) {
  return strategy.method == Method::gpu_warps ? strategy.threads / gpu_threads_a_warp
                                              : strategy.threads;
}

/// As many as these pairs can keep busy.
std::int64_t useful_executors(const Strategy& strategy, const Task& task, TileSize tile,
                              std::int64_t pairs) {
  const std::int64_t tiles = pairs * task.tiling(tile).longest_diagonal();
  if (task.method == Method::simd) {
    const int for_each =
        is_worth_a_thread(task.tiling(tile).largest()) ? 1 : register_lanes<double>;
    return smaller(strategy.threads, divide_up(tiles, for_each));
  }
  return is_by_cell(task.method) ? 0 : smaller(tiles, warps_at_once(strategy));
}

/// An estimate of a pass's time. On each diagonal the last round leaves half of the lanes idle.
double cost_of(TileSize tile, const Task& task, const Lengths& lengths, std::int64_t lanes) {
  const Tiling tiling = task.tiling(tile);
  double tiles = 0;
  for (std::int64_t pair = 0; pair < task.max_pairs; ++pair) {
    tiles += double((lengths.given() ? Tiling(tile, lengths[pair], task.band) : tiling).tiles());
  }
  const auto diagonals = double(tiling.diagonals());
  const int more_rows = has_warps(task.method) ? gpu_warp_width : rows_for_edges;
  return bigger(diagonals, tiles / double(lanes) + diagonals / 2) *
         (tiling.largest().rows + more_rows) * (tiling.largest().columns + columns_for_edges);
}

/// A pair that is one tile has no edges to pass on, and its derivatives take one sweep less.
bool fits_whole(const Strategy& strategy, const Task& task, TileSize whole, std::int64_t at_once,
                std::size_t bytes) {
  const std::int64_t pairs = smaller(task.max_pairs, at_once);
  return task.tiling(whole).is_one_tile() &&
         bytes_of(task, {whole, pairs, useful_executors(strategy, task, whole, pairs)}) <= bytes;
}

/// Whole pairs must keep four threads in five busy, and their nodes must stay in cache. A score
/// would gain too little to risk that a whole pair starts again in wider numbers.
bool suits_whole_warps(const Strategy& strategy, const Task& task, std::size_t bytes) {
  const TileSize whole = square(max_fast_tile_side);
  const std::int64_t places = divide_up(task.max_pairs, strategy.threads) * strategy.threads;
  return task.goal != Goal::score && task.max_pairs * 5 >= places * 4 && !task.holds_products &&
         fits_whole(strategy, task, whole, strategy.threads, bytes) &&
         Workspace(nullptr, task, {whole, 1, 1}).scratch.bytes_each <= max_whole_pair_bytes;
}

TileSize preferred_warp_tile(const Strategy& strategy, const Task& task, const Lengths& lengths,
                             std::size_t bytes) {
  // No tile is wider than a sum block, but only the exact sums of the local mode have those.
  const bool is_narrow = task.computation().arithmetic() == Arithmetic::single_precision;
  const bool is_free = task.method == Method::vector_warps && task.is_fast;
  if (is_free && !task.band.is_bounded()) {
    if (task.longest.rows <= thin_side) return {thin_side, max_fast_tile_side};
    if (task.longest.columns <= thin_side) return {max_fast_tile_side, thin_side};
    if (suits_whole_warps(strategy, task, bytes)) return square(max_fast_tile_side);
  }
  const int border = is_free && !task.is_local ? 1 : 0;
  const auto fitted = [&](TileSize tile) {
    // Only a pair's last panel may have a lane that is partly filled.
    const bool is_alone = task.longest.columns <= tile.columns + border;
    return TileSize{tile.rows + border, tile.columns + (is_alone ? border : 0)};
  };

  const std::int64_t warps = warps_at_once(strategy);
  TileSize best = fitted(warp_tiles[is_narrow ? 1 : 0]);
  if (task.max_pairs >= warps) return best;
  // The derivatives of a single tile take one sweep less.
  const auto cost = [&](TileSize tile) {
    const bool is_whole = task.goal != Goal::score && task.tiling(tile).is_one_tile();
    return cost_of(tile, task, lengths, warps) * (is_whole ? 0.7 : 1);
  };
  for (const TileSize tile : warp_tiles) {
    if (tile.columns <= best.columns && cost(fitted(tile)) < cost(best)) best = fitted(tile);
  }
  return best;
}

/// Outside the local mode, weights would fade too far for Plain numbers along so long a border.
bool suits_whole_lanes(const Strategy& strategy, const Task& task, std::size_t bytes) {
  return (task.goal == Goal::gradients || task.goal == Goal::hessian_product) && task.is_local &&
         fits_whole(strategy, task, square(max_tile_side),
                    strategy.threads * register_lanes<double>, bytes);
}

TileSize preferred_tile(const Strategy& strategy, const Task& task, const Lengths& lengths,
                        std::size_t bytes) {
  if (is_by_cell(task.method)) return square(1);
  TileSize best = square(usual_side);
  if (task.goal != Goal::score && task.tiling(best).tiles() > many_tiles) {
    return square(max_tile_side);
  }
  if (!strategy.fits_tiles) return best;
  if (has_warps(task.method)) return preferred_warp_tile(strategy, task, lengths, bytes);
  // A narrow band has too few tiles on a diagonal to fill lanes, so each gets a warp.
  if (task.band.is_bounded() && task.max_pairs < strategy.threads) return best;
  const std::int64_t lanes = strategy.threads * TilesInLanes::tiles_at_once(task.computation());
  if (task.max_pairs >= lanes * 3 / 4) {
    if (task.only_traces && !task.tiling(best).is_one_tile()) return traced_tile;
    return suits_whole_lanes(strategy, task, bytes) ? square(max_tile_side) : best;
  }
  double least = cost_of(best, task, lengths, lanes);
  for (const TileSize tile : smaller_tiles) {
    const double cost = cost_of(tile, task, lengths, lanes);
    if (cost < least) best = tile;
    least = smaller(cost, least);
  }
  return best;
}

/// The preferred tile if one pair then fits, and otherwise the one that takes the least memory.
TileSize choose_tile(const Strategy& strategy, const Task& task, const Lengths& lengths,
                     std::size_t bytes) {
  const auto least_bytes = [&](TileSize tile) {
    return bytes_of(task,
                    {tile, 1, smaller<std::int64_t>(useful_executors(strategy, task, tile, 1), 1)});
  };
  TileSize best = preferred_tile(strategy, task, lengths, bytes);
  if (is_by_cell(task.method) || least_bytes(best) <= bytes) return best;
  const int largest = task.goal == Goal::score ? usual_side : max_tile_side;
  for (int side = largest; side >= smallest_possible_side; side /= 2) {
    if (least_bytes(square(side)) <= bytes) return square(side);
    if (least_bytes(square(side)) < least_bytes(best)) best = square(side);
  }
  return best;
}

Cut cut_for(const Strategy& strategy, const Task& task, const Lengths& lengths, std::size_t bytes) {
  const TileSize tile = choose_tile(strategy, task, lengths, bytes);
  Cut cut{tile, task.max_pairs, useful_executors(strategy, task, tile, task.max_pairs)};
  if (bytes_of(task, cut) <= bytes) return cut;

  // An executor is of no use without a pair's memory beside it.
  while (cut.executors > 1 &&
         bytes_of(task, {tile, smaller(cut.executors, task.max_pairs), cut.executors}) > bytes) {
    cut.executors = cut.executors * 7 / 8;
  }
  std::int64_t too_many = task.max_pairs + 1;
  for (cut.pairs = 1; cut.pairs + 1 < too_many;) {
    const std::int64_t middle = cut.pairs + (too_many - cut.pairs) / 2;
    (bytes_of(task, {tile, middle, cut.executors}) <= bytes ? cut.pairs : too_many) = middle;
  }
  return cut;
}

/// Windows cost a gradient one more product, so a small pair does without them if it fits.
void choose_windows(const Strategy& strategy, Task& task, std::size_t bytes) {
  constexpr double most_whole_cells = 1 << 22;
  task.has_windows = false;
  if (!task.holds_products || is_by_cell(task.method) || task.band.is_bounded() ||
      task.computation().decodes()) {
    return;
  }
  const TileSize tile = square(usual_side);
  task.has_windows = task.goal == Goal::score ||
                     double(task.shape.rows) * double(task.shape.columns) > most_whole_cells ||
                     bytes_of(task, {tile, 1, useful_executors(strategy, task, tile, 1)}) > bytes;
  // Pairs that add to the same gradient take turns, so that the sum has one order.
  if (task.has_windows && task.shares_factor_gradient) task.max_pairs = 1;
}

/// The same task in the fast precision, if that is asked for and can serve it.
std::optional<Task> fast_task(const Strategy& strategy, Task task) {
  if (strategy.precision != Precision::fast || is_by_cell(task.method) || task.is_double ||
      task.computation().decodes()) {
    return {};
  }
  task.is_fast = true;
  if (task.method == Method::simd) task.method = Method::vector_warps;
  return task;
}

/// On a CPU, many small pairs are done sooner side by side, and so exactly.
bool gains_from_warps(const Strategy& strategy, const Task& task, Computation how) {
  if (task.method != Method::simd) return true;
  how.is_fast = true;
  how.wants_entropy = task.wants_entropy;
  if (!how.starts_fast()) return false;
  if (!strategy.fits_tiles || task.max_pairs < strategy.threads * register_lanes<double> / 2)
    return true;
  const auto [rows, columns] = task.longest;
  if (task.goal != Goal::score) return rows >= 24 && columns >= 48;
  return rows >= 48 && columns > (task.is_local ? usual_side : 64);
}

std::string size_text(std::size_t bytes) {
  const bool is_large = bytes > std::size_t{10} << 20;
  return std::to_string(bytes) + " bytes (" +
         std::to_string(divide_up(std::int64_t(bytes), is_large ? 1 << 20 : 1 << 10)) +
         (is_large ? "M)" : "K)");
}

void check_capacity(const Capacity& capacity, const Strategy& strategy) {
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
  const Tiling tiling({}, {capacity.rows, capacity.columns});
  // A recorded launch takes several hundred bytes.
  constexpr std::int64_t max_recorded_launches = 1 << 20;
  if (strategy.method == Method::recorded_cells && tiling.diagonals() > max_recorded_launches) {
    refuse("the graph schedule records at most ", max_recorded_launches,
           " launches, and the shape ", text_of(capacity), " needs ", tiling.diagonals(),
           ": choose another schedule");
  }
  if (is_by_cell(strategy.method) && tiling.diagonals() >= std::numeric_limits<int>::max()) {
    refuse("the shape ", text_of(capacity),
           " has 2^31 diagonals of cells: choose another schedule");
  }
  if (strategy.method == Method::gpu_warps &&
      capacity.pairs * (tiling.longest_diagonal() / smallest_possible_side + 1) >
          std::numeric_limits<int>::max()) {
    refuse("the shape ", text_of(capacity),
           " needs over 2^31 tiles in one launch: split the batch");
  }
}

Strategy strategy_for(const Options& options, bool on_host, std::int64_t threads) {
  const auto [model, schedule, memory_limit, precision] = options;
  if (precision != Precision::exact && precision != Precision::fast) {
    refuse("there is no precision number ", int(precision));
  }
  if (schedule == Schedule::diagonal) return {Method::cells, false, threads, precision};
  if (schedule == Schedule::graph) return {Method::recorded_cells, false, threads, precision};
  if (schedule != Schedule::automatic && schedule != Schedule::tiled &&
      schedule != warps_schedule) {
    refuse("there is no schedule number ", int(schedule));
  }
  const Method on_cpu = schedule == warps_schedule ? Method::vector_warps : Method::simd;
  return {on_host ? on_cpu : Method::gpu_warps, schedule == Schedule::automatic, threads,
          precision};
}

}  // namespace

Strategy choose_strategy(const PlanSettings& plan, bool on_host, std::int64_t threads) {
  const Strategy strategy = strategy_for(plan.options, on_host, threads);
  check_model(plan.options.model);
  check_capacity(plan.capacity, strategy);
  return strategy;
}

Cut choose_cut(const Strategy& strategy, Task& task, const Computation& how, const Lengths& lengths,
               std::size_t bytes) {
  choose_windows(strategy, task, bytes);
  task.only_traces = task.method == Method::simd && how.traces() && how.goal != Goal::accurate_path;
  if (const auto fast = fast_task(strategy, task); fast && gains_from_warps(strategy, task, how)) {
    const Cut cut = cut_for(strategy, *fast, lengths, bytes);
    if (bytes_of(*fast, cut) <= bytes) {
      task = *fast;
      return cut;
    }
  }
  return cut_for(strategy, task, lengths, bytes);
}

Band band_for(const Capacity& capacity, const Rules& rules) {
  if (!rules.band.is_bounded()) return {};
  return {rules.band.lowest - smaller(capacity.length_difference, capacity.rows),
          rules.band.highest + smaller(capacity.length_difference, capacity.columns)};
}

PlanSize size_plan(const Strategy& strategy, const PlanSettings& plan) {
  const Capacity& capacity = plan.capacity;
  const Options& options = plan.options;
  const Rules rules = Rules::of(options.model, true);
  Task task{strategy.method,
            Goal::score,
            capacity,
            capacity,
            {capacity.rows + rules.border, capacity.columns + rules.border}};
  task.max_pairs = bigger<std::int64_t>(capacity.pairs, 1);
  task.is_local = rules.border == 0;
  task.is_double = plan.is_double;
  task.band = band_for(capacity, rules);
  task.band_width = rules.band.width() +
                    smaller(capacity.length_difference, bigger(capacity.rows, capacity.columns));
  task.letters = capacity.letters;
  task.holds_products = capacity.features > 0;

  PlanSize size{0, task.max_pairs};
  for (const auto& [operation, goal] :
       {std::pair(Operations::score, Goal::score),
        std::pair(Operations::gradients, Goal::gradients),
        std::pair(Operations::hessian_product, Goal::hessian_product),
        std::pair(Operations::paths, Goal::samples),
        std::pair(Operations::accurate_paths, Goal::accurate_path)}) {
    if ((plan.operations | operation) != plan.operations) continue;
    task.goal = goal;
    task.counts_gaps = goal == Goal::gradients || goal == Goal::hessian_product;
    task.counts_letters = task.counts_gaps && task.letters > 0;
    task.holds_posterior = task.counts_gaps && task.holds_products;
    task.tracebacks = goal == Goal::samples || goal == Goal::accurate_path ? max_tracebacks : 1;
    choose_windows(strategy, task, options.memory_limit);
    const auto make_room_for = [&](const Task& each, bool is_optional) {
      std::size_t bytes = options.memory_limit;
      if (bytes == std::numeric_limits<std::size_t>::max()) {
        const TileSize tile = preferred_tile(strategy, each, {}, ample_bytes(strategy));
        bytes = bigger(ample_bytes(strategy),
                       bytes_of(each, {tile, 1, useful_executors(strategy, each, tile, 1)}));
      }
      const Cut cut = cut_for(strategy, each, {}, bytes);
      if (is_optional && bytes_of(each, cut) > bytes) return;
      size = {bigger(size.bytes, bytes_of(each, cut)), smaller(size.pairs, cut.pairs)};
    };
    make_room_for(task, false);
    if (auto fast = fast_task(strategy, task)) {
      make_room_for(*fast, true);
      // A posterior alone keeps less of each node, and so may take larger tiles.
      if (std::exchange(fast->counts_gaps, false)) make_room_for(*fast, true);
    }
  }
  if (size.bytes >= Workspace::too_many_bytes) {
    refuse("the workspace for this shape would not fit in any memory");
  }
  if (size.bytes > options.memory_limit) {
    refuse("the memory limit of ", options.memory_limit, " bytes is too small for pairs of ",
           capacity.rows, " x ", capacity.columns, ": ", size_text(size.bytes), " would do");
  }
  return size;
}

}  // namespace softsw::detail
