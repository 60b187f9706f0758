#pragma once

#include "plan/strategy.hpp"
#include "wavefront/batch.hpp"

#include <softsw/arrays.hpp>
#include <softsw/error.hpp>

#include <cstddef>
#include <cstdint>

namespace softsw::detail {

/// A plan's arrays, laid out in one block of memory. With a null block it only measures.
template <class Real>
class Workspace {
 public:
  Workspace(std::byte* block, const Shape& capacity, const Strategy& strategy)
      : block_(block), pairs_(capacity.pairs), pairs_innermost_(strategy.is_by_cell()) {
    const PairLengths matrix{capacity.rows, capacity.columns};
    const Tiling tiling(strategy.smallest, matrix);
    lengths = take<PairLengths>(pairs_, 1);
    if (strategy.is_by_cell()) batch = take<Batch<Real>>(1, 1);
    if (strategy.method == Method::lanes) tiles = take<Tile>(pairs_, tiling.longest_diagonal());
    if (tiling.diagonals() == 1) return;

    // An edge is only stored where a tile lies beyond it.
    if (matrix.rows > strategy.smallest.rows) take_per_pair(frontier.columns, matrix.columns);
    if (matrix.columns > strategy.smallest.columns) take_per_pair(frontier.rows, matrix.rows);
    take_per_pair(frontier.bands, divide_up(matrix.columns, band_columns));
  }

  [[nodiscard]] std::size_t bytes() const { return std::size_t(bytes_); }

  PairLengths* lengths = nullptr;
  Batch<Real>* batch = nullptr;
  Tile* tiles = nullptr;
  Frontier<Real> frontier;

 private:
  template <class T>
  T* take(std::int64_t arrays, std::int64_t length) {
    constexpr std::int64_t alignment = 64;
    constexpr std::int64_t too_many_bytes = std::int64_t{1} << 60;
    if (arrays > 0 && length > too_many_bytes / std::int64_t(sizeof(T)) / arrays) {
      throw Error("the workspace for this shape would not fit in any memory");
    }
    const std::int64_t offset = bytes_;
    bytes_ += divide_up(arrays * length * std::int64_t(sizeof(T)), alignment) * alignment;
    return block_ == nullptr ? nullptr : reinterpret_cast<T*>(block_ + offset);
  }

  template <class T>
  void take_per_pair(PerPair<T>& array, std::int64_t length) {
    T* data = take<T>(pairs_, length);
    array = pairs_innermost_ ? PerPair<T>{data, 1, pairs_} : PerPair<T>{data, length, 1};
  }

  std::byte* block_;
  std::int64_t pairs_;
  bool pairs_innermost_;
  std::int64_t bytes_ = 0;
};

}  // namespace softsw::detail
