#include "sources/products.hpp"

#include "base/backends.hpp"
#include "base/launch.hpp"
#include "sources/team_gemm.hpp"

#ifdef _OPENMP
#include <omp.h>
#endif

#include <functional>
#include <string>

namespace softsw::detail {
namespace {

/// Cuts each result into blocks, one for a thread. A gradient's block adds up the posterior's from
/// the last to the first, as the backward pass gives them.
template <class Real, class Multiply>
struct EachBlock {
  Products products;
  ProductExtents extents;
  PairLengths block;
  Multiply multiply;

  [[nodiscard]] std::int64_t items() const {
    return (is_shared() ? 1 : extents.shape.pairs) * down() * across();
  }

  SOFTSW_FUNCTION void operator()(std::int64_t item) const {
    start(item, 0, 1);
    each_gemm(item, extents.nodes, multiply);
  }

  /// For one of so many threads.
  SOFTSW_INLINE void start(std::int64_t item, int thread, int threads) const {
    if (is_gradient() && extents.due.is_last_diagonal) clear(place_of(item), thread, threads);
  }

  template <class Visit>
  SOFTSW_INLINE void each_gemm(std::int64_t item, const PairNodes& nodes, Visit visit) const {
    const Place place = place_of(item);
    const bool is_turned = products.rows == Axis::target;
    const DueBlocks due = is_turned ? extents.due.transposed() : extents.due;
    for (auto pair = place.pair; pair < (is_shared() ? extents.shape.pairs : place.pair + 1);
         ++pair) {
      const PairLengths lengths = lengths_of(nodes[pair]);
      auto [first, end] = due.blocks_of(place.row, is_turned ? lengths.rows : lengths.columns);
      if (!is_gradient() && !due.given()) end = first + 1;
      while (end-- > first) {
        const Gemm<Real> gemm = part({pair, place.row, place.column}, lengths, end * product_block);
        if (gemm.result.rows > 0) visit(gemm);
      }
    }
  }

 private:
  struct Place {
    std::int64_t pair;
    std::int64_t row;
    std::int64_t column;
  };

  [[nodiscard]] SOFTSW_INLINE bool is_gradient() const { return products.columns == Axis::feature; }
  [[nodiscard]] SOFTSW_INLINE bool is_shared() const { return products.result.strides.pairs == 0; }

  [[nodiscard]] SOFTSW_INLINE PairLengths lengths_of(const PairLengths& nodes) const {
    return {nodes.rows - extents.nodes.border, nodes.columns - extents.nodes.border};
  }

  [[nodiscard]] SOFTSW_INLINE std::int64_t extent(Axis axis, const PairLengths& lengths) const {
    if (axis == Axis::feature) return extents.features;
    return axis == Axis::query ? lengths.rows : lengths.columns;
  }

  [[nodiscard]] SOFTSW_INLINE std::int64_t padded(Axis axis) const {
    return extent(axis, {extents.shape.rows, extents.shape.columns});
  }

  [[nodiscard]] SOFTSW_INLINE std::int64_t down() const {
    return divide_up(padded(products.rows), block.rows);
  }

  /// With windows, an item has the same part of each block of its rows.
  [[nodiscard]] SOFTSW_INLINE std::int64_t across() const {
    const bool is_windowed = extents.due.given() && !is_gradient();
    return divide_up(is_windowed ? product_block : padded(products.columns), block.columns);
  }

  [[nodiscard]] SOFTSW_INLINE Place place_of(std::int64_t item) const {
    return {item / across() / down(), item / across() % down() * block.rows,
            item % across() * block.columns};
  }

