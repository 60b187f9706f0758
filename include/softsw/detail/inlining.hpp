#pragma once

// Kokkos's own annotations would do, but its headers insist on nvcc in a CUDA build, and nvcc
// rejects the vector types of the host's sweep.

#if defined(__CUDACC__) || defined(__HIP__)
#define SOFTSW_GPU_COMPILER
#define SOFTSW_FUNCTION __attribute__((host)) __attribute__((device))
#else
#define SOFTSW_FUNCTION
#endif

// Such a compiler reads each file twice, and this is the GPU's turn.
#if defined(__CUDA_ARCH__) || defined(__HIP_DEVICE_COMPILE__)
#define SOFTSW_GPU_CODE
#define SOFTSW_ON_GPU(code, otherwise) code
#else
#define SOFTSW_ON_GPU(code, otherwise) otherwise
#endif

// Vectors stay in registers only if all that touches them is inlined, and on a GPU a call would put
// its arguments in local memory. Elsewhere, forcing it only slows the build. So it does with
// nvcc 11, which inlines as much unasked, and in half the time.
#if SOFTSW_ON_GPU(__CUDACC_VER_MAJOR__ != 11 || SOFTSW_FORCE_GPU_INLINING, SOFTSW_FORCE_INLINING)
#define SOFTSW_LAMBDA __attribute__((always_inline))
#else
#define SOFTSW_LAMBDA
#endif
#if defined(SOFTSW_FORCE_INLINING) && !defined(SOFTSW_GPU_COMPILER)
#define SOFTSW_UNROLL _Pragma("GCC unroll 16")
#elif defined(SOFTSW_GPU_CODE)
#define SOFTSW_UNROLL _Pragma("unroll")
#else
#define SOFTSW_UNROLL
#endif
// What a step fetches for the next then needs no move between registers.
#define SOFTSW_UNROLL_TWICE SOFTSW_ON_GPU(_Pragma("unroll 2"), )
#define SOFTSW_UNROLL_ON_GPU SOFTSW_ON_GPU(_Pragma("unroll"), )
#define SOFTSW_NO_UNROLL SOFTSW_ON_GPU(_Pragma("unroll 1"), )

#define SOFTSW_INLINE SOFTSW_FUNCTION inline SOFTSW_LAMBDA

// A function of its own.
#define SOFTSW_APART SOFTSW_FUNCTION __attribute__((noinline))

// The same, but on the host alone.
#ifdef SOFTSW_GPU_CODE
#define SOFTSW_OUTLINE SOFTSW_FUNCTION inline __attribute__((always_inline))
#else
#define SOFTSW_OUTLINE SOFTSW_APART
#endif
