#include "sweep/team/team_sweep.hpp"

#include "base/backends.hpp"
#include "sweep/single_tile.hpp"
#include "sweep/wavefront.hpp"
#include "tile/passes.hpp"

#include <utility>

namespace softsw::detail {

// Scores are fetched this many steps ahead. The odd stride avoids bank conflicts.
constexpr int staged_steps = 16;
constexpr int staged_stride = staged_steps + 1;

template <class Team>
class TeamExecutor : public SingleTile {
 public:
  SOFTSW_INLINE TeamExecutor(const Tile& tile, const Team& team, void* staged)
      : SingleTile(tile), team_(team), staged_(staged) {}

  [[nodiscard]] SOFTSW_INLINE int rows_at_once() const { return team_.team_size(); }

  template <class Work>
  SOFTSW_INLINE void each(int count, Work work) const {
    for (int k = team_.team_rank(); k < count; k += team_.team_size()) work(k);
    team_.team_barrier();
  }

  template <class Test>
  [[nodiscard]] SOFTSW_INLINE bool any(int count, Test test) const {
    int found = 0;
    Kokkos::parallel_reduce(
        Kokkos::TeamThreadRange(team_, count), [&](int k, int& sum) { sum += test(k) ? 1 : 0; },
        found);
    return found > 0;
  }

  template <Pass Which, class Number, int States, class RowState, class Visit>
  SOFTSW_INLINE void sweep(const Loader<Number, States>& loader, int first, int end,
                           const RowState* entering, RowState* leaving,
                           NodeRows<Node<Number, States>> nodes, Visit visit) const {
    auto* staged = static_cast<typename Number::Real*>(staged_);
    const int rows = end - first;
    const int columns = width();
    const auto row_of = [=](int rank) {
      return Which == Pass::forward ? first + rank : end - 1 - rank;
    };
    const auto column_of = [=](int nth) {
      return Which == Pass::forward ? nth : columns - 1 - nth;
    };
    const int rank = team_.team_rank();
    const bool has_row = rank < rows;
    RowState row = entering[row_of(has_row ? rank : 0)];

    for (int step = 0; step < rows + columns - 1; ++step) {
      if (step % staged_steps == 0) {
        // Neighbouring threads read along a row, which coalesces.
        each(rows * staged_steps, [&](int item) {
          const int reader = item / staged_steps;
          const int ahead = item % staged_steps;
          const int nth = step + ahead - reader;
          if (nth < 0 || nth >= columns) return;
          staged[reader * staged_stride + ahead] =
              loader.match_score(row_of(reader), column_of(nth));
        });
      }
      const int nth = step - rank;
      if (has_row && nth >= 0 && nth < columns) {
        const int i = row_of(rank);
        const int j = column_of(nth);
        const auto steps = loader.steps(i, j, staged[rank * staged_stride + step % staged_steps]);
        nodes.update(i, j, [&](const Node<Number, States>& before) SOFTSW_LAMBDA {
          return visit(row, before, i, j, steps, true);
        });
      }
      team_.team_barrier();
    }
    if (has_row) leaving[row_of(rank)] = row;
    team_.team_barrier();
  }

 private:
  const Team& team_;
  void* staged_;
};

template <class ExecutionSpace, class Data, int States>
struct TeamKernel {
  using Team = typename Kokkos::TeamPolicy<ExecutionSpace>::member_type;

  Data data;
  Diagonal diagonal;
  ExecutorScratch scratch;
  int staged_bytes;
  int tile_bytes;

  KOKKOS_FUNCTION void operator()(const Team& team) const {
    auto* shared =
        static_cast<std::byte*>(team.team_scratch(0).get_shmem(staged_bytes + tile_bytes));
    const Scratch memory = scratch.executors > 0 ? scratch.of(team.league_rank())
                                                 : Scratch(shared + staged_bytes, tile_bytes);
    const int pairs = int(data.pairs.shape.pairs);
    const std::int64_t items = pairs * diagonal.count;
    for (std::int64_t item = team.league_rank(); item < items; item += team.league_size()) {
      const int pair = int(item) % pairs;
      const int nth = int(item) / pairs;
      if (!diagonal.has(nth, data.pairs.nodes[pair])) continue;
      const TeamExecutor<Team> executor(diagonal.tile(nth, pair, data.pairs.nodes[pair]), team,
                                        shared);
      if (has_work(data, executor.tile(0))) run_pass<States>(data, executor, memory);
    }
  }
};

template <class ExecutionSpace, class Data, int States>
class TeamSweep {
 public:
  static constexpr const char* name = "teams";

  TeamSweep(const ExecutionSpace& instance, const Data& data, const ExecutorScratch& scratch,
            int max_threads)
      : instance_(instance),
        kernel_{data, {}, scratch, 0, 0},
        threads_(smaller(max_threads, scratch.executors > 0 ? small_team : large_team)) {
    kernel_.staged_bytes = threads_ * staged_stride * int(sizeof(double));
    if (scratch.executors == 0) {
      const auto [rows, columns] = data.pairs.tiling.size();
      const ScratchNeed need{rows, columns, States, sizeof(Wide<double>), sizeof(double)};
      kernel_.tile_bytes = int(need.edges(false));
    }
    threads_ = smaller(threads_, policy(1, 1).team_size_max(kernel_, Kokkos::ParallelForTag()));
  }

  [[nodiscard]] auto on(const Diagonal& diagonal) const {
    auto kernel = kernel_;
    kernel.diagonal = diagonal;
    std::int64_t teams = kernel.data.pairs.shape.pairs * diagonal.count;
    if (kernel.scratch.executors > 0) teams = smaller(teams, kernel.scratch.executors);
    return std::pair(policy(int(teams), threads_), kernel);
  }

 private:
  [[nodiscard]] auto policy(int teams, int threads) const {
    Kokkos::TeamPolicy<ExecutionSpace> result(instance_, teams, threads);
    result.set_scratch_size(0, Kokkos::PerTeam(kernel_.staged_bytes + kernel_.tile_bytes + 16));
    return as_argument(result);
  }

  ExecutionSpace instance_;
  TeamKernel<ExecutionSpace, Data, States> kernel_;
  int threads_;
};

template <class ExecutionSpace, class Data>
void sweep_with_teams(const ExecutionSpace& instance, const Data& data,
                      const ExecutorScratch& scratch, int max_threads) {
  if (data.pairs.rules.states == 1) {
    run_wavefront(data, TeamSweep<ExecutionSpace, Data, 1>(instance, data, scratch, max_threads));
  } else {
    run_wavefront(data, TeamSweep<ExecutionSpace, Data, 3>(instance, data, scratch, max_threads));
  }
}

// On OpenMP it is for tests, which can run it there with several threads a team.
#define SOFTSW_INSTANTIATE(Space)                                                                \
  template void sweep_with_teams(const Space&, const ForwardData&, const ExecutorScratch&, int); \
  template void sweep_with_teams(const Space&, const BackwardData&, const ExecutorScratch&, int);
SOFTSW_IF_CUDA(SOFTSW_INSTANTIATE(Kokkos::Cuda))
SOFTSW_IF_OPENMP(SOFTSW_INSTANTIATE(Kokkos::OpenMP))

}  // namespace softsw::detail
