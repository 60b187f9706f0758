#include "sweep/warp/on_gpu.hpp"

namespace softsw::detail {

template void sweep_with_gpu_warps<3>(const Gpu&, const ForwardData&, const GpuWarps&,
                                      const AroundDiagonals&);
template void sweep_with_gpu_warps<3>(const Gpu&, const BackwardData&, const GpuWarps&,
                                      const AroundDiagonals&);

}  // namespace softsw::detail
