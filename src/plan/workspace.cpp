#include "plan/workspace.hpp"

#include "sources/front.hpp"
#include "sweep/simd/passes.hpp"
#include "sweep/warp/call.hpp"
#include "tile/traceback.hpp"

#include <algorithm>
#include <utility>

namespace softsw::detail {
namespace {

std::int64_t stored_bytes(const Task& task) {
  return task.goal == Goal::hessian_product ? sizeof(Wide<double, 1, true>) : sizeof(Wide<double>);
}

std::int64_t simd_scratch_bytes(const Task& task, TileSize tile) {
  constexpr std::int64_t lanes = register_lanes<double>;
  const ScratchNeed need{tile.rows, tile.columns, task.states, lanes * stored_bytes(task),
                         lanes * std::int64_t{sizeof(double)}};
  if (task.goal == Goal::score)
    return simd_loader_bytes(need, task.letters, false) + need.edges(true);
  // A tile that is held whole is computed once less, as long as it stays in cache.
  constexpr std::int64_t cached_bytes = 4400 << 10;
  constexpr int least_strip = 16;
  return simd_loader_bytes(need, task.letters, true) + need.backward(true) +
         bigger(need.strips(least_strip), smaller(need.strips(tile.rows), cached_bytes));
}

constexpr std::int64_t alignment = 64;

}  // namespace

Workspace::Workspace(std::byte* memory, const Task& task, const Cut& cut)
    : method(task.method),
      has_windows(task.has_windows && task.shape.columns > window_pitch(cut.tile)),
      memory_(memory),
      pairs_(cut.pairs),
      pairs_innermost_(task.has_pairs_innermost) {
  const Tiling tiling = task.tiling(cut.tile);
  nodes = take<PairLengths>(task.capacity.pairs);
  if (task.capacity.letters > 0) starts = take<PairIndex>(task.capacity.pairs);
  if (is_by_cell(task.method)) block = take<BackwardData>(1);
  if (task.method == Method::gpu_warps) {
    is_done = take<bool>(pairs_, tiling.longest_diagonal());
  } else if (!is_by_cell(task.method)) {
    tiles = take<Tile>(pairs_, tiling.longest_diagonal());
  }
  if (!is_by_cell(task.method)) take_scratch(task, tiling.largest(), cut.executors);
  if (task.holds_products) products = take_matrices(task, cut.tile, task.is_double);
  if (task.holds_posterior) posterior = take_matrices(task, cut.tile, task.is_double);
  take_forward(task, tiling);
  if (task.goal != Goal::score) take_backward(task, tiling);
}

void Workspace::take_scratch(const Task& task, TileSize tile, std::int64_t executors) {
  const WarpNeed need{task.computation(), task.states, task.counts_gaps, tile};
  std::int64_t each = 0;
  if (task.method == Method::simd) each = simd_scratch_bytes(task, tile);
  if (task.method == Method::vector_warps) {
    const auto [least, usual] = scratch_of_vector_warp(need);
    each = bigger(least, usual) + alignment;
  }
#ifdef SOFTSW_HAS_GPU
  if (task.method == Method::gpu_warps) {
    const auto [least, usual] = scratch_of_gpu_warp(need);
    // A long pair's checkpoints take enough.
    const bool is_long = task.tiling(tile).longest_diagonal() > 8;
    const std::int64_t further = is_long ? smaller<std::int64_t>(usual, 768 << 10) : usual;
    each = divide_up(least + (executors - 1) * further, bigger<std::int64_t>(executors, 1)) +
           2 * alignment;
  }
#endif
  each = divide_up(each, alignment) * alignment;
  scratch = {take(executors, each), executors, each};
}

void Workspace::take_forward(const Task& task, const Tiling& tiling) {
  const auto [rows, columns] = task.longest;
  const std::int64_t number = stored_bytes(task);
  const bool keeps_levels = task.goal != Goal::score;
  const auto [height, width] = tiling.size();
  // An edge is only stored where a tile lies beyond it, or where a path may end.
  if (tiling.down() > 1) {
    data.forward.edges.columns =
        take_slots(columns, task.states * number, keeps_levels ? tiling.down() - 1 : 1,
                   task.band_width + 2 * width - height);
  }
  if (tiling.across() > 1 || keeps_levels) {
    data.forward.edges.rows =
        take_slots(rows, (task.states + 2) * number, keeps_levels ? tiling.across() : 1,
                   task.band_width + 2 * height - (task.is_local ? 0 : width));
  }
  if (!tiling.is_one_tile())
    data.forward.block_sums = take_slots(
        task.is_fast ? tiling.across() : divide_up(columns, sum_block_columns<float>), number);
}

void Workspace::take_backward(const Task& task, const Tiling& tiling) {
  const auto [rows, columns] = task.longest;
  const Shape& shape = task.shape;
  const std::int64_t number = stored_bytes(task);
  data.forward.totals = take_slots(1, number);
  data.tracebacks.states = take_slots(task.tracebacks, sizeof(Traceback<Wide<double>>));
  if (task.goal == Goal::samples || task.goal == Goal::best_path) return;

  if (tiling.down() > 1) data.gradients.edges.columns = take_slots(columns, task.states * number);
  if (tiling.across() > 1) data.gradients.edges.rows = take_slots(rows, (task.states + 1) * number);
  if (task.counts_gaps) {
    data.gradients.row_counts = take_slots(shape.rows + 1, sizeof(GapCounts<double>));
    data.gradients.column_counts = take_slots(shape.columns + 1, sizeof(GapCounts<double>));
    pair_counts = take_slots(1, sizeof(GapCounts<double>));
    running_counts = take<GapCounts<double>>(bigger(shape.rows, shape.columns) + 1);
  }
  if (task.counts_letters) {
    data.gradients.matches.row_letters = take_slots(task.letters, sizeof(double), shape.rows);
    pair_letters = take_slots(task.letters, sizeof(double), task.letters);
    running_letters = take<double>(task.letters, task.letters);
  }
  if (task.goal != Goal::accurate_path) return;
  gains = take_matrices(task, tiling.size(), true);
  peaks = take_slots(1 + shape.rows, sizeof(double));
}

ArrayRef Workspace::take_matrices(const Task& task, TileSize tile, bool is_double) {
  const auto [pairs, rows, columns] = task.shape;
  if (rows == 0 || columns == 0) return {nullptr, {}, 0, is_double};
  const std::int64_t pitch =
      has_windows ? window_pitch(tile) : smaller(columns, task.band_width + 1 + 2 * band_margin);
  const std::int64_t cells = (rows - 1) * pitch + columns;
  return {take(pairs_, cells, is_double ? 8 : 4), {cells, pitch, 1}, 0, is_double};
}

template <class T>
T* Workspace::take(std::int64_t count, std::int64_t length, std::int64_t item_bytes) {
  const std::int64_t offset = bytes_;
  if (double(bytes_) + double(count) * double(length) * double(item_bytes) >= too_many_bytes) {
    bytes_ = too_many_bytes;
    return nullptr;
  }
  bytes_ += divide_up(count * length * item_bytes, alignment) * alignment;
  return memory_ == nullptr ? nullptr : reinterpret_cast<T*>(memory_ + offset);
}

Slots Workspace::take_slots(std::int64_t length, std::int64_t item_bytes, std::int64_t levels,
                            std::int64_t pitch) {
  const std::int64_t level_items = levels > 1 ? std::clamp<std::int64_t>(pitch, 0, length) : 0;
  const std::int64_t items = levels > 0 ? (levels - 1) * level_items + length : 0;
  std::byte* first = take(pairs_, items, item_bytes);
  if (first == nullptr) return {};
  if (pairs_innermost_) {
    return {first, item_bytes, level_items * pairs_ * item_bytes, pairs_ * item_bytes};
  }
  return {first, items * item_bytes, level_items * item_bytes, item_bytes};
}

}  // namespace softsw::detail
