#pragma once

// The launches of a GPU's warps. Each diagonal of tiles gets one for each rung that the call may
// need, and a warp skips the tiles that an earlier rung has done.

#ifdef SOFTSW_ENABLE_HIP
#include "sweep/warp/hip_warp.hpp"
#else
#include "sweep/warp/cuda_warp.hpp"
#endif

#include "sweep/warp/ladder.hpp"
#include "sweep/wavefront.hpp"

namespace softsw::detail {

template <class ExecutionSpace, class Rung>
struct WarpKernel {
  /// A bound of 512 threads holds the compiler to 128 registers.
  using Policy =
      Kokkos::TeamPolicy<ExecutionSpace, Kokkos::LaunchBounds<Rung::is_common ? 512 : 256, 1>>;
  using Team = typename Policy::member_type;

  typename Rung::Data data;
  Diagonal diagonal;
  ExecutorScratch scratch;
  bool* is_done;
  bool is_first;

  KOKKOS_FUNCTION void operator()(const Team& team) const {
    const int pairs = int(data.pairs.shape.pairs);
    const auto items = unsigned(pairs * diagonal.count);
    for (unsigned item = team.league_rank(); item < items; item += team.league_size()) {
      if (!is_first && is_done[item]) continue;
      const bool has_done =
          Rung::suits(data.how) &&
          run(int(item) % pairs, int(item) / pairs, scratch.of(Warp<1>::kept(team.league_rank())));
      Rung::Kind::Warp::sync();
      if (team.team_rank() == 0) is_done[item] = has_done;
    }
  }

 private:
  [[nodiscard]] SOFTSW_INLINE bool run(int pair, int nth, const Scratch& memory) const {
    const Band band = Rung::Kind::serves == Serves::all ? data.pairs.band(pair) : Band();
    if (!diagonal.has(nth, data.pairs.nodes[pair], band)) return true;
    // Were it in registers, so would be each address that follows from it, all through the sweep.
    Tile& tile = *reinterpret_cast<Tile*>(Warp<1>::on_chip<std::byte, sizeof(Tile), -2>());
    WarpOf<1>::each(
        1, [&](int /*once*/) { tile = diagonal.tile(nth, pair, data.pairs.nodes[pair], band); });
    return !has_work(data, tile) || Rung::run(data, tile, memory);
  }
};

template <class ExecutionSpace, class Data, int States>
struct GpuSweep {
  static constexpr const char* name = "warps";
  using Rungs = Ladder<true, States>;

  const ExecutionSpace& instance;
  const Data& data;
  ExecutorScratch scratch;
  bool* is_done;

  template <class Launch>
  void on(const Diagonal& diagonal, Launch launch) const {
    bool is_first = true;
    Rungs::each_rung(data, [&](auto rung) {
      // Only a kernel can read a temperature that is on the device.
      if (data.how.temperature.has_data() ? !Rungs::could_suit(rung, data.how)
                                          : !rung.suits(data.how))
        return;
      using Kernel = WarpKernel<ExecutionSpace, decltype(rung)>;
      const std::int64_t pool = scratch.executors * scratch.bytes_each;
      const WarpScratch need = rung.scratch(data.pairs.tiling.largest());
      if (need.least > pool) return;
      // Sweeping some panels twice costs less than leaving tiles to wait for a warp.
      const std::int64_t tiles = data.pairs.shape.pairs * diagonal.count;
      const std::int64_t share = pool / smaller(tiles, scratch.executors) - line_bytes;
      const std::int64_t wanted = bigger(need.least, smaller(need.usual, share));
      const std::int64_t each = smaller(divide_up(wanted, line_bytes) * line_bytes, pool);
      const std::int64_t warps = smaller(pool / each, tiles);
      launch(as_argument(typename Kernel::Policy(instance, int(warps), gpu_warp_width)),
             Kernel{data,
                    diagonal,
                    {scratch.data, warps, each},
                    is_done,
                    std::exchange(is_first, false)});
    });
  }

 private:
  static constexpr int line_bytes = 128;
};

template <int States, class ExecutionSpace, class Data>
void sweep_with_gpu_warps(const ExecutionSpace& instance, const Data& data,
                          const ExecutorScratch& scratch, bool* is_done,
                          const AroundDiagonals& around) {
  run_wavefront(data, GpuSweep<ExecutionSpace, Data, States>{instance, data, scratch, is_done},
                around);
}

}  // namespace softsw::detail
