#include "sweep/warp/on_gpu.hpp"

namespace softsw::detail {

template void sweep_with_gpu_warps<3>(const Kokkos::Cuda&, const ForwardData&,
                                      const ExecutorScratch&, bool*, const AroundDiagonals&);
template void sweep_with_gpu_warps<3>(const Kokkos::Cuda&, const BackwardData&,
                                      const ExecutorScratch&, bool*, const AroundDiagonals&);

}  // namespace softsw::detail
