#pragma once

#include "sweep/warp/warp.hpp"

namespace softsw::detail {

/// A warp of an NVIDIA GPU.
template <>
struct Warp<1> : WarpOfThreads<Warp<1>, gpu_warp_width> {
  /// Read anew each time, or all that follows from it would take registers for the whole kernel.
  SOFTSW_INLINE static int thread() {
    int index = 0;
    SOFTSW_ON_GPU(asm volatile("mov.u32 %0, %%laneid;"
                               : "=r"(index));
                  __builtin_assume(unsigned(index) < width), );
    return index;
  }
  SOFTSW_INLINE static void sync() { SOFTSW_ON_GPU(__syncwarp(), ); }
  SOFTSW_INLINE static void sync_lanes() { sync(); }
  SOFTSW_INLINE static int in_team() { return SOFTSW_ON_GPU(int(threadIdx.y) / width, 0); }
  SOFTSW_INLINE static int team_size() { return SOFTSW_ON_GPU(int(blockDim.y) / width, 1); }
  SOFTSW_INLINE static void sync_team() { SOFTSW_ON_GPU(__syncthreads(), ); }
  SOFTSW_INLINE static void keep_branch() { SOFTSW_ON_GPU(asm volatile(""), ); }
  SOFTSW_INLINE static bool any(bool holds) { return SOFTSW_ON_GPU(__any_sync(~0U, holds), holds); }

  template <int By, class T>
  SOFTSW_INLINE static T shifted(T value) {
#ifdef __CUDA_ARCH__
    // In CUDA's own form, each constant takes an instruction.
    if constexpr (std::is_same_v<T, float> && By == -1) {
      asm volatile("shfl.sync.up.b32 %0, %1, 1, 0, -1;" : "=f"(value) : "f"(value));
    } else if constexpr (std::is_same_v<T, float> && By == 1) {
      asm volatile("shfl.sync.down.b32 %0, %1, 1, 31, -1;" : "=f"(value) : "f"(value));
    } else {
      value = By < 0 ? __shfl_up_sync(~0U, value, -By) : __shfl_down_sync(~0U, value, By);
    }
#endif
    return value;
  }

  template <class T>
  SOFTSW_INLINE static T kept(T value) {
#ifdef __CUDA_ARCH__
    if constexpr (std::is_same_v<T, float>) {
      asm("" : "+f"(value));
    } else if constexpr (std::is_same_v<T, double>) {
      asm("" : "+d"(value));
    } else if constexpr (sizeof(T) == 8) {
      asm("" : "+l"(value));
    } else {
      int bits = int(value);
      asm("" : "+r"(bits));
      value = T(bits);
    }
#endif
    return value;
  }

  /// In one instruction, and with an index that stays in one register.
  template <class T>
  SOFTSW_INLINE static T* advanced(T* first, int index) {
    SOFTSW_ON_GPU(asm volatile("mad.wide.s32 %0, %1, %2, %3;"
                               : "=l"(first)
                               : "r"(index), "n"(sizeof(T)), "l"(first)), );
    return first;
  }

  SOFTSW_INLINE static std::byte* advanced(std::byte* first, [[maybe_unused]] int index,
                                           [[maybe_unused]] int bytes) {
    SOFTSW_ON_GPU(asm("mad.wide.s32 %0, %1, %2, %3;"
                      : "=l"(first)
                      : "r"(index), "r"(bytes), "l"(first)), );
    return first;
  }

  /// A K80 caches no other loads.
  template <class T>
  SOFTSW_INLINE static T read_only(const T& value) {
    return SOFTSW_ON_GPU(__ldg(&value), value);
  }

  /// Memory on the chip, the same for each `Name`.
  template <class T, int Size, int Name>
  SOFTSW_INLINE static T* on_chip() {
    SOFTSW_ON_GPU(__shared__ __align__(16) T memory[Size], T* memory = nullptr);
    return memory;
  }
};

}  // namespace softsw::detail
