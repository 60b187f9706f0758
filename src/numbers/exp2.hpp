#pragma once

#include "base/lanes.hpp"

namespace softsw::detail {

/// The `Ways` polynomials advance together, since each step waits on the one before.
template <class Real, int Ways, class Vector, class... Lower>
SOFTSW_INLINE void twice_polynomial(Vector (&x)[Ways], double highest, Lower... lower) {
  Vector sums[Ways];
  SOFTSW_UNROLL
  for (Vector& sum : sums) sum = splat<Vector>(Real(2 * highest));
  const auto step = [&](double coefficient) SOFTSW_LAMBDA {
    SOFTSW_UNROLL
    for (int way = 0; way < Ways; ++way) {
      sums[way] = multiply_add(sums[way], x[way], splat<Vector>(Real(2 * coefficient)));
    }
  };
  (step(lower), ...);
  SOFTSW_UNROLL
  for (int way = 0; way < Ways; ++way) x[way] = sums[way];
}

/// Turns each x in [-1/2, 1/2] into 2^(1 + x), to about an ulp and exactly at 0.
/// The coefficients are Chebyshev fits of (2^x - 1) / x.
template <class Real, int Ways, class Vector>
SOFTSW_INLINE void twice_exp2(Vector (&x)[Ways]) {
  if constexpr (std::is_same_v<Real, float>) {
    twice_polynomial<Real>(x, 1.545316295e-4, 1.339086336e-3, 9.618082557e-3, 5.550357114e-2,
                           0.2402265076, 0.6931471880, 1.0);
  } else {
    twice_polynomial<Real>(x, 4.4549605981865186e-10, 7.072585949269223e-09, 1.0178062445845774e-07,
                           1.321544258792169e-06, 1.525273382983612e-05, 1.540353044173605e-04,
                           1.3333558146416936e-03, 9.618129107606888e-03, 5.55041086648216e-02,
                           0.24022650695910097, 0.6931471805599453, 1.0);
  }
}

#ifdef __CUDA_ARCH__
/// 2^(a * b) by the GPU's own instruction, to 2 ulp. What rounding takes from the product is put
/// back.
__device__ inline float hardware_exp2(float a, float b) {
  const float product = a * b;
  float power;
  asm("ex2.approx.ftz.f32 %0, %1;" : "=f"(power) : "f"(product));
  return multiply_add(power * -0.69314718F, multiply_add(a, -b, product), power);
}
#endif

}  // namespace softsw::detail
