#pragma once

// A few operations, for the vectors that have an instruction for them. Given the portable forms in
// lanes.hpp, g++ 12 leaves some lanes scalar, takes shuffles apart, and puts chains that are
// written to overlap one after the other.

#include "base/inlining.hpp"

#if defined(SOFTSW_FORCE_INLINING) && !defined(SOFTSW_GPU_COMPILER)
#if defined(__FMA__)
#include <immintrin.h>
#define SOFTSW_X86_INTRINSICS

namespace softsw::detail {

SOFTSW_INLINE __v4sf multiply_add(__v4sf a, __v4sf b, __v4sf c) { return _mm_fmadd_ps(a, b, c); }
SOFTSW_INLINE __v8sf multiply_add(__v8sf a, __v8sf b, __v8sf c) { return _mm256_fmadd_ps(a, b, c); }
SOFTSW_INLINE __v4df multiply_add(__v4df a, __v4df b, __v4df c) { return _mm256_fmadd_pd(a, b, c); }
SOFTSW_INLINE __v4df widened(__v4sf a) { return _mm256_cvtps_pd(a); }
SOFTSW_INLINE __v8sf loosely_smaller(__v8sf a, __v8sf b) { return _mm256_min_ps(a, b); }
SOFTSW_INLINE __v4df loosely_smaller(__v4df a, __v4df b) { return _mm256_min_pd(a, b); }

#if defined(__AVX512F__)
SOFTSW_INLINE __v16sf multiply_add(__v16sf a, __v16sf b, __v16sf c) {
  return _mm512_fmadd_ps(a, b, c);
}
SOFTSW_INLINE __v8df multiply_add(__v8df a, __v8df b, __v8df c) { return _mm512_fmadd_pd(a, b, c); }
SOFTSW_INLINE __v8df widened(__v8sf a) { return _mm512_maskz_cvtps_pd(0xff, a); }
SOFTSW_INLINE __v16sf loosely_smaller(__v16sf a, __v16sf b) {
  return _mm512_maskz_min_ps(0xffff, a, b);
}
SOFTSW_INLINE __v8df loosely_smaller(__v8df a, __v8df b) { return _mm512_maskz_min_pd(0xff, a, b); }
#endif

}  // namespace softsw::detail

#elif defined(__aarch64__)
#include <arm_neon.h>

namespace softsw::detail {

using FourFloats = float __attribute__((vector_size(16)));
using TwoDoubles = double __attribute__((vector_size(16)));

SOFTSW_INLINE FourFloats multiply_add(FourFloats a, FourFloats b, FourFloats c) {
  return vfmaq_f32(c, a, b);
}
SOFTSW_INLINE TwoDoubles multiply_add(TwoDoubles a, TwoDoubles b, TwoDoubles c) {
  return vfmaq_f64(c, a, b);
}

}  // namespace softsw::detail
#endif
#endif
