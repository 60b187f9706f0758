#pragma once

// Kokkos's own annotations would do, but its headers insist on nvcc in a CUDA build, and nvcc
// rejects the vector types of the host's sweep.

#ifdef __CUDACC__
#define SOFTSW_FUNCTION __host__ __device__
#else
#define SOFTSW_FUNCTION
#endif

// Vectors stay in registers only if all that touches them is inlined, and on a GPU a call would put
// its arguments in local memory. Elsewhere, forcing it only slows the build.
#if defined(__CUDA_ARCH__) || defined(SOFTSW_FORCE_INLINING)
#define SOFTSW_LAMBDA __attribute__((always_inline))
#else
#define SOFTSW_LAMBDA
#endif
#if defined(SOFTSW_FORCE_INLINING) && !defined(__CUDACC__)
#define SOFTSW_UNROLL _Pragma("GCC unroll 16")
#elif defined(__CUDA_ARCH__)
#define SOFTSW_UNROLL _Pragma("unroll")
#else
#define SOFTSW_UNROLL
#endif
#define SOFTSW_INLINE SOFTSW_FUNCTION inline SOFTSW_LAMBDA

// On the host, a function of its own.
#ifdef __CUDA_ARCH__
#define SOFTSW_OUTLINE SOFTSW_INLINE
#else
#define SOFTSW_OUTLINE SOFTSW_FUNCTION __attribute__((noinline))
#endif
