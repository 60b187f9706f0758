#include "sweep/warp/on_gpu.hpp"

namespace softsw::detail {

template void sweep_with_gpu_warps<3>(const Kokkos::Cuda&, const ForwardData&,
                                      const ExecutorScratch&, bool*);
template void sweep_with_gpu_warps<3>(const Kokkos::Cuda&, const BackwardData&,
                                      const ExecutorScratch&, bool*);

}  // namespace softsw::detail
