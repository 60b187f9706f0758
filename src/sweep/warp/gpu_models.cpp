// The kernels for transitions and for time warping.

#include "sweep/warp/on_gpu.hpp"

namespace softsw::detail {

void queue_if_of_other_models(const Kernel& kernel, DiagonalLaunches<ForwardData>& launches) {
  queue_if<KernelFile::models>(kernel, launches);
}

void queue_if_of_other_models(const Kernel& kernel, DiagonalLaunches<BackwardData>& launches) {
  queue_if<KernelFile::models>(kernel, launches);
}

}  // namespace softsw::detail
