#pragma once

// One matrix product through Kokkos Kernels: by the BLAS behind it, or by its own kernel.

#include <softsw/detail/inlining.hpp>

#include <KokkosKernels_config.h>
#include <KokkosBatched_Gemm_Decl.hpp>
#include <KokkosBatched_Gemm_Serial_Impl.hpp>
#include <Kokkos_Core.hpp>

#if defined(KOKKOSKERNELS_ENABLE_TPL_BLAS) || defined(KOKKOSKERNELS_ENABLE_TPL_CUBLAS)
#include <KokkosBlas3_gemm.hpp>
#endif

#include <algorithm>
#include <climits>
#include <cstdint>
#include <utility>

namespace softsw::detail {

template <class MemorySpace>
inline constexpr bool has_blas = false;
#ifdef KOKKOSKERNELS_ENABLE_TPL_BLAS
template <>
inline constexpr bool has_blas<Kokkos::HostSpace> = true;
#endif
// Before 3.6, cuBLAS would run on the default instance, and each call would wait for that.
#if defined(KOKKOSKERNELS_ENABLE_TPL_CUBLAS) && KOKKOS_VERSION >= 30600
template <>
inline constexpr bool has_blas<Kokkos::CudaSpace> = true;
#endif

template <class Real>
struct Matrix {
  Real* data;
  std::int64_t rows;
  std::int64_t columns;
  std::int64_t row_stride;
  std::int64_t column_stride;

  [[nodiscard]] SOFTSW_INLINE Real& at(std::int64_t row, std::int64_t column) const {
    return data[row * row_stride + column * column_stride];
  }

  [[nodiscard]] SOFTSW_INLINE Matrix transposed() const {
    return {data, columns, rows, column_stride, row_stride};
  }

  [[nodiscard]] bool is_row_major() const {
    return (columns == 1 || column_stride == 1) && (rows == 1 || row_stride >= columns) &&
           std::max(row_stride, columns) <= INT_MAX;
  }

  [[nodiscard]] bool suits_blas() const { return is_row_major() || transposed().is_row_major(); }
};

/// result = left * right, or with `adds` result += left * right. No extent is 0.
template <class Real>
struct Gemm {
  Matrix<Real> left;
  Matrix<Real> right;
  Matrix<Real> result;
  bool adds;

  [[nodiscard]] bool suits_blas() const {
    return left.suits_blas() && right.suits_blas() && result.suits_blas();
  }

  /// From 3.5, Kokkos Kernels takes such a product for one with contiguous vectors, whatever the
  /// strides are.
  [[nodiscard]] bool gives_one_column() const {
    return (result.is_row_major() ? result.columns : result.rows) == 1;
  }

  /// By the calling thread, in any layout.
  SOFTSW_INLINE void run_natively() const {
    using KokkosBatched::Trans;
    const auto view = [](const Matrix<Real>& matrix) {
      return Kokkos::View<Real**, Kokkos::LayoutStride, Kokkos::AnonymousSpace>(
          matrix.data, Kokkos::LayoutStride(matrix.rows, matrix.row_stride, matrix.columns,
                                            matrix.column_stride));
    };
    KokkosBatched::SerialGemm<Trans::NoTranspose, Trans::NoTranspose,
                              KokkosBatched::Algo::Gemm::Blocked>::invoke(Real(1), view(left),
                                                                          view(right), Real(adds),
                                                                          view(result));
  }

#if defined(KOKKOSKERNELS_ENABLE_TPL_BLAS) || defined(KOKKOSKERNELS_ENABLE_TPL_CUBLAS)
  template <class ExecutionSpace>
  void run_in_blas([[maybe_unused]] const ExecutionSpace& instance) const {
    const bool is_direct = result.is_row_major();
    const Matrix<Real> a = is_direct ? left : right.transposed();
    const Matrix<Real> b = is_direct ? right : left.transposed();
    const auto flag = [](const Matrix<Real>& matrix) { return matrix.is_row_major() ? "N" : "T"; };
    const auto view = [](Matrix<Real> matrix) {
      if (!matrix.is_row_major()) matrix = matrix.transposed();
      const Kokkos::View<Real**, Kokkos::LayoutRight, typename ExecutionSpace::device_type> padded(
          matrix.data, matrix.rows, std::max(matrix.row_stride, matrix.columns));
      return Kokkos::subview(padded, Kokkos::ALL, std::pair(std::int64_t{0}, matrix.columns));
    };
#if KOKKOS_VERSION >= 30600
    KokkosBlas::gemm(instance, flag(a), flag(b), Real(1), view(a), view(b), Real(adds),
                     view(result));
#else
    KokkosBlas::gemm(flag(a), flag(b), Real(1), view(a), view(b), Real(adds), view(result));
#endif
  }
#endif
};

}  // namespace softsw::detail
