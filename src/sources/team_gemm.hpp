#pragma once

// One block of a matrix product, by a team of a GPU's threads.

#include "base/lanes.hpp"
#include "sources/gemm.hpp"

namespace softsw::detail {

/// Slices of both sides wait on the chip, and each thread sums a square of the result in registers.
/// Every cell is summed in the order of the depth, whatever the block's place.
template <class Real>
class TeamGemm {
  static constexpr int square = 4;
  static constexpr int slice = 16;

 public:
  /// The most rows and columns of a result.
  static constexpr int side = 64;
  static constexpr int threads = side / square * (side / square);

  SOFTSW_INLINE explicit TeamGemm(int thread) : thread_(thread) {}

#ifdef SOFTSW_GPU_CODE
  SOFTSW_INLINE void operator()(const Gemm<Real>& gemm) const {
    __shared__ Slice left;
    __shared__ Slice right;
    const int row = thread_ / (side / square);
    const int column = thread_ % (side / square);
    Real sums[square][square] = {};
    for (std::int64_t first = 0; first < gemm.left.columns; first += slice) {
      __syncthreads();
      fetch(gemm.left.transposed(), first, left);
      fetch(gemm.right, first, right);
      __syncthreads();
      SOFTSW_UNROLL
      for (int k = 0; k < slice; ++k) {
        const Group a = left[k][row];
        const Group b = right[k][column];
        each_cell(
            [&](int i, int j) { sums[i][j] = multiply_add(a.cells[i], b.cells[j], sums[i][j]); });
      }
    }
    const Matrix<Real>& result = gemm.result;
    each_cell([&](int i, int j) {
      if (row * square + i >= result.rows || column * square + j >= result.columns) return;
      Real& cell = result.at(row * square + i, column * square + j);
      cell = gemm.adds ? cell + sums[i][j] : sums[i][j];
    });
  }
#else
  SOFTSW_INLINE void operator()(const Gemm<Real>& /*gemm*/) const {}
#endif

 private:
  struct alignas(16) Group {
    Real cells[square];
  };
  /// One more group staggers the rows over the banks.
  using Slice = Group[slice][side / square + 1];

  template <class Visit>
  SOFTSW_INLINE static void each_cell(Visit visit) {
    SOFTSW_UNROLL
    for (int nth = 0; nth < square * square; ++nth) visit(nth / square, nth % square);
  }

  /// Of a matrix whose rows are the depth. Neighbouring threads read what lies side by side.
  SOFTSW_INLINE void fetch(const Matrix<Real>& matrix, std::int64_t first, Slice& to) const {
    const bool is_along_depth = matrix.row_stride == 1;
    SOFTSW_UNROLL
    for (int turn = 0; turn < slice * side / threads; ++turn) {
      const unsigned nth = turn * threads + thread_;
      const unsigned k = is_along_depth ? nth % slice : nth / side;
      const unsigned j = is_along_depth ? nth / slice : nth % side;
      const bool is_inside = first + k < matrix.rows && j < matrix.columns;
      to[k][j / square].cells[j % square] = is_inside ? matrix.at(first + k, j) : 0;
    }
  }

  int thread_;
};

}  // namespace softsw::detail
