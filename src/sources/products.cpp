#include "sources/products.hpp"

#include "base/backends.hpp"
#include "base/launch.hpp"
#include "base/tiling.hpp"
#include "sources/gemm.hpp"

#ifdef _OPENMP
#include <omp.h>
#endif

#include <string>

namespace softsw::detail {
namespace {

/// Cuts each result into blocks, one for a thread. Their size is fixed, so the shapes that a BLAS
/// sees, and with them a pair's bits, depend on that pair alone.
template <class Real, class Multiply>
struct EachBlock {
  Products products;
  ProductExtents extents;
  PairLengths block;
  Multiply multiply;

  [[nodiscard]] SOFTSW_INLINE bool is_shared() const { return products.result.strides.pairs == 0; }

  [[nodiscard]] SOFTSW_INLINE std::int64_t extent(Axis axis, const PairLengths& lengths) const {
    if (axis == Axis::feature) return extents.features;
    return axis == Axis::query ? lengths.rows : lengths.columns;
  }

  [[nodiscard]] SOFTSW_INLINE std::int64_t padded(Axis axis) const {
    return extent(axis, {extents.shape.rows, extents.shape.columns});
  }

  [[nodiscard]] std::int64_t items() const {
    return (is_shared() ? 1 : extents.shape.pairs) * divide_up(padded(products.rows), block.rows) *
           divide_up(padded(products.columns), block.columns);
  }

  /// The part of a pair's product that falls in the block at (row, column).
  [[nodiscard]] SOFTSW_INLINE Gemm<Real> part(std::int64_t pair, const PairLengths& nodes,
                                              std::int64_t row, std::int64_t column) const {
    const PairLengths lengths{nodes.rows - extents.border, nodes.columns - extents.border};
    std::int64_t depth = extent(products.depth, lengths);
    const auto columns = smaller(extent(products.columns, lengths) - column, block.columns);
    const auto rows = smaller(extent(products.rows, lengths) - row, block.rows);
    if (rows <= 0 || columns <= 0 || depth == 0) return {};
    Band band = extents.band.around(lengths);
    if (products.rows == Axis::target) band = band.transposed();
    const std::int64_t first = band.first_column(row);
    const std::int64_t end = band.end_column(row + rows - 1, INT64_MAX);
    if (!is_gradient() && (column >= end || column + columns <= first)) return {};
    const std::int64_t skipped = is_gradient() ? first : 0;
    if (is_gradient()) depth = smaller(depth, end) - first;
    const auto matrix = [pair](const ArrayRef& array, std::int64_t i, std::int64_t j,
                               std::int64_t height, std::int64_t width) {
      return Matrix<Real>{static_cast<Real*>(array.data) + array.offset(pair, i, j), height, width,
                          array.strides.rows, array.strides.columns};
    };
    return {matrix(products.left, row, skipped, rows, depth),
            matrix(products.right, skipped, column, depth, columns),
            matrix(products.result, row, column, rows, columns), adds()};
  }

  SOFTSW_FUNCTION void operator()(std::int64_t item) const {
    const std::int64_t across = divide_up(padded(products.columns), block.columns);
    const std::int64_t down = divide_up(padded(products.rows), block.rows);
    const std::int64_t column = item % across * block.columns;
    const std::int64_t row = item / across % down * block.rows;
    const std::int64_t first = item / across / down;
    for (auto pair = first; pair < (is_shared() ? extents.shape.pairs : first + 1); ++pair) {
      const Gemm<Real> gemm = part(pair, extents.nodes[pair], row, column);
      if (is_gradient() && (!adds() || (pair == 0 && extents.is_first_piece))) {
        clear(pair, adds() ? row : row + gemm.result.rows, row + block.rows, column);
      }
      if (gemm.result.rows > 0) multiply(gemm);
    }
  }

 private:
  [[nodiscard]] SOFTSW_INLINE bool is_gradient() const { return products.columns == Axis::feature; }
  [[nodiscard]] SOFTSW_INLINE bool adds() const { return is_gradient() && is_shared(); }

  SOFTSW_INLINE void clear(std::int64_t pair, std::int64_t row, std::int64_t end,
                           std::int64_t column) const {
    for (; row < smaller(end, padded(products.rows)); ++row) {
      for (auto j = column; j < smaller(column + block.columns, extents.features); ++j) {
        products.result.write(pair, row, j, 0);
      }
    }
  }
};

struct Natively {
  template <class Real>
  SOFTSW_INLINE void operator()(const Gemm<Real>& gemm) const {
    gemm.run_natively();
  }
};

template <class Real>
struct EachRowNatively {
  Gemm<Real> whole;

  [[nodiscard]] std::int64_t items() const { return whole.result.rows; }

  SOFTSW_FUNCTION void operator()(std::int64_t row) const {
    Gemm<Real> one = whole;
    one.left.rows = one.result.rows = 1;
    one.left.data += row * one.left.row_stride;
    one.result.data += row * one.result.row_stride;
    one.run_natively();
  }
};

struct NotAtAll {
  template <class Real>
  SOFTSW_INLINE void operator()(const Gemm<Real>& /*gemm*/) const {}
};

/// Each thread calls the BLAS for itself. One that used threads of its own would round differently
/// for each count of them.
template <class ExecutionSpace>
struct InHostBlas {
  const ExecutionSpace* instance;

