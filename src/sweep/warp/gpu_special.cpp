// The kernels for the usual matrices and sequences. Forced, nvcc 11 spares them one instruction in
// fifty.
#define SOFTSW_FORCE_GPU_INLINING 1

#include "sweep/warp/on_gpu.hpp"

namespace softsw::detail {

void queue_if_special(const Kernel& kernel, DiagonalLaunches<ForwardData>& launches) {
  queue_if<KernelFile::special>(kernel, launches);
}

void queue_if_special(const Kernel& kernel, DiagonalLaunches<BackwardData>& launches) {
  queue_if<KernelFile::special>(kernel, launches);
}

}  // namespace softsw::detail
