#pragma once

// Powers of two. In each function, `Ways` of them advance together, since each step of one waits on
// the step before.

#include "numbers/format.hpp"

namespace softsw::detail {

/// How near to the true power a result must be.
enum class Accuracy {
  /// Within an ulp, and with the same bits on every processor.
  exact,
  /// Within two ulp of a float.
  rough,
};

/// Adding it to a number leaves the nearest integer in the low bits.
template <class Real>
inline constexpr Real rounder = sizeof(Real) == 4 ? 0x1.8p23F : 0x1.8p52;

template <class Real, int Times, int Ways, class Vector, class... Lower>
SOFTSW_INLINE void polynomial(Vector (&x)[Ways], double highest, Lower... lower) {
  Vector sums[Ways];
  SOFTSW_UNROLL
  for (Vector& sum : sums) sum = splat<Vector>(Real(Times * highest));
  const auto step = [&](double coefficient) SOFTSW_LAMBDA {
    SOFTSW_UNROLL
    for (int way = 0; way < Ways; ++way) {
      sums[way] = multiply_add(sums[way], x[way], splat<Vector>(Real(Times * coefficient)));
    }
  };
  (step(lower), ...);
  SOFTSW_UNROLL
  for (int way = 0; way < Ways; ++way) x[way] = sums[way];
}

/// Turns each x in [-1/2, 1/2] into Times * 2^x, exactly so at 0. The coefficients are Chebyshev
/// fits of (2^x - 1) / x.
template <class Real, int Times, Accuracy How = Accuracy::exact, int Ways, class Vector>
SOFTSW_INLINE void exp2_of_fraction(Vector (&x)[Ways]) {
  if constexpr (std::is_same_v<Real, float> || How == Accuracy::rough) {
    polynomial<Real, Times>(x, 1.545316295e-4, 1.339086336e-3, 9.618082557e-3, 5.550357114e-2,
                            0.2402265076, 0.6931471880, 1.0);
  } else {
    polynomial<Real, Times>(x, 4.4549605981865186e-10, 7.072585949269223e-09,
                            1.0178062445845774e-07, 1.321544258792169e-06, 1.525273382983612e-05,
                            1.540353044173605e-04, 1.3333558146416936e-03, 9.618129107606888e-03,
                            5.55041086648216e-02, 0.24022650695910097, 0.6931471805599453, 1.0);
  }
}

/// Splits x * factor into 1 + fraction + exponent, since a mantissa must be at least 1. It returns
/// the exponent with the bits of `rounder` above it. The product itself is never rounded, which
/// would break ties between paths at low T.
template <class Real, class Vector>
SOFTSW_INLINE Vector split_product(Vector x, Real factor, Vector& fraction) {
  constexpr Real offset = rounder<Real> - 1;
  const Vector rounded = multiply_add(x, splat<Vector>(factor), splat<Vector>(offset));
  fraction = multiply_add(x, splat<Vector>(factor), offset - rounded);
  return rounded;
}

/// 2^(x * factor) for each x, where that is a normal number.
template <Accuracy How, class Real, int Ways, class Vector>
SOFTSW_INLINE std::enable_if_t<!has_scaling<Vector>> exp2_of_products(const Vector* x, Real factor,
                                                                      Vector (&powers)[Ways]) {
  constexpr int lanes = sizeof(Vector) / sizeof(Real);  // NOLINT(bugprone-sizeof-expression)
  using Bits = Lanes<std::make_unsigned_t<typename Format<Real>::Bits>, lanes>;
  Bits exponents[Ways];
  SOFTSW_UNROLL
  for (int way = 0; way < Ways; ++way)
    exponents[way] = bit_cast<Bits>(split_product(x[way], factor, powers[way]));
  exp2_of_fraction<Real, 2, How>(powers);
  SOFTSW_UNROLL
  for (int way = 0; way < Ways; ++way) {
    // The shift drops the rounder.
    powers[way] = bit_cast<Vector>(bit_cast<Bits>(powers[way]) +
                                   (exponents[way] << Format<Real>::fraction_bits));
  }
}

/// 2^(k / Count) for each k below Count.
template <class Real, int Count>
struct RootsOfTwo {
  alignas(vector_bytes) Real values[Count]{};

  constexpr RootsOfTwo() {
    for (int k = 0; k < Count; ++k) {
      double sum = 1;
      for (int n = 20; n > 0; --n) sum = 1 + sum * 0.6931471805599453 * k / Count / n;
      values[k] = Real(sum);
    }
  }
};

/// The same where one instruction multiplies by a power of two, and one looks in a table of two
/// vectors. A rough power starts from that table, which leaves the polynomial little to do.
template <Accuracy How, class Real, int Ways, class Vector>
SOFTSW_INLINE std::enable_if_t<has_scaling<Vector>> exp2_of_products(const Vector* x, Real factor,
                                                                     Vector (&powers)[Ways]) {
  constexpr int entries = How == Accuracy::exact ? 1 : 2 * register_lanes<Real>;
  constexpr Real offset = rounder<Real> / entries - 1;
  Vector rounded[Ways];
  Vector nearest[Ways];
  SOFTSW_UNROLL
  for (int way = 0; way < Ways; ++way) {
    rounded[way] = multiply_add(x[way], splat<Vector>(factor), splat<Vector>(offset));
    nearest[way] = rounded[way] - offset;
    powers[way] = multiply_subtract(x[way], splat<Vector>(factor), nearest[way]);
  }
  if constexpr (How == Accuracy::exact) {
    exp2_of_fraction<Real, 1>(powers);
  } else {
    static constexpr RootsOfTwo<Real, entries> roots;
    Vector slopes[Ways];
    SOFTSW_UNROLL
    for (int way = 0; way < Ways; ++way) slopes[way] = powers[way];
    if constexpr (sizeof(Real) == 4) {
      polynomial<Real, 1>(slopes, 0.2402286944, 0.6931573421);
    } else {
      polynomial<Real, 1>(slopes, 0.05550595014, 0.2402342882, 0.69314718);
    }
    SOFTSW_UNROLL
    for (int way = 0; way < Ways; ++way) {
      const Vector root = entry_by_low_bits(roots.values, rounded[way]);
      powers[way] = multiply_add(root * powers[way], slopes[way], root);
    }
  }
  SOFTSW_UNROLL
  for (int way = 0; way < Ways; ++way) powers[way] = scaled(powers[way], nearest[way]);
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
