#include "wavefront/team_sweep.hpp"

#include "passes/passes.hpp"
#include "wavefront/backends.hpp"
#include "wavefront/tile_crew.hpp"
#include "wavefront/wavefront.hpp"

#include <string>
#include <utility>

namespace softsw::detail {

// Scores are fetched this many steps ahead. The odd stride avoids bank conflicts.
constexpr int staged_steps = 16;
constexpr int staged_stride = staged_steps + 1;

template <class Team>
class TeamCrew : public TileCrew {
 public:
  static constexpr bool tries_narrow = true;

  SOFTSW_INLINE TeamCrew(const Batch& batch, const Tile& tile, const Team& team, void* staged)
      : TileCrew(batch, tile), team_(team), staged_(staged) {}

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
  SOFTSW_INLINE void sweep(const Feed<Number, States>& feed, int first, int end,
                           const RowState* entering, RowState* leaving, Visit visit) const {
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
          staged[reader * staged_stride + ahead] = feed.match_score(row_of(reader), column_of(nth));
        });
      }
      const int nth = step - rank;
      if (has_row && nth >= 0 && nth < columns) {
        const int i = row_of(rank);
        const int j = column_of(nth);
        visit(row, i, j, feed.steps(i, j, staged[rank * staged_stride + step % staged_steps]),
              true);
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

template <class ExecutionSpace, Pass Which, int States>
struct TeamKernel {
  using Team = typename Kokkos::TeamPolicy<ExecutionSpace>::member_type;

  Batch batch;
  Diagonal diagonal;
  CrewScratch scratch;
  int staged_bytes;
  int tile_bytes;

  KOKKOS_FUNCTION void operator()(const Team& team) const {
    auto* shared =
        static_cast<std::byte*>(team.team_scratch(0).get_shmem(staged_bytes + tile_bytes));
    const Scratch memory = scratch.crews > 0 ? scratch.of(team.league_rank())
                                             : Scratch(shared + staged_bytes, tile_bytes);
    const int pairs = int(batch.shape.pairs);
    const std::int64_t items = pairs * diagonal.count;
    for (std::int64_t item = team.league_rank(); item < items; item += team.league_size()) {
      const int pair = int(item) % pairs;
      const int nth = int(item) / pairs;
      if (!diagonal.has(nth, batch.nodes[pair])) continue;
      const TeamCrew<Team> crew(batch, diagonal.tile(nth, pair, batch.nodes[pair]), team, shared);
      if (has_work(batch, crew.tile(0))) run_tile<Which, States>(batch, crew, memory);
    }
  }
};

template <class ExecutionSpace, Pass Which, int States>
class TeamLaunches {
  using Kernel = TeamKernel<ExecutionSpace, Which, States>;

 public:
  TeamLaunches(const ExecutionSpace& instance, const Batch& batch, const CrewScratch& scratch,
               int max_threads)
      : instance_(instance),
        kernel_{batch, {}, scratch, 0, 0},
        threads_(smaller(max_threads, scratch.crews > 0 ? small_team : large_team)) {
    kernel_.staged_bytes = threads_ * staged_stride * int(sizeof(double));
    if (scratch.crews == 0) {
      const auto [rows, columns] = batch.tiling.size();
      const ScratchNeed need{rows, columns, States, sizeof(Wide<double>), sizeof(double)};
      kernel_.tile_bytes = int(need.edges(false));
    }
    threads_ = smaller(threads_, policy(1, 1).team_size_max(kernel_, Kokkos::ParallelForTag()));
  }

  static const std::string& label() {
    static const std::string text =
        Which == Pass::forward ? "softsw::forward::teams" : "softsw::backward::teams";
    return text;
  }

  [[nodiscard]] auto on(std::int64_t launch) const {
    Kernel kernel = kernel_;
    kernel.diagonal = kernel.batch.diagonal(launch);
    std::int64_t teams = kernel.batch.shape.pairs * kernel.diagonal.count;
    if (kernel.scratch.crews > 0) teams = smaller(teams, kernel.scratch.crews);
    return std::pair(policy(int(teams), threads_), kernel);
  }

 private:
  [[nodiscard]] auto policy(int teams, int threads) const {
    Kokkos::TeamPolicy<ExecutionSpace> result(instance_, teams, threads);
    result.set_scratch_size(0, Kokkos::PerTeam(kernel_.staged_bytes + kernel_.tile_bytes + 16));
    return as_argument(result);
  }

  ExecutionSpace instance_;
  Kernel kernel_;
  int threads_;
};

template <Pass Which, class ExecutionSpace, class... Arguments>
void run_teams(const ExecutionSpace& instance, const Batch& batch, const Arguments&... rest) {
  if (batch.rules.states == 1) {
    run_wavefront(batch.tiling, TeamLaunches<ExecutionSpace, Which, 1>(instance, batch, rest...));
  } else {
    run_wavefront(batch.tiling, TeamLaunches<ExecutionSpace, Which, 3>(instance, batch, rest...));
  }
}

template <class ExecutionSpace>
void sweep_with_teams(const ExecutionSpace& instance, const Batch& batch,
                      const CrewScratch& scratch, int max_threads) {
  if (batch.pass == Pass::forward) {
    run_teams<Pass::forward>(instance, batch, scratch, max_threads);
  } else {
    run_teams<Pass::backward>(instance, batch, scratch, max_threads);
  }
}

// On OpenMP it is for tests, which can run it there with several threads a team.
#define SOFTSW_INSTANTIATE(Space) \
  template void sweep_with_teams(const Space&, const Batch&, const CrewScratch&, int);
SOFTSW_IF_CUDA(SOFTSW_INSTANTIATE(Kokkos::Cuda))
SOFTSW_IF_OPENMP(SOFTSW_INSTANTIATE(Kokkos::OpenMP))

}  // namespace softsw::detail
