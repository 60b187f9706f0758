#include "sweep/warp/on_gpu.hpp"

namespace softsw::detail {

template void sweep_with_gpu_warps<1>(const Gpu&, const ForwardData&, const ExecutorScratch&, bool*,
                                      const AroundDiagonals&);
template void sweep_with_gpu_warps<1>(const Gpu&, const BackwardData&, const ExecutorScratch&,
                                      bool*, const AroundDiagonals&);

WarpScratch scratch_of_gpu_warp(const WarpNeed& need) {
  return need.states == 1 ? Ladder<true, 1>::scratch(need) : Ladder<true, 3>::scratch(need);
}

}  // namespace softsw::detail