  /// `offset` is along the scores' columns, or along the depth of a gradient.
  [[nodiscard]] SOFTSW_INLINE Gemm<Real> part(const Place& place, const PairLengths& lengths,
                                              std::int64_t offset) const {
    const std::int64_t row = place.row;
    const std::int64_t column = place.column + (is_gradient() ? 0 : offset);
    const auto columns = smaller(extent(products.columns, lengths) - column, block.columns);
    const auto rows = smaller(extent(products.rows, lengths) - row, block.rows);
    if (rows <= 0 || columns <= 0) return {};
    Band band = extents.band.around(lengths);
    if (products.rows == Axis::target) band = band.transposed();
    const std::int64_t first = band.first_column(row);
    const std::int64_t end = band.end_column(row + rows - 1, INT64_MAX);
    if (!is_gradient() && (column >= end || column + columns <= first)) return {};

    std::int64_t skipped = 0;
    std::int64_t depth = extent(products.depth, lengths);
    bool adds = false;
    if (is_gradient()) {
      const std::int64_t last = smaller(depth, end);
      skipped = bigger(first, offset);
      depth = smaller(last, offset + product_block) - skipped;
      adds = is_shared() || skipped + depth < last;
    }
    if (depth <= 0) return {};
    const auto matrix = [&](const ArrayRef& array, std::int64_t i, std::int64_t j,
                            std::int64_t height, std::int64_t width) {
      return Matrix<Real>{static_cast<Real*>(array.data) + array.offset(place.pair, i, j), height,
                          width, array.strides.rows, array.strides.columns};
    };
    return {matrix(products.left, row, skipped, rows, depth),
            matrix(products.right, skipped, column, depth, columns),
            matrix(products.result, row, column, rows, columns), adds};
  }

  /// The rows of a gradient that no product will write, or all if pairs add to them.
  SOFTSW_INLINE void clear(const Place& place, int thread, int threads) const {
    if (is_shared() && !extents.is_first_piece) return;
    const PairLengths lengths = lengths_of(extents.nodes[place.pair]);
    const bool is_written = !is_shared() && extent(products.depth, lengths) > 0;
    const std::int64_t first = bigger(place.row, is_written ? extent(products.rows, lengths) : 0);
    products.result.fill(place.pair, PairLengths{first, place.column + thread},
                         PairLengths{smaller(place.row + block.rows, padded(products.rows)),
                                     smaller(place.column + block.columns, extents.features)},
                         threads, 0);
  }
};

struct NotAtAll {
  template <class Real>
  SOFTSW_INLINE void operator()(const Gemm<Real>& /*gemm*/) const {}
};

struct Natively {
  template <class Real>
  SOFTSW_INLINE void operator()(const Gemm<Real>& gemm) const {
    gemm.run_natively();
  }
};

/// On a GPU, a block has a team.
template <class Real, class ExecutionSpace>
struct EachBlockInTeam {
  using Own = TeamGemm<Real>;
  using Policy = Kokkos::TeamPolicy<ExecutionSpace, Kokkos::LaunchBounds<Own::threads, 2>>;

  EachBlock<Real, NotAtAll> blocks;
  std::int64_t items = blocks.items();

  SOFTSW_FUNCTION void operator()(const typename Policy::member_type& team) const {
    for (std::int64_t item = team.league_rank(); item < items; item += team.league_size()) {
      blocks.start(item, team.team_rank(), Own::threads);
      blocks.each_gemm(item, blocks.extents.nodes, Own(team.team_rank()));
    }
  }

