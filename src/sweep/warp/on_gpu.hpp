#pragma once

// The launches of a GPU's warps. The host cannot see which tiles fall back, so each diagonal gets a
// launch for every kernel that the pass may need, and a warp skips the tiles that are done.

#ifdef SOFTSW_ENABLE_HIP
#include "sweep/warp/hip_warp.hpp"
#else
#include "sweep/warp/cuda_warp.hpp"
#endif

#include "sweep/warp/kernels.hpp"
#include "sweep/wavefront.hpp"

namespace softsw::detail {

/// Unless a path is traced, the backward pass does all of a pair that is one tile.
SOFTSW_INLINE bool skips_forward_pass(const ForwardData& data) {
  return data.pairs.tiling.is_one_tile() && data.how.goal != Goal::score && !data.how.decodes();
}

template <class Compiled>
struct WarpLaunch {
  using Code = typename Compiled::Code;
  static constexpr bool is_common = Compiled::number == NumberType::fast_float &&
                                    Compiled::variant < Variant::general &&
                                    Compiled::work != Work::counts;
  /// A bound of 512 threads holds the compiler to 128 registers.
  using Policy = Kokkos::TeamPolicy<Gpu, Kokkos::LaunchBounds<is_common ? 512 : 256, 1>>;
  using Team = typename Policy::member_type;

  typename Code::Data data;
  Diagonal diagonal;
  ExecutorScratch scratch;
  TileState* states;
  bool is_first;

  KOKKOS_FUNCTION void operator()(const Team& team) const {
    const Kernel own{Executor::warp, Compiled::number, Compiled::work};
    const int pairs = int(data.pairs.shape.pairs);
    const auto items = unsigned(pairs * diagonal.count);
    for (unsigned item = team.league_rank(); item < items; item += team.league_size()) {
      if (!is_first && states[item] != TileState::waiting) continue;
      const int pair = int(item) % pairs;
      const TileState state =
          own.suits(Code::Data::pass, data.how.of(pair))
              ? run(pair, int(item) / pairs, scratch.of(Warp<1>::kept(team.league_rank())))
              : TileState::waiting;
      Code::Team::sync();
      if (team.team_rank() == 0) states[item] = state;
    }
  }

 private:
  [[nodiscard]] SOFTSW_INLINE TileState run(int pair, int nth, const Scratch& memory) const {
    const Band band = Compiled::variant >= Variant::general ? data.pairs.band(pair) : Band();
    if (!diagonal.has(nth, data.pairs.nodes[pair], band)) return TileState::skipped;
    // Were it in registers, so would be each address that follows from it, all through the sweep.
    Tile& tile = *reinterpret_cast<Tile*>(Warp<1>::on_chip<std::byte, sizeof(Tile), -2>());
    Code::Team::each(
        1, [&](int /*once*/) { tile = diagonal.tile(nth, pair, data.pairs.nodes[pair], band); });
    if (!has_work(data, tile) &&
        !(tile.rows == 0 && skips_forward_pass(data) && !data.how.of(pair).traces()))
      return TileState::skipped;
    return Code::run(data, tile, memory) ? TileState::done : TileState::waiting;
  }
};

/// Counts the tiles that the last launch has done, and leaves the next ones to skip them.
struct CountDoneTiles {
  TileState* states;
  std::int64_t tiles;
  TileCounts counts;
  NumberType number;

  static std::int64_t items() { return 1; }

  KOKKOS_FUNCTION void operator()(std::int64_t /*item*/) const {
    for (std::int64_t nth = 0; nth < tiles; ++nth) {
      if (states[nth] != TileState::done) continue;
      states[nth] = TileState::skipped;
      counts.add(Executor::warp, number, 1);
    }
  }
};

/// The launches for one diagonal.
template <class Data>
struct DiagonalLaunches {
  const Gpu& instance;
  const Data& data;
  const GpuWarps& warps;
  Diagonal diagonal;
  const std::string& label;
  bool is_first = true;
};

/// Queues one kernel, unless the scratch has no room for it.
template <class Compiled, class Data>
void queue_warps(DiagonalLaunches<Data>& launches) {
  constexpr int line_bytes = 128;
  auto& [instance, data, warps, diagonal, label, is_first] = launches;
  const ExecutorScratch& scratch = warps.scratch;
  const std::int64_t pool = scratch.executors * scratch.bytes_each;
  const WarpScratch need = Compiled::Code::scratch(data.pairs.tiling.largest());
  if (need.least > pool) return;
  // Sweeping some panels twice costs less than leaving tiles to wait for a warp.
  const std::int64_t tiles = data.pairs.shape.pairs * diagonal.count;
  const std::int64_t share = pool / smaller(tiles, scratch.executors) - line_bytes;
  const std::int64_t wanted = bigger(need.least, smaller(need.usual, share));
  const std::int64_t each = smaller(divide_up(wanted, line_bytes) * line_bytes, pool);
  const std::int64_t teams = smaller(pool / each, tiles);
  const int columns = data.pairs.tiling.largest().columns;
  const int warps_each =
      Compiled::variant == Variant::team ? int(divide_up(columns, team_panel_width)) : 1;
  using Own = WarpLaunch<Compiled>;
  launch(label,
         as_argument(typename Own::Policy(instance, int(teams), warps_each * gpu_warp_width)),
         Own{data,
             diagonal,
             {scratch.data, teams, each},
             warps.states,
             std::exchange(is_first, false)});
  if (!warps.counts.given()) return;
  launch_items(instance, "softsw::count_tiles",
               CountDoneTiles{warps.states, tiles, warps.counts, Compiled::number});
}

/// Each of these kinds of kernel is compiled in a file of its own.
enum class KernelFile { general, special, teams, models };

constexpr KernelFile file_of(Variant variant) {
  if (variant == Variant::general) return KernelFile::general;
  if (variant > Variant::general) return KernelFile::models;
  return variant == Variant::team ? KernelFile::teams : KernelFile::special;
}

template <KernelFile File, class Data>
void queue_if(const Kernel& kernel, DiagonalLaunches<Data>& launches) {
  with_warp<true>(kernel, launches.data.pairs.rules.states, [&](auto compiled) {
    using Compiled = decltype(compiled);
    if constexpr (file_of(Compiled::variant) == File &&
                  std::is_same_v<typename Compiled::Code::Data, Data>)
      queue_warps<Compiled>(launches);
  });
}

void queue_if_special(const Kernel& kernel, DiagonalLaunches<ForwardData>& launches);
void queue_if_special(const Kernel& kernel, DiagonalLaunches<BackwardData>& launches);
void queue_if_in_teams(const Kernel& kernel, DiagonalLaunches<ForwardData>& launches);
void queue_if_in_teams(const Kernel& kernel, DiagonalLaunches<BackwardData>& launches);
void queue_if_of_other_models(const Kernel& kernel, DiagonalLaunches<ForwardData>& launches);
void queue_if_of_other_models(const Kernel& kernel, DiagonalLaunches<BackwardData>& launches);

}  // namespace softsw::detail
