// The kernels for batches too small to fill a GPU.
#define SOFTSW_FORCE_GPU_INLINING 1

#include "sweep/warp/on_gpu.hpp"

namespace softsw::detail {

void queue_if_in_teams(const Kernel& kernel, DiagonalLaunches<ForwardData>& launches) {
  queue_if<KernelFile::teams>(kernel, launches);
}

void queue_if_in_teams(const Kernel& kernel, DiagonalLaunches<BackwardData>& launches) {
  queue_if<KernelFile::teams>(kernel, launches);
}

}  // namespace softsw::detail
