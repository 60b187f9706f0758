#pragma once

// The GPU's sweep: a team takes a tile, each thread a row, one column behind the thread above it.

#include "wavefront/batch.hpp"

#include <Kokkos_Core.hpp>

#include <cstddef>
#include <cstdint>
#include <string>
#include <type_traits>
#include <utility>

namespace softsw::detail {

template <class Real, class ExecutionSpace>
class TeamKernel {
 public:
  using Team = typename Kokkos::TeamPolicy<ExecutionSpace>::member_type;

  TeamKernel(const Batch<Real>& batch, const Diagonal& diagonal)
      : batch_(batch), diagonal_(diagonal) {}

  static std::size_t scratch_bytes(int rows) {
    return Scratch<Real>::shmem_size(rows * staged_stride) + Scratch<Wide<Real>>::shmem_size(rows) +
           Scratch<Narrow<Real>>::shmem_size(max_tile_side) +
           Scratch<Wide<Real>>::shmem_size(max_tile_side);
  }

  KOKKOS_FUNCTION void operator()(const Team& team) const {
    const int pairs = int(batch_.pairs);
    const int pair = team.league_rank() % pairs;
    const int nth = team.league_rank() / pairs;
    if (!diagonal_.has(nth, batch_.lengths[pair])) return;

    const Tile tile = diagonal_.tile(nth, pair, batch_.lengths[pair]);
    const Scratch<Real> staged(team.team_scratch(0), tile.rows * staged_stride);
    const Scratch<Wide<Real>> sums(team.team_scratch(0), tile.rows);
    if constexpr (!std::is_same_v<Narrow<Real>, Wide<Real>>) {
      if (sweep<Narrow<Real>>(team, tile, staged, sums)) return;
    }
    sweep<Wide<Real>>(team, tile, staged, sums);
  }

 private:
  template <class T>
  using Scratch =
      Kokkos::View<T*, typename ExecutionSpace::scratch_memory_space, Kokkos::MemoryUnmanaged>;

  // Scores are fetched this many steps ahead. The odd stride avoids bank conflicts.
  static constexpr int staged_steps = 16;
  static constexpr int staged_stride = staged_steps + 1;

  /// Fetches the scores of the next steps. Neighbouring threads read along a row, which coalesces.
  SOFTSW_INLINE void stage(const Team& team, const Tile& tile, int first_step,
                           const Scratch<Real>& staged) const {
    Kokkos::parallel_for(Kokkos::TeamThreadRange(team, tile.rows * staged_steps), [&](int item) {
      const int i = item / staged_steps;
      const int ahead = item % staged_steps;
      const int j = first_step + ahead - i;
      if (j >= 0 && j < tile.columns) {
        staged(i * staged_stride + ahead) =
            batch_.source(tile.pair, tile.first_row + i, tile.first_column + j);
      }
    });
  }

  SOFTSW_INLINE static bool any_is_nan(const Team& team, int rows,
                                       const Scratch<Wide<Real>>& sums) {
    int count = 0;
    Kokkos::parallel_reduce(
        Kokkos::TeamThreadRange(team, rows),
        [&](int i, int& nans) { nans += is_held(sums(i)) ? 0 : 1; }, count);
    return count > 0;
  }

  /// Returns false, having changed nothing, if the tile must be swept again in wider numbers.
  template <class Number>
  SOFTSW_INLINE bool sweep(const Team& team, const Tile& tile, const Scratch<Real>& staged,
                           const Scratch<Wide<Real>>& sums) const {
    const Frontier<Real>& frontier = batch_.frontier;
    const Temperature<Real> temperature = batch_.temperature();
    const auto gap = batch_.template gap<Number>();
    const auto each_column = Kokkos::TeamThreadRange(team, tile.columns);
    const int i = team.team_rank();
    const bool has_row = i < tile.rows;

    const Scratch<Number> above(team.team_scratch(0), tile.columns);
    Kokkos::parallel_for(
        each_column, [&](int j) { above(j) = frontier.template enter_column<Number>(tile, j); });
    auto row = has_row ? frontier.template enter_row<Number>(tile, i) : Row<Number>::start();

    for (int step = 0; step < tile.rows + tile.columns - 1; ++step) {
      if (step % staged_steps == 0) {
        stage(team, tile, step, staged);
        team.team_barrier();
      }
      const int j = step - i;
      if (has_row && j >= 0 && j < tile.columns) {
        const Real score = staged(i * staged_stride + step % staged_steps);
        above(j) = row.advance(temperature.template weight<Number>(score), gap, above(j));
      }
      team.team_barrier();
    }

    if (has_row) sums(i) = held_as<Wide<Real>>(row.sum);
    team.team_barrier();
    if constexpr (!std::is_same_v<Number, Wide<Real>>) {
      if (any_is_nan(team, tile.rows, sums)) return false;
    }
    Kokkos::parallel_for(each_column, [&](int j) { frontier.leave_column(tile, j, above(j)); });
    if (has_row) frontier.leave_row(tile, i, row);
    if (i == 0) batch_.finish(tile, [&](int summed) { return sums(summed); });
    return true;
  }

  Batch<Real> batch_;
  Diagonal diagonal_;
};

template <class Real, class ExecutionSpace>
struct TeamSweep {
  using Policy = Kokkos::TeamPolicy<ExecutionSpace>;
  using Kernel = TeamKernel<Real, ExecutionSpace>;
  static_assert(sizeof(Kernel) <= 256, "a large functor makes each CUDA launch wait on the host");

  ExecutionSpace instance;
  const Batch<Real>& batch;

  static const std::string& label() {
    static const std::string text = "softsw::forward::teams";
    return text;
  }

  /// The most rows that a tile can have here: one for each thread of a team.
  [[nodiscard]] int max_rows() const {
    return smaller(
        max_tile_side,
        policy(1, 1, max_tile_side).team_size_max(Kernel(batch, {}), Kokkos::ParallelForTag()));
  }

  [[nodiscard]] auto on(const Diagonal& diagonal) const {
    const int rows = diagonal.size.rows;
    return std::pair(policy(int(batch.pairs * diagonal.count), rows, rows),
                     Kernel(batch, diagonal));
  }

 private:
  [[nodiscard]] Policy policy(int teams, int threads, int rows) const {
    Policy result(instance, teams, threads);
    result.set_scratch_size(0, Kokkos::PerTeam(Kernel::scratch_bytes(rows)));
    return result;
  }
};

}  // namespace softsw::detail
