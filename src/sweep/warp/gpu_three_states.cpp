#include "sweep/warp/on_gpu.hpp"

namespace softsw::detail {

template void sweep_with_gpu_warps<3>(const Gpu&, const ForwardData&, const ExecutorScratch&, bool*,
                                      const AroundDiagonals&);
template void sweep_with_gpu_warps<3>(const Gpu&, const BackwardData&, const ExecutorScratch&,
                                      bool*, const AroundDiagonals&);

}  // namespace softsw::detail
