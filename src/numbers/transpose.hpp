#pragma once

#include "numbers/lanes.hpp"

#include <utility>

namespace softsw::detail {

/// Lane i of the result is lane Index[i] of `a` and `b` laid end to end.
template <int... Index, class Vector>
SOFTSW_INLINE Vector shuffle(Vector a, Vector b) {
#ifdef __clang__
  return __builtin_shufflevector(a, b, Index...);
#else
  return __builtin_shuffle(a, b, decltype(a < b){Index...});
#endif
}

/// Swaps the odd blocks of `upper` with the even blocks of `lower`.
template <int Block, class Vector, int... Lane>
SOFTSW_INLINE void swap_blocks(Vector& upper, Vector& lower, std::integer_sequence<int, Lane...>) {
  constexpr int count = sizeof...(Lane);
  const Vector evens =
      shuffle<((Lane & Block) != 0 ? count + Lane - Block : Lane)...>(upper, lower);
  lower = shuffle<((Lane & Block) != 0 ? count + Lane : Lane + Block)...>(upper, lower);
  upper = evens;
}

/// Transposes a square of `Count` vectors, in registers.
template <int Count, int Block = Count / 2, class Vector>
SOFTSW_INLINE void transpose(Vector* square) {
  if constexpr (Block > 0) {
    for (int row = 0; row < Count; ++row) {
      if ((row & Block) == 0) {
        swap_blocks<Block>(square[row], square[row + Block],
                           std::make_integer_sequence<int, Count>{});
      }
    }
    transpose<Count, Block / 2>(square);
  }
}

}  // namespace softsw::detail