  void launch_on(const ExecutionSpace& instance) const {
    static const std::string label = "softsw::products";
    if (items == 0) return;
    const int teams = int(smaller<std::int64_t>(items, 1 << 20));
    launch(label, as_argument(Policy(instance, teams, Own::threads)), *this);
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

template <class Real>
using Work = std::function<void(const Gemm<Real>&)>;

/// nvcc compiles each block's loop for the device too, where this is never run.
template <class Real>
struct OnHost {
  const Work<Real>* work;

  SOFTSW_FUNCTION void operator()([[maybe_unused]] const Gemm<Real>& gemm) const {
#ifndef SOFTSW_GPU_CODE
    (*work)(gemm);
#endif
  }
};

/// Each thread calls the BLAS for itself. One that used threads of its own would round differently
/// for each count of them.
template <class Real, class ExecutionSpace>
void multiply_in_host_blas(const ExecutionSpace& instance, const Gemm<Real>& gemm) {
  if (!gemm.suits_blas() || gemm.gives_one_column()) return gemm.run_natively();
#ifdef _OPENMP
  const int threads = omp_get_max_threads();
  omp_set_num_threads(1);
  gemm.run_in_blas(instance);
  omp_set_num_threads(threads);
#else
  gemm.run_in_blas(instance);
#endif
}

template <class ExecutionSpace, class Kernel>
void launch_blocks(const ExecutionSpace& instance, const Kernel& kernel) {
  static const std::string label = "softsw::products";
  using Policy = Kokkos::RangePolicy<ExecutionSpace, Kokkos::IndexType<std::int64_t>,
                                     Kokkos::Schedule<Kokkos::Dynamic>>;
  launch(label, Policy(instance, 0, kernel.items(), Kokkos::ChunkSize(1)), kernel);
}

/// Returns false, having done nothing, if a layout does not suit it, the host lacks the lengths,
/// there is a band, or a graph is being captured.
template <class Real, class ExecutionSpace>
bool multiply_in_device_blas(const ExecutionSpace& instance, const Products& products,
                             const ProductExtents& extents) {
  if (extents.nodes_on_host == nullptr || extents.band.is_bounded() || is_captured(instance))
    return false;
  const std::int64_t side = extents.due.given() ? product_block : INT_MAX;
  const EachBlock<Real, NotAtAll> blocks{products, extents, {side, side}, {}};
  const auto each_gemm = [&](const Work<Real>& work) {
    for (std::int64_t item = 0; item < blocks.items(); ++item)
      blocks.each_gemm(item, *extents.nodes_on_host, OnHost<Real>{&work});
  };
  bool suits_blas = true;
  each_gemm([&](const Gemm<Real>& gemm) { suits_blas &= gemm.suits_blas(); });
  if (!suits_blas) return false;
  launch_items(instance, "softsw::clear_products",
               EachBlock<Real, NotAtAll>{products, extents, {4, 4}, {}});
  each_gemm([&](const Gemm<Real>& gemm) {
    if (!gemm.gives_one_column()) return gemm.run_in_blas(instance);
    launch_items(instance, "softsw::thin_product", EachRowNatively<Real>{gemm});
  });
  check_launched<ExecutionSpace>("cuBLAS");
  return true;
}

template <class Real, class ExecutionSpace>
void multiply_as(const ExecutionSpace& instance, const Products& products,
                 const ProductExtents& extents) {
  constexpr bool on_host = runs_on_host<ExecutionSpace>;
  constexpr bool in_blas = has_blas<typename ExecutionSpace::memory_space>;
  constexpr std::int64_t side = on_host ? product_block : TeamGemm<Real>::side;
  const PairLengths block{side, side};
  if constexpr (on_host && in_blas) {
    const Work<Real> work = [&instance](const Gemm<Real>& gemm) {
      multiply_in_host_blas(instance, gemm);
    };
    const EachBlock<Real, OnHost<Real>> blocks{products, extents, block, {&work}};
    if (!Kokkos::Profiling::profileLibraryLoaded()) return launch_blocks(instance, blocks);
    // Each gemm reports to the profiler, which may fence: within a launch, that would deadlock.
    for (std::int64_t item = 0; item < blocks.items(); ++item) blocks(item);
  } else if constexpr (on_host) {
    launch_blocks(instance, EachBlock<Real, Natively>{products, extents, block, {}});
  } else {
    if constexpr (in_blas) {
      if (multiply_in_device_blas<Real>(instance, products, extents)) return;
    }
    EachBlock<Real, NotAtAll> blocks{products, extents, block, {}};
    // A GPU's fast exponential is chosen by all that a tile reads, so none of that may be left
    // unset.
    if (products.depth == Axis::feature)
      blocks.extents.band = extents.band.widened(band_margin - block.rows - block.columns);
    EachBlockInTeam<Real, ExecutionSpace>{blocks}.launch_on(instance);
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
#undef SOFTSW_INSTANTIATE

}  // namespace softsw::detail
