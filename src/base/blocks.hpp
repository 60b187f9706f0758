#pragma once

// Ways into and out of a CPU's vectors that the compiler does not find by itself.

#include "base/lanes.hpp"

namespace softsw::detail {

template <class Vector, class Block>
// NOLINTNEXTLINE(bugprone-sizeof-expression): the narrowest vectors are one block.
constexpr int blocks_in = sizeof(Vector) / sizeof(Block);

/// The vector whose nth Block is at `where(n)`.
template <class Vector, class Block, class Where>
SOFTSW_INLINE Vector load_blocks(Where where) {
#ifdef SOFTSW_X86_INTRINSICS
  const auto block = [&](int nth) SOFTSW_LAMBDA {
    return _mm_loadu_ps(reinterpret_cast<const float*>(where(nth)));
  };
  if constexpr (sizeof(Vector) == 32) return bit_cast<Vector>(_mm256_set_m128(block(1), block(0)));
#ifdef __AVX512F__
  if constexpr (sizeof(Vector) == 64 && sizeof(Block) == 32) {
    const auto half = [&](int nth) SOFTSW_LAMBDA {
      return _mm256_loadu_pd(reinterpret_cast<const double*>(where(nth)));
    };
    return bit_cast<Vector>(
        _mm512_maskz_insertf64x4(0xff, _mm512_castpd256_pd512(half(0)), half(1), 1));
  } else if constexpr (sizeof(Vector) == 64) {
    __m512 all = _mm512_maskz_broadcast_f32x4(0xffff, block(0));
    all = _mm512_mask_broadcast_f32x4(all, 0x00f0, block(1));
    all = _mm512_mask_broadcast_f32x4(all, 0x0f00, block(2));
    return bit_cast<Vector>(_mm512_mask_broadcast_f32x4(all, 0xf000, block(3)));
  }
#endif
#endif
  Block blocks[blocks_in<Vector, Block>];
  for (int nth = 0; nth < blocks_in<Vector, Block>; ++nth)
    std::memcpy(blocks + nth, where(nth), sizeof(Block));
  Vector vector;
  std::memcpy(&vector, blocks, sizeof vector);
  return vector;
}

/// The reverse.
template <class Block, class Vector, class Where>
SOFTSW_INLINE void store_blocks(Vector vector, Where where) {
#ifdef SOFTSW_X86_INTRINSICS
  const auto store = [&](int nth, __m128 block) SOFTSW_LAMBDA {
    _mm_storeu_ps(reinterpret_cast<float*>(where(nth)), block);
  };
  if constexpr (sizeof(Vector) == 32) {
    store(0, _mm256_castps256_ps128(bit_cast<__m256>(vector)));
    return store(1, _mm256_extractf128_ps(bit_cast<__m256>(vector), 1));
  }
#ifdef __AVX512F__
  if constexpr (sizeof(Vector) == 64 && sizeof(Block) == 32) {
    const auto all = bit_cast<__m512d>(vector);
    _mm256_storeu_pd(reinterpret_cast<double*>(where(0)),
                     _mm512_maskz_extractf64x4_pd(0xff, all, 0));
    return _mm256_storeu_pd(reinterpret_cast<double*>(where(1)),
                            _mm512_maskz_extractf64x4_pd(0xff, all, 1));
  } else if constexpr (sizeof(Vector) == 64) {
    const auto all = bit_cast<__m512>(vector);
    store(0, _mm512_maskz_extractf32x4_ps(0xff, all, 0));
    store(1, _mm512_maskz_extractf32x4_ps(0xff, all, 1));
    store(2, _mm512_maskz_extractf32x4_ps(0xff, all, 2));
    return store(3, _mm512_maskz_extractf32x4_ps(0xff, all, 3));
  }
#endif
#endif
  for (int nth = 0; nth < blocks_in<Vector, Block>; ++nth) {
    std::memcpy(where(nth), reinterpret_cast<const char*>(&vector) + nth * sizeof(Block),
                sizeof(Block));
  }
}

/// Each lane's entry of a table of 32.
template <class Vector, class Indices>
SOFTSW_INLINE Vector look_up_32(const Vector* table, Indices indices) {
  constexpr int count = sizeof(Vector) / sizeof(table[0][0]);
#if defined(__GNUC__) && !defined(__clang__)
  if constexpr (count == 16) {
    return __builtin_shuffle(table[0], table[1], indices);
  } else if constexpr (count == 8) {
    return indices < 16 ? __builtin_shuffle(table[0], table[1], indices)
                        : __builtin_shuffle(table[2], table[3], indices);
  }
#endif
  Vector entries{};
  for (int lane = 0; lane < count; ++lane)
    entries[lane] = table[indices[lane] / count][indices[lane] % count];
  return entries;
}

}  // namespace softsw::detail
