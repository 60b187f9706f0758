#pragma once

// Operations that mean the same on a scalar and on a SIMD vector, so that numbers are written once.
// The vectors are GCC's and Clang's own, which map to SSE, AVX2, AVX-512 or NEON.

#include <softsw/detail/inlining.hpp>
#include "base/intrinsics.hpp"

#include <cmath>
#include <cstdint>
#include <cstring>
#include <type_traits>
#include <utility>

#ifdef __FAST_MATH__
#error "softsw needs exact rounding, infinities and NaN: compile it without -ffast-math"
#endif

namespace softsw::detail {

#if defined(__AVX512F__)
inline constexpr int vector_bytes = 64;
#elif defined(__AVX2__)
inline constexpr int vector_bytes = 32;
#else
inline constexpr int vector_bytes = 16;
#endif

/// How many T fill a vector register.
template <class T>
inline constexpr int register_lanes = vector_bytes / int(sizeof(T));

template <class T, int Count>
struct LanesOf {
  // NOLINTNEXTLINE(modernize-use-using): g++ drops the attribute from a dependent alias.
  typedef T type __attribute__((vector_size(Count * sizeof(T))));
};

template <class T>
struct LanesOf<T, 1> {
  using type = T;
};

/// `Count` values of T. One lane is a plain T.
template <class T, int Count>
using Lanes = typename LanesOf<T, Count>::type;

template <class T>
SOFTSW_INLINE T bigger(T a, T b) {
  return a > b ? a : b;
}

template <class T>
SOFTSW_INLINE T smaller(T a, T b) {
  return a < b ? a : b;
}

/// `bigger` and `smaller` where it does not matter what NaN gives. A GPU takes half as long.
template <class T>
SOFTSW_INLINE T loosely_bigger(T a, T b) {
#ifdef SOFTSW_GPU_CODE
  return ::fmax(a, b);
#else
  return bigger(a, b);
#endif
}

template <class T>
SOFTSW_INLINE T loosely_smaller(T a, T b) {
#ifdef SOFTSW_GPU_CODE
  return ::fmin(a, b);
#else
  return smaller(a, b);
#endif
}

/// The same value in every lane.
template <class T, class Element>
SOFTSW_INLINE T splat(Element value) {
  return value - T{};
}

/// From floats to doubles.
template <class From>
SOFTSW_INLINE auto widened(From from) {
  return __builtin_convertvector(from, Lanes<double, sizeof(From) / sizeof(float)>);
}

/// Converts each lane's value.
template <class To, class From>
SOFTSW_INLINE To convert(From from) {
  if constexpr (std::is_arithmetic_v<From>) {
    return static_cast<To>(from);
  } else if constexpr (sizeof(To) == 2 * sizeof(From) &&
                       std::is_floating_point_v<std::decay_t<decltype(from[0])>>) {
    return widened(from);
  } else {
    return __builtin_convertvector(from, To);
  }
}

template <class To, class From>
SOFTSW_INLINE To bit_cast(From from) {
  static_assert(sizeof(To) == sizeof(From));
  To to;
#ifdef __HIPCC__
  __builtin_memcpy(&to, &from, sizeof to);  // Its device code may have no memcpy declared yet.
#else
  memcpy(&to, &from, sizeof to);
#endif
  return to;
}

/// `condition ? a : b` in each lane, where the condition may come from lanes of another width.
template <class Condition, class T>
SOFTSW_INLINE T select(Condition condition, T a, T b) {
  if constexpr (std::is_arithmetic_v<Condition> || sizeof(Condition) == sizeof(T)) {
    return condition ? a : b;
  } else {
    return convert<decltype(a < b)>(condition) ? a : b;
  }
}

template <class T>
SOFTSW_INLINE auto lane_of(const T& lanes, [[maybe_unused]] int lane) {
  if constexpr (std::is_arithmetic_v<T>) {
    return lanes;
  } else {
    return lanes[lane];
  }
}

template <class T, class Element>
SOFTSW_INLINE void set_lane(T& lanes, [[maybe_unused]] int lane, Element value) {
  if constexpr (std::is_arithmetic_v<T>) {
    lanes = value;
  } else {
    lanes[lane] = value;
  }
}

template <class Condition>
SOFTSW_INLINE bool any_lane(Condition condition) {
  if constexpr (std::is_arithmetic_v<Condition>) {
    return condition;
#ifdef SOFTSW_X86_INTRINSICS
  } else if constexpr (sizeof condition == 32) {
    return _mm256_testz_si256(bit_cast<__m256i>(condition), bit_cast<__m256i>(condition)) == 0;
#ifdef __AVX512F__
  } else if constexpr (sizeof condition == 64) {
    return _mm512_test_epi32_mask(bit_cast<__m512i>(condition), bit_cast<__m512i>(condition)) != 0;
#endif
#endif
  } else {
    auto merged = condition[0];
    for (int lane = 1; lane < int(sizeof condition / sizeof merged); ++lane) {
      merged |= condition[lane];
    }
    return merged != 0;
  }
}

template <class T>
SOFTSW_INLINE auto is_nan(T value) {
  return value != value;  // NOLINT(misc-redundant-expression)
}

/// NaN if either is.
template <class T>
SOFTSW_INLINE T bigger_or_nan(T a, T b) {
  return select(is_nan(a), a, bigger(a, b));
}

/// a * b + c, rounded once.
template <class T>
SOFTSW_INLINE T multiply_add(T a, T b, T c) {
  if constexpr (std::is_same_v<T, float>) {
    return ::fmaf(a, b, c);
  } else if constexpr (std::is_same_v<T, double>) {
    return ::fma(a, b, c);
  } else {
    // Compilers turn this loop into one instruction.
    T result{};
    for (int lane = 0; lane < int(sizeof(T) / sizeof(a[0])); ++lane) {
      result[lane] = multiply_add(a[lane], b[lane], c[lane]);
    }
    return result;
  }
}

}  // namespace softsw::detail
