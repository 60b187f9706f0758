#include "plan/workspace.hpp"

#include "sources/due_blocks.hpp"
#include "sweep/simd/passes.hpp"
#include "tile/traceback.hpp"

#include <algorithm>
#include <utility>

namespace softsw::detail {
namespace {

std::int64_t stored_bytes(const Demand& demand) {
  return demand.how.goal == Goal::hessian_product ? sizeof(Wide<double, 1, true>)
                                                  : sizeof(Wide<double>);
}

std::int64_t simd_scratch_bytes(const Demand& demand, TileSize tile) {
  constexpr std::int64_t lanes = register_lanes<double>;
  const ScratchNeed need{tile.rows, tile.columns, demand.states, lanes * stored_bytes(demand),
                         lanes * std::int64_t{sizeof(double)}};
  if (demand.how.goal == Goal::score)
    return simd_loader_bytes(need, demand.shape.letters, false) + need.edges(true);
  // A tile that is held whole is computed once less, as long as it stays in cache.
  constexpr std::int64_t cached_bytes = 4400 << 10;
  constexpr int least_strip = 16;
  return simd_loader_bytes(need, demand.shape.letters, true) + need.backward(true) +
         bigger(need.strips(least_strip), smaller(need.strips(tile.rows), cached_bytes));
}

/// For any temperature and variant, so that a call needs no more than its plan has.
WarpScratch warp_scratch(Demand demand, const Choice& choice, TileSize tile) {
  const bool is_gpu = choice.backend.is_gpu;
  WarpScratch all;
  const Variant widest = std::max(demand.forward, Variant::general);
  for (const Variant variant : {widest, Variant::matrices, Variant::sequences}) {
    demand.forward = demand.backward = variant;
    bool is_first = true;
    for (const Kernel& kernel : kernels_for(demand, choice, true)) {
#ifdef SOFTSW_HAS_GPU
      const auto own =
          (is_gpu ? scratch_of_gpu_warp : scratch_of_cpu_warp)(kernel, demand.states, tile);
#else
      const auto own = scratch_of_cpu_warp(kernel, demand.states, tile);
#endif
      // A GPU leaves out a kernel that has no room, if there is another.
      if (!is_gpu || !may_fail(kernel.number)) all.least = bigger(own.least, all.least);
      // Only the first kernel of the last pass is given room to do its best.
      const bool is_in_last_pass =
          (kernel.work == Work::forward) == (demand.how.goal == Goal::score);
      if (is_in_last_pass && std::exchange(is_first, false))
        all.usual = bigger(own.usual, all.usual);
    }
    if (!is_gpu || widest > Variant::general) break;
  }
  return all;
}

constexpr std::int64_t alignment = 64;

}  // namespace

Workspace::Workspace(std::byte* memory, const Demand& demand, const Choice& choice)
    : has_windows(choice.has_windows && demand.shape.columns > window_pitch(choice.tile)),
      memory_(memory),
      pairs_(choice.pairs),
      // For neighbouring threads that take the same node of neighbouring pairs.
      pairs_innermost_(choice.executor == Executor::cell &&
                       (choice.backend.is_gpu || demand.how.goal != Goal::score)) {
  const Tiling tiling = demand.tiling(choice.tile);
  nodes = take<PairLengths>(demand.capacity.pairs);
  if (demand.capacity.letters > 0) starts = take<PairIndex>(demand.capacity.pairs);
  if (choice.executor == Executor::cell) {
    block = take<BackwardData>(1);
  } else if (choice.backend.is_gpu) {
    tile_states = take<TileState>(pairs_, tiling.longest_diagonal());
  } else {
    tiles = take<Tile>(pairs_, tiling.longest_diagonal());
  }
  if (choice.workers > 0) take_scratch(demand, choice, tiling.largest());
  const std::int64_t pitch = has_windows ? window_pitch(choice.tile) : demand.held_columns();
  if (demand.has_embeddings())
    products = take_matrices(demand.shape, pitch, demand.how.has_doubles);
  if (demand.holds_posterior)
    posterior = take_matrices(demand.shape, pitch, demand.how.has_doubles);
  if (demand.has_given_paths) given_paths = take<double>(pairs_, 3);
  take_forward(demand, tiling, choice.is_fast);
  if (demand.how.goal != Goal::score) take_backward(demand, tiling);
}

void Workspace::take_scratch(const Demand& demand, const Choice& choice, TileSize tile) {
  std::int64_t each = 0;
  if (choice.executor == Executor::simd) {
    each = simd_scratch_bytes(demand, tile);
  } else if (const auto [least, usual] = warp_scratch(demand, choice, tile);
             !choice.backend.is_gpu) {
    each = bigger(least, usual) + alignment;
  } else if (choice.has_teams) {
    each = bigger(least, usual) + 4 * alignment;
  } else {
    // A long pair's checkpoints take enough.
    const bool is_long = demand.tiling(tile).longest_diagonal() > 8;
    const std::int64_t further = is_long ? smaller<std::int64_t>(usual, 768 << 10) : usual;
    each = divide_up(least + (choice.workers - 1) * further, choice.workers) + 2 * alignment;
  }
  each = divide_up(each, alignment) * alignment;
  scratch = {take(choice.workers, each), choice.workers, each};
}

void Workspace::take_forward(const Demand& demand, const Tiling& tiling, bool is_fast) {
  const auto [rows, columns] = demand.longest;
  const std::int64_t number = stored_bytes(demand);
  const bool keeps_levels = demand.how.goal != Goal::score;
  const auto [height, width] = tiling.size();
  // An edge is only stored where a tile lies beyond it, or where a path may end.
  if (tiling.down() > 1) {
    data.forward.edges.columns =
        take_slots(columns, demand.states * number, keeps_levels ? tiling.down() - 1 : 1,
                   demand.band_width + 2 * width - height);
  }
  if (tiling.across() > 1 || keeps_levels) {
    data.forward.edges.rows =
        take_slots(rows, (demand.states + 2) * number, keeps_levels ? tiling.across() : 1,
                   demand.band_width + 2 * height - (demand.is_local ? 0 : width));
  }
  if (!tiling.is_one_tile())
    data.forward.block_sums = take_slots(
        is_fast ? tiling.across() : divide_up(columns, sum_block_columns<float>), number);
}

void Workspace::take_backward(const Demand& demand, const Tiling& tiling) {
  const auto [rows, columns] = demand.longest;
  const Capacity& shape = demand.shape;
  const std::int64_t number = stored_bytes(demand);
  data.forward.totals = take_slots(1, number);
  data.tracebacks.states = take_slots(demand.tracebacks, sizeof(Traceback<Wide<double>>));
  if (demand.how.goal == Goal::samples || demand.how.goal == Goal::best_path) return;

  if (tiling.down() > 1) data.gradients.edges.columns = take_slots(columns, demand.states * number);
  if (tiling.across() > 1)
    data.gradients.edges.rows = take_slots(rows, (demand.states + 1) * number);
  if (demand.counts_gaps) {
    const std::int64_t bytes = (counted_kinds(demand.states) + 1) * std::int64_t{sizeof(double)};
    data.gradients.row_counts = take_slots(shape.rows + 1, bytes);
    data.gradients.column_counts = take_slots(shape.columns + 1, bytes);
    pair_counts = take_slots(1, bytes);
    const int gradients = demand.states == general_states ? Transition::count + 3 : 3;
    running_counts = take<double>(bigger(shape.rows, shape.columns) + 1, gradients);
  }
  if (demand.counts_letters) {
    data.gradients.matches.row_letters =
        take_slots(demand.shape.letters, sizeof(double), shape.rows);
    pair_letters = take_slots(demand.shape.letters, sizeof(double), demand.shape.letters);
    running_letters =
        take<double>(shape.letters, bigger(shape.letters, shape.has_profiles ? shape.rows : 0));
  }
  if (demand.how.goal != Goal::accurate_path) return;
  peaks = take_slots(1 + shape.rows, sizeof(double));
  std::int64_t pitch = demand.held_columns();
  if (demand.has_sparse_gains()) {
    const std::int64_t room = room_for_matches(usual_least_probability, shape.columns);
    const Shape strides{shape.rows * room, room, 1};
    sparse = {{take<std::int32_t>(pairs_, shape.rows), {shape.rows, 1, 0}},
              {take<std::int32_t>(pairs_, strides.pairs), strides},
              {take<float>(pairs_, strides.pairs), strides, 0, false},
              usual_least_probability,
              room};
    // The tiles of an anti-diagonal then have places of their own. Cells have no window.
    if (tiling.size().columns > 1)
      pitch = smaller<std::int64_t>(pitch, 2 * tiling.size().columns + 16);
  }
  gains = take_matrices(shape, pitch, true);
}

ArrayRef Workspace::take_matrices(const Shape& shape, std::int64_t pitch, bool is_double) {
  const auto [pairs, rows, columns] = shape;
  if (rows == 0 || columns == 0) return {nullptr, {}, 0, is_double};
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
