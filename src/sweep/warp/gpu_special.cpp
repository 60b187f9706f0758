// The kernels for the usual matrices and sequences. Forced, nvcc 11 spares them one instruction in
// fifty.
#define SOFTSW_FORCE_GPU_INLINING 1

#include "sweep/warp/on_gpu.hpp"

namespace softsw::detail {

SOFTSW_GPU_WARPS(template, false)

}  // namespace softsw::detail
