#include "wavefront/lane_sweep.hpp"

#include "numbers/transpose.hpp"

#include <array>
#include <type_traits>

// nvcc's pass for the device rejects vector types, even in code that only the host runs.
#ifndef __CUDA_ARCH__

namespace softsw::detail {
namespace {

/// Tiles side by side in the lanes of Number, padded to the largest of them.
template <class Number>
class LaneGroup {
  using Real = typename Number::Real;
  using Single = Scaled<Real, typename Number::Integer>;
  using Integers = typename Number::Exponent;
  static constexpr int lanes = Number::lanes;
  using Runs = std::array<MatrixRun<Real>, lanes>;

 public:
  LaneGroup(const Batch<Real>& batch, const Tile* tiles, int count)
      : batch_(batch), tiles_(tiles), count_(count) {
    for (int lane = 0; lane < count; ++lane) {
      widths_[lane] = tiles[lane].columns;
      height_ = bigger(height_, tiles[lane].rows);
      width_ = bigger(width_, tiles[lane].columns);
    }
  }

  /// Returns false, having changed nothing, if the tiles must be swept again in wider numbers.
  bool sweep() {
    enter();
    Runs runs = runs_of_row(0);
    for (int i = 0; i < height_; ++i) {
      const Runs next = runs_of_row(i + 1);
      sweep_row(rows_[i], runs, next);
      if (!std::is_same_v<Single, Wide<Real>> && any_is_nan(i)) return false;
      runs = next;
    }
    leave();
    return true;
  }

 private:
  void sweep_row(Row<Number>& stored, const Runs& runs, const Runs& next) {
    const Temperature<Real> temperature = batch_.temperature();
    const auto gap = batch_.template gap<Number>();
    Row<Number> row = stored;
    Integers cells_left = widths_;
    for (int first = 0; first < width_; first += lanes) {
      typename Number::Mantissa scores[lanes];
      for (int lane = 0; lane < lanes; ++lane) {
        scores[lane] = runs[lane].template load<lanes>(first);
        next[lane].prefetch(first);
      }
      transpose<lanes>(scores);

      const int count = smaller(lanes, width_ - first);
      Number matches[lanes];
      for (int k = 0; k < count; ++k) matches[k] = temperature.template weight<Number>(scores[k]);
      for (int k = 0; k < count; ++k) {
        above_[first + k] = row.advance(matches[k], gap, above_[first + k], cells_left > 0);
        cells_left -= 1;
      }
    }
    stored = row;
  }

  [[nodiscard]] Runs runs_of_row(int i) const {
    Runs runs;
    for (int lane = 0; lane < count_; ++lane) {
      const Tile& tile = tiles_[lane];
      if (i < tile.rows) {
        runs[lane] = batch_.source.run(tile.pair, tile.first_row + i, tile.first_column);
      }
    }
    return runs;
  }

  [[nodiscard]] bool any_is_nan(int i) const {
    for (int lane = 0; lane < count_; ++lane) {
      if (is_nan(get(rows_[i].sum, lane)) && i < tiles_[lane].rows) return true;
    }
    return false;
  }

  void enter() {
    std::fill_n(above_, width_, Number::zero());
    std::fill_n(rows_, height_, Row<Number>::start());
    const Frontier<Real>& frontier = batch_.frontier;
    for (int lane = 0; lane < count_; ++lane) {
      const Tile tile = tiles_[lane];
      for (int j = 0; tile.first_row > 0 && j < tile.columns; ++j) {
        set(above_[j], lane, frontier.template enter_column<Single>(tile, j));
      }
      for (int i = 0; tile.first_column > 0 && i < tile.rows; ++i) {
        const auto row = frontier.template enter_row<Single>(tile, i);
        set(rows_[i].left, lane, row.left);
        set(rows_[i].diagonal, lane, row.diagonal);
        set(rows_[i].sum, lane, row.sum);
      }
    }
  }

  /// A tile that is smaller than the group ends its pair, so the edges that padding has overrun are
  /// those that the frontier drops.
  void leave() const {
    const Frontier<Real> frontier = batch_.frontier;
    for (int lane = 0; lane < count_; ++lane) {
      const Tile tile = tiles_[lane];
      for (int j = 0; j < tile.columns; ++j) frontier.leave_column(tile, j, get(above_[j], lane));
      for (int i = 0; i < tile.rows; ++i) {
        const Row<Number>& row = rows_[i];
        frontier.leave_row(
            tile, i, Row<Single>{get(row.left, lane), get(row.diagonal, lane), get(row.sum, lane)});
      }
      batch_.finish(tile, [&](int i) { return get(rows_[i].sum, lane); });
    }
  }

  static Single get(const Number& number, int lane) {
    return {number.mantissa[lane], number.exponent[lane]};
  }

  static void set(Number& number, int lane, const Single& value) {
    number.mantissa[lane] = value.mantissa;
    number.exponent[lane] = value.exponent;
  }

  Number above_[max_tile_side];
  Row<Number> rows_[max_tile_side];
  Integers widths_{};
  const Batch<Real>& batch_;
  const Tile* tiles_;
  int count_;
  int height_ = 0;
  int width_ = 0;
};

}  // namespace

template <class Real>
void sweep_lanes(const Batch<Real>& batch, const Tile* tiles, int count) {
  if constexpr (!std::is_same_v<Narrow<Real>, Wide<Real>>) {
    if (LaneGroup<Narrow<Real, register_lanes<Real>>>(batch, tiles, count).sweep()) return;
  }
  constexpr int lanes = register_lanes<typename Wide<Real>::Integer>;
  for (int first = 0; first < count; first += lanes) {
    LaneGroup<Wide<Real, lanes>>(batch, tiles + first, smaller(lanes, count - first)).sweep();
  }
}

template void sweep_lanes(const Batch<float>&, const Tile*, int);
template void sweep_lanes(const Batch<double>&, const Tile*, int);

}  // namespace softsw::detail

#endif
