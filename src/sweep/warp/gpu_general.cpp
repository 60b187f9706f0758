#include "sweep/warp/on_gpu.hpp"

namespace softsw::detail {

SOFTSW_GPU_WARPS(template, true)

template <class ExecutionSpace, class Data>
void sweep_with_gpu_warps(const ExecutionSpace& instance, const Data& data, const GpuWarps& warps,
                          const AroundDiagonals& around) {
  run_wavefront(data, GpuSweep<Data>{instance, data, warps}, around);
}

template void sweep_with_gpu_warps(const Gpu&, const ForwardData&, const GpuWarps&,
                                   const AroundDiagonals&);
template void sweep_with_gpu_warps(const Gpu&, const BackwardData&, const GpuWarps&,
                                   const AroundDiagonals&);

WarpScratch scratch_of_gpu_warp(const Kernel& kernel, int states, TileSize tile) {
  return scratch_of_warp<true>(kernel, states, tile);
}

}  // namespace softsw::detail
