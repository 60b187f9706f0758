#pragma once

#include "sweep/warp/warp.hpp"

#include <hip/hip_runtime.h>

#if defined(SOFTSW_GPU_CODE) && !defined(__GFX9__)
#error "softsw needs wavefronts of 64 threads, as AMD's Instinct GPUs have"
#endif

namespace softsw::detail {

/// A wavefront of an AMD GPU.
template <>
struct Warp<1> : WarpOfThreads<Warp<1>, gpu_warp_width> {
  SOFTSW_INLINE static int thread() { return SOFTSW_ON_GPU(int(__lane_id()), 0); }
  SOFTSW_INLINE static void sync() { SOFTSW_ON_GPU(__syncthreads(), ); }
  SOFTSW_INLINE static void sync_lanes() {
    SOFTSW_ON_GPU(__builtin_amdgcn_fence(__ATOMIC_ACQ_REL, "wavefront");
                  __builtin_amdgcn_wave_barrier(), );
  }
  SOFTSW_INLINE static int in_team() { return 0; }
  SOFTSW_INLINE static int team_size() { return 1; }
  SOFTSW_INLINE static void sync_team() { sync(); }
  SOFTSW_INLINE static bool any(bool holds) { return SOFTSW_ON_GPU(__any(holds) != 0, holds); }

  template <int By, class T>
  SOFTSW_INLINE static T shifted(T value) {
    return SOFTSW_ON_GPU(By < 0 ? __shfl_up(value, -By) : __shfl_down(value, By), value);
  }

  template <class T, int Size, int Name>
  SOFTSW_INLINE static T* on_chip() {
    SOFTSW_ON_GPU(alignas(16) __shared__ T memory[Size], T* memory = nullptr);
    return memory;
  }
};

}  // namespace softsw::detail