  /// nvcc compiles each block's loop for the device too, where this is never run.
  template <class Real>
  SOFTSW_FUNCTION void operator()([[maybe_unused]] const Gemm<Real>& gemm) const {
#ifndef __CUDA_ARCH__
    multiply(gemm);
#endif
  }

  template <class Real>
  void multiply(const Gemm<Real>& gemm) const {
    if (!gemm.suits_blas() || gemm.gives_one_column()) return gemm.run_natively();
#ifdef _OPENMP
    const int threads = omp_get_max_threads();
    omp_set_num_threads(1);
    gemm.run_in_blas(*instance);
    omp_set_num_threads(threads);
#else
    gemm.run_in_blas(*instance);
#endif
  }
};

template <class ExecutionSpace, class Kernel>
void launch_blocks(const ExecutionSpace& instance, const Kernel& kernel) {
  static const std::string label = "softsw::products";
  using Policy = Kokkos::RangePolicy<ExecutionSpace, Kokkos::IndexType<std::int64_t>,
                                     Kokkos::Schedule<Kokkos::Dynamic>>;
  launch(label, Policy(instance, 0, kernel.items(), Kokkos::ChunkSize(1)), kernel);
}

/// Returns false, having done nothing, if a layout does not suit it, the host lacks the lengths, or
/// there is a band.
template <class Real, class ExecutionSpace>
bool multiply_in_device_blas(const ExecutionSpace& instance, const Products& products,
                             const ProductExtents& extents) {
  if (extents.nodes_on_host == nullptr || extents.band.is_bounded()) return false;
  const EachBlock<Real, NotAtAll> whole{products, extents, {INT_MAX, INT_MAX}, {}};
  const auto gemm_of = [&](std::int64_t pair) {
    return whole.part(pair, extents.nodes_on_host[pair], 0, 0);
  };
  for (std::int64_t pair = 0; pair < extents.shape.pairs; ++pair) {
    if (gemm_of(pair).result.rows > 0 && !gemm_of(pair).suits_blas()) return false;
  }
  launch_blocks(instance, EachBlock<Real, NotAtAll>{products, extents, {4, 4}, {}});
  // Before 3.6, it runs on the default instance.
  constexpr bool takes_instance = KOKKOS_VERSION >= 30600;
  if (!takes_instance) instance.fence();
  for (std::int64_t pair = 0; pair < extents.shape.pairs; ++pair) {
    const Gemm<Real> gemm = gemm_of(pair);
    if (gemm.result.rows == 0) continue;
    if (gemm.gives_one_column()) {
      launch_items(takes_instance ? instance : ExecutionSpace(), "softsw::thin_product",
                   EachRowNatively<Real>{gemm});
    } else {
      gemm.run_in_blas(instance);
    }
  }
  if (!takes_instance) ExecutionSpace().fence();
  check_launched<ExecutionSpace>("cuBLAS");
  return true;
}

template <class Real, class ExecutionSpace>
void multiply_as(const ExecutionSpace& instance, const Products& products,
                 const ProductExtents& extents) {
  constexpr bool on_host = runs_on_host<ExecutionSpace>;
  constexpr bool in_blas = has_blas<typename ExecutionSpace::memory_space>;
  const PairLengths block = on_host ? PairLengths{256, 256} : PairLengths{4, 4};
  if constexpr (on_host && in_blas) {
    const EachBlock<Real, InHostBlas<ExecutionSpace>> blocks{products, extents, block, {&instance}};
    if (!Kokkos::Profiling::profileLibraryLoaded()) return launch_blocks(instance, blocks);
    // Each gemm reports to the profiler, which may fence: within a launch, that would deadlock.
    for (std::int64_t item = 0; item < blocks.items(); ++item) blocks(item);
  } else {
    if constexpr (in_blas) {
      if (multiply_in_device_blas<Real>(instance, products, extents)) return;
    }
    EachBlock<Real, Natively> blocks{products, extents, block, {}};
    // A GPU's fast exponential is chosen by all that a tile reads, so none of that may be left
    // unset.
    if (!on_host && products.depth == Axis::feature)
      blocks.extents.band = extents.band.widened(band_margin - block.rows - block.columns);
    launch_blocks(instance, blocks);
  }
}

}  // namespace

template <class ExecutionSpace>
void multiply(const ExecutionSpace& instance, const Products& products,
              const ProductExtents& extents) {
  if (products.result.is_double) {
    multiply_as<double>(instance, products, extents);
  } else {
    multiply_as<float>(instance, products, extents);
  }
}

#define SOFTSW_INSTANTIATE(Space, name) \
  template void multiply(const Space&, const Products&, const ProductExtents&);
SOFTSW_FOR_EACH_BACKEND(SOFTSW_INSTANTIATE)

}  // namespace softsw::detail
