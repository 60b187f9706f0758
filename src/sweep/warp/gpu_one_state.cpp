#include "sweep/warp/on_gpu.hpp"

namespace softsw::detail {

template void sweep_with_gpu_warps<1>(const Gpu&, const ForwardData&, const GpuWarps&,
                                      const AroundDiagonals&);
template void sweep_with_gpu_warps<1>(const Gpu&, const BackwardData&, const GpuWarps&,
                                      const AroundDiagonals&);

WarpScratch scratch_of_gpu_warp(const Kernel& kernel, int states, TileSize tile) {
  return scratch_of_warp<true>(kernel, states, tile);
}

}  // namespace softsw::detail
