#pragma once

// Two operations, for the x86 vectors that have an instruction for them. From the portable loops in
// lanes.hpp, g++ 12 finds those too, but then puts chains that are written to overlap one after the
// other, and takes shuffles apart.

#include "numbers/inlining.hpp"

#if defined(SOFTSW_FORCE_INLINING) && defined(__FMA__) && !defined(__CUDACC__)
#include <immintrin.h>

namespace softsw::detail {

SOFTSW_INLINE __v8sf multiply_add(__v8sf a, __v8sf b, __v8sf c) { return _mm256_fmadd_ps(a, b, c); }
SOFTSW_INLINE __v4df multiply_add(__v4df a, __v4df b, __v4df c) { return _mm256_fmadd_pd(a, b, c); }
SOFTSW_INLINE __v4df widened(__v4sf a) { return _mm256_cvtps_pd(a); }

#if defined(__AVX512F__)
SOFTSW_INLINE __v16sf multiply_add(__v16sf a, __v16sf b, __v16sf c) {
  return _mm512_fmadd_ps(a, b, c);
}
SOFTSW_INLINE __v8df multiply_add(__v8df a, __v8df b, __v8df c) { return _mm512_fmadd_pd(a, b, c); }
SOFTSW_INLINE __v8df widened(__v8sf a) { return _mm512_maskz_cvtps_pd(0xff, a); }
#endif

}  // namespace softsw::detail
#endif
