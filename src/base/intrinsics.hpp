#pragma once

// A few operations, for the vectors that have an instruction for them. Given the portable forms in
// lanes.hpp, g++ 12 leaves some lanes scalar, takes shuffles apart, and puts chains that are
// written to overlap one after the other.

#include <softsw/detail/inlining.hpp>

namespace softsw::detail {

/// Whether a type has `multiply_subtract`, `scaled` and `entry_by_low_bits`.
template <class Vector>
inline constexpr bool has_scaling =
#if defined(SOFTSW_FORCE_INLINING) && !defined(SOFTSW_GPU_COMPILER) && defined(__AVX512F__)
    sizeof(Vector) == 64;
#else
    false;
#endif

}  // namespace softsw::detail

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
SOFTSW_INLINE __v8sf loosely_bigger(__v8sf a, __v8sf b) { return _mm256_max_ps(a, b); }
SOFTSW_INLINE __v4df loosely_bigger(__v4df a, __v4df b) { return _mm256_max_pd(a, b); }
SOFTSW_INLINE __v4df bigger_or_nan(__v4df a, __v4df b) {
  return _mm256_or_pd(_mm256_max_pd(a, b), _mm256_cmp_pd(a, a, _CMP_UNORD_Q));
}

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
SOFTSW_INLINE __v16sf loosely_bigger(__v16sf a, __v16sf b) {
  return _mm512_maskz_max_ps(0xffff, a, b);
}
SOFTSW_INLINE __v8df loosely_bigger(__v8df a, __v8df b) { return _mm512_maskz_max_pd(0xff, a, b); }
SOFTSW_INLINE __v8df bigger_or_nan(__v8df a, __v8df b) {
  return _mm512_mask_max_pd(a, _mm512_cmp_pd_mask(a, a, _CMP_ORD_Q), a, b);
}

SOFTSW_INLINE __v16sf multiply_subtract(__v16sf a, __v16sf b, __v16sf c) {
  return _mm512_fmsub_ps(a, b, c);
}
SOFTSW_INLINE __v8df multiply_subtract(__v8df a, __v8df b, __v8df c) {
  return _mm512_fmsub_pd(a, b, c);
}

/// a * 2^floor(b).
SOFTSW_INLINE __v16sf scaled(__v16sf a, __v16sf b) { return _mm512_maskz_scalef_ps(0xffff, a, b); }
SOFTSW_INLINE __v8df scaled(__v8df a, __v8df b) { return _mm512_maskz_scalef_pd(0xff, a, b); }

/// From a table that fills two vectors.
SOFTSW_INLINE __v16sf entry_by_low_bits(const float* table, __v16sf keys) {
  return _mm512_permutex2var_ps(_mm512_load_ps(table), _mm512_castps_si512(keys),
                                _mm512_load_ps(table + 16));
}
SOFTSW_INLINE __v8df entry_by_low_bits(const double* table, __v8df keys) {
  return _mm512_permutex2var_pd(_mm512_load_pd(table), _mm512_castpd_si512(keys),
                                _mm512_load_pd(table + 8));
}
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
