#include "plan/strategy.hpp"

#include "base/text.hpp"
#include "sweep/simd/passes.hpp"
#include "sweep/team/team_sweep.hpp"

#include <array>
#include <limits>
#include <string>
#include <utility>

namespace softsw::detail {
namespace {

constexpr int usual_side = 128;
/// For few pairs, which would leave lanes and threads idle.
constexpr std::array<TileSize, 4> smaller_tiles{{{64, 128}, {64, 64}, {32, 64}, {32, 32}}};
/// As measured, a tile's edges cost as much as so many more rows and columns.
constexpr int rows_for_edges = 4;
constexpr int columns_for_edges = 32;

/// With no limit, larger pieces than this gain no speed.
constexpr std::size_t ample_bytes = std::size_t{256} << 20;

/// A pair whose checkpoints would take more gets the largest tiles.
constexpr std::int64_t many_tiles = 2048;

std::size_t bytes_of(const Task& task, const Cut& cut) {
  return Workspace(nullptr, task, cut).bytes();
}

constexpr TileSize square(int side) { return {side, side}; }

/// As many as these pairs can keep busy.
std::int64_t useful_executors(const Strategy& strategy, const Task& task, TileSize tile,
                              std::int64_t pairs) {
  const std::int64_t tiles = pairs * Tiling(tile, task.longest).longest_diagonal();
  if (task.method == Method::simd) {
    return smaller(strategy.threads, divide_up(tiles, register_lanes<double>));
  }
  if (task.method != Method::teams || task.goal == Goal::score) return 0;
  return smaller(tiles, divide_up(strategy.threads, smaller(strategy.team_threads, small_team)));
}

/// An estimate of a pass's time. On each diagonal the last round leaves half of the lanes idle.
double cost_of(TileSize tile, const Task& task, const Lengths& lengths, std::int64_t lanes) {
  const Tiling tiling(tile, task.longest);
  double tiles = 0;
  for (std::int64_t pair = 0; pair < task.max_pairs; ++pair) {
    tiles += double((lengths.given() ? Tiling(tile, lengths[pair]) : tiling).tiles());
  }
  const auto diagonals = double(tiling.diagonals());
  return bigger(diagonals, tiles / double(lanes) + diagonals / 2) *
         double(smaller<std::int64_t>(tile.rows, task.longest.rows) + rows_for_edges) *
         double(smaller<std::int64_t>(tile.columns, task.longest.columns) + columns_for_edges);
}

/// A pair that is one tile has no edges to pass on, and its derivatives take one sweep less.
/// Outside the local mode, weights would fade too far for Plain numbers along so long a border.
bool suits_whole_pairs(const Strategy& strategy, const Task& task, std::size_t bytes) {
  const TileSize whole = square(max_tile_side);
  const std::int64_t pairs = smaller(task.max_pairs, strategy.threads * register_lanes<double>);
  return (task.goal == Goal::gradients || task.goal == Goal::hessian_product) && task.is_local &&
         Tiling(whole, task.longest).tiles() == 1 &&
         bytes_of(task, {whole, pairs, useful_executors(strategy, task, whole, pairs)}) <= bytes;
}

TileSize preferred_tile(const Strategy& strategy, const Task& task, const Lengths& lengths,
                        std::size_t bytes) {
  if (is_by_cell(task.method)) return square(1);
  TileSize best = square(usual_side);
  if (task.goal != Goal::score && Tiling(best, task.longest).tiles() > many_tiles) {
    return square(max_tile_side);
  }
  if (!strategy.fits_tiles) return best;
  const std::int64_t lanes =
      strategy.threads * lanes_for(Computation{task.goal, task.is_double}.arithmetic());
  if (task.max_pairs >= lanes * 3 / 4) {
    return suits_whole_pairs(strategy, task, bytes) ? square(max_tile_side) : best;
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

std::string size_text(std::size_t bytes) {
  const bool is_large = bytes > std::size_t{10} << 20;
  return std::to_string(bytes) + " bytes (" +
         std::to_string(divide_up(std::int64_t(bytes), is_large ? 1 << 20 : 1 << 10)) +
         (is_large ? "M)" : "K)");
}

}  // namespace

Strategy choose_strategy(Schedule schedule, bool on_host, std::int64_t threads) {
  if (schedule == Schedule::diagonal) return {Method::cells, false, 1, threads};
  if (schedule == Schedule::graph) return {Method::recorded_cells, false, 1, threads};
  if (schedule == small_teams_schedule && threads >= 4) {
    return {Method::teams, false, 4, threads};
  }
  if (schedule != Schedule::automatic && schedule != Schedule::tiled) {
    refuse("there is no schedule number ", int(schedule));
  }
  if (!on_host) return {Method::teams, false, large_team, threads};
  return {Method::simd, schedule == Schedule::automatic, 1, threads};
}

Cut choose_cut(const Strategy& strategy, const Task& task, const Lengths& lengths,
               std::size_t bytes) {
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

PlanSize size_plan(const Strategy& strategy, const Capacity& capacity, const Options& options,
                   Operations operations, bool is_double) {
  const Rules rules = Rules::of(options.model, true);
  Task task{strategy.method,
            Goal::score,
            capacity,
            capacity,
            {capacity.rows + rules.border, capacity.columns + rules.border}};
  task.max_pairs = bigger<std::int64_t>(capacity.pairs, 1);
  task.is_local = rules.border == 0;
  task.is_double = is_double;
  task.letters = capacity.letters;
  task.holds_products = capacity.features > 0;

  PlanSize size{0, task.max_pairs};
  for (const auto& [operation, goal] :
       {std::pair(Operations::score, Goal::score),
        std::pair(Operations::gradients, Goal::gradients),
        std::pair(Operations::hessian_product, Goal::hessian_product),
        std::pair(Operations::paths, Goal::samples),
        std::pair(Operations::accurate_paths, Goal::accurate_path)}) {
    if ((operations | operation) != operations) continue;
    task.goal = goal;
    task.counts_gaps = goal == Goal::gradients || goal == Goal::hessian_product;
    task.counts_letters = task.counts_gaps && task.letters > 0;
    task.holds_posterior = task.counts_gaps && task.holds_products;
    task.tracebacks = goal == Goal::samples || goal == Goal::accurate_path ? max_tracebacks : 1;
    std::size_t bytes = options.memory_limit;
    if (bytes == std::numeric_limits<std::size_t>::max()) {
      const TileSize tile = preferred_tile(strategy, task, {}, ample_bytes);
      bytes =
          bigger(ample_bytes, bytes_of(task, {tile, 1, useful_executors(strategy, task, tile, 1)}));
    }
    const Cut cut = choose_cut(strategy, task, {}, bytes);
    size = {bigger(size.bytes, bytes_of(task, cut)), smaller(size.pairs, cut.pairs)};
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
