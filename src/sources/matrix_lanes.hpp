#pragma once

#include "numbers/transpose.hpp"
#include "sources/matrix.hpp"

#include <array>
#include <cstdint>
#include <cstring>

namespace softsw::detail {

/// Reads `Count` rectangles of a MatrixSource side by side, one in each lane.
template <class Real, int Count>
class MatrixLanes {
  using Vector = Lanes<Real, Count>;

 public:
  explicit MatrixLanes(const MatrixSource<Real>& source) : source_(source) {}

  /// Every lane must be given a rectangle, of at least one cell.
  void place(int lane, std::int64_t pair, std::int64_t row, std::int64_t column, int rows) {
    corners_[lane] = &source_(pair, row, column);
    last_rows_[lane] = rows - 1;
    readable_[lane] = source_.columns() - column;
    loadable_ = source_.column_stride() == 1 ? smaller(loadable_, readable_[lane]) : 0;
  }

  /// Puts the scores at (i, j) into scores[j], for j up to `width` rounded up to whole vectors.
  /// A lane that has left its rectangle gets arbitrary scores, but never reads outside the array.
  void read_row(int i, int width, Vector* scores) const {
    std::array<const Real*, Count> rows{};
    for (int lane = 0; lane < Count; ++lane) {
      rows[lane] = corners_[lane] + smaller(i, last_rows_[lane]) * source_.row_stride();
    }
    for (int first = 0; first < width; first += Count) {
      Vector square[Count];
      if (first + Count <= loadable_) {
        for (int lane = 0; lane < Count; ++lane) {
          std::memcpy(&square[lane], rows[lane] + first, sizeof(Vector));
          prefetch_next_row(rows[lane] + first);
        }
        transpose<Count>(square);
        for (int k = 0; k < Count; ++k) scores[first + k] = square[k];
      } else {
        read_with_care(rows, first, scores + first);
      }
    }
  }

 private:
  /// At the array's right edge, and in layouts whose rows are not contiguous.
  __attribute__((noinline)) void read_with_care(const std::array<const Real*, Count>& rows,
                                                int first, Vector* square) const {
    const std::int64_t stride = source_.column_stride();
    for (int lane = 0; lane < Count; ++lane) {
      const std::int64_t left = readable_[lane] - first;
      if (stride == 1 && left >= Count) {
        std::memcpy(&square[lane], rows[lane] + first, sizeof(Vector));
        continue;
      }
      square[lane] = Vector{};
      for (int k = 0; k < Count && k < left; ++k)
        square[lane][k] = rows[lane][(first + k) * stride];
    }
    transpose<Count>(square);
  }

  /// The lanes make more streams than the hardware follows. The address may lie past the array,
  /// which a prefetch tolerates and pointer arithmetic does not.
  void prefetch_next_row(const Real* score) const {
    const auto next = reinterpret_cast<std::uintptr_t>(score) + source_.row_stride() * sizeof(Real);
    __builtin_prefetch(reinterpret_cast<const void*>(next));  // NOLINT(performance-no-int-to-ptr)
  }

  MatrixSource<Real> source_;
  std::array<const Real*, Count> corners_{};
  std::array<int, Count> last_rows_{};
  std::array<std::int64_t, Count> readable_{};  // Columns up to the array's edge.
  std::int64_t loadable_ = INT64_MAX;           // Columns that all lanes can load as vectors.
};

}  // namespace softsw::detail
