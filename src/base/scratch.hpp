#pragma once

#include "base/lanes.hpp"

#include <cassert>
#include <cstddef>
#include <cstdint>

namespace softsw::detail {

/// Hands out an executor's working memory. A copy starts again from where this one stood.
class Scratch {
 public:
  SOFTSW_INLINE Scratch(std::byte* block, std::int64_t bytes) : next_(block), end_(block + bytes) {}

  template <class T>
  SOFTSW_INLINE T* take(std::int64_t count) {
    next_ += -reinterpret_cast<std::uintptr_t>(next_) % alignof(T);
    T* taken = reinterpret_cast<T*>(next_);
    next_ += count * std::int64_t(sizeof(T));
    assert(next_ <= end_);
    return taken;
  }

  template <class T>
  [[nodiscard]] SOFTSW_INLINE std::int64_t room_for() const {
    return (end_ - next_ - std::int64_t(alignof(T))) / std::int64_t(sizeof(T));
  }

 private:
  std::byte* next_;
  std::byte* end_;
};

/// Cuts one allocation into arrays that start on a line of the cache. With no memory, it only
/// counts.
struct Partition {
  std::byte* memory;
  std::size_t bytes = 0;

  template <class T>
  void take(T*& array, std::int64_t count) {
    constexpr std::size_t line_bytes = 64;
    array = memory == nullptr ? nullptr : reinterpret_cast<T*>(memory + bytes);
    bytes += (count * sizeof(T) + line_bytes - 1) / line_bytes * line_bytes;
  }
};

/// The working memory of the executors that run at once.
struct ExecutorScratch {
  std::byte* data = nullptr;
  std::int64_t executors = 0;
  std::int64_t bytes_each = 0;

  [[nodiscard]] SOFTSW_INLINE Scratch of(std::int64_t executor) const {
    return {data + executor * bytes_each, bytes_each};
  }
};

/// What the passes take from a Scratch, at most.
struct ScratchNeed {
  std::int64_t rows;
  std::int64_t columns;
  std::int64_t states;
  /// Of the widest number, and of a vector of doubles, in all lanes.
  std::int64_t number_bytes;
  std::int64_t vector_bytes;
  /// The sums that each row and column has.
  std::int64_t counts = 3;

  /// Block floats take a second copy of the edges.
  [[nodiscard]] constexpr std::int64_t edges(bool has_block_floats) const {
    const std::int64_t numbers = columns * states + rows * (states + 2);
    return numbers * (number_bytes + (has_block_floats ? number_bytes - vector_bytes : 0)) + 64;
  }

  /// The numbers held for each column, when a tile is computed again in strips of this height: the
  /// strip's nodes and match weights, and the nodes above each strip.
  [[nodiscard]] SOFTSW_INLINE static constexpr std::int64_t held(std::int64_t height,
                                                                 std::int64_t strip,
                                                                 std::int64_t states) {
    return (strip < height ? strip : height) * (states + 1) + (height + strip - 1) / strip * states;
  }

  [[nodiscard]] constexpr std::int64_t strips(std::int64_t strip) const {
    return held(rows, strip, states) * (columns + 1) * number_bytes + 64;
  }

  /// Beside `strips`: the edges, the rows that a replay spends, the adjoint's edges, and counts.
  [[nodiscard]] constexpr std::int64_t backward(bool has_block_floats) const {
    return 2 * edges(has_block_floats) + rows * (states + 2) * number_bytes +
           counts * (rows + columns) * vector_bytes + 64;
  }
};

}  // namespace softsw::detail
