#pragma once

#include "base/lanes.hpp"

#include <algorithm>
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

/// Within each `Span` lanes, takes blocks from `upper` and `lower` in turn. The first half of the
/// span goes to `upper`, and the second to `lower`.
template <int Block, int Span, class Vector, int... Lane>
SOFTSW_INLINE void interleave(Vector& upper, Vector& lower, std::integer_sequence<int, Lane...>) {
  constexpr int count = sizeof...(Lane);
  constexpr auto from = [](int lane) {
    const int block = lane % Span / Block;
    return block % 2 * count + lane / Span * Span + block / 2 * Block + lane % Block;
  };
  const Vector first = shuffle<from(Lane)...>(upper, lower);
  lower = shuffle<(from(Lane) + Span / 2)...>(upper, lower);
  upper = first;
}

/// Transposes a square of `Count` vectors, in registers. Processors interleave single lanes only
/// within 16 bytes, so whole blocks of that size move first. With fewer `Rows`, each such block is
/// a square of its own.
template <int Count, int Rows = Count, int Distance = Rows / 2, class Vector>
SOFTSW_INLINE void transpose(Vector* square) {
  if constexpr (Distance > 0) {
    constexpr int near = std::min(Count, int(Count * 16 / sizeof(Vector)));
    constexpr int block = Distance >= near ? Distance : 1;  // NOLINT(bugprone-branch-clone)
    constexpr int span = std::max(near, 2 * Distance);
    for (int row = 0; row < Rows; ++row) {
      if ((row & Distance) == 0) {
        interleave<block, span>(square[row], square[row + Distance],
                                std::make_integer_sequence<int, Count>{});
      }
    }
    transpose<Count, Rows, Distance / 2>(square);
  }
}

}  // namespace softsw::detail
