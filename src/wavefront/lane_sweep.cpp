#include "wavefront/lane_sweep.hpp"

#include "numbers/plain.hpp"
#include "sources/matrix_lanes.hpp"

#include <algorithm>
#include <type_traits>

// nvcc's pass for the device rejects vector types, even in code that only the host runs.
#ifndef __CUDA_ARCH__

namespace softsw::detail {
namespace {

/// The top and left edges of a group of tiles. A sweep turns them into the bottom and right edges.
template <class Number>
struct Edges {
  Number columns[max_tile_side];
  Row<Number> rows[max_tile_side];
};

/// Tiles side by side in the lanes of a Scaled number, padded to the largest of them.
template <class Number>
class LaneGroup {
  using Real = typename Number::Real;
  using Single = Scaled<Real, typename Number::Integer>;
  using Integers = typename Number::Exponent;
  static constexpr int lanes = Number::lanes;

 public:
  LaneGroup(const Batch<Real>& batch, const Tile* tiles, int count)
      : scores_(batch.source), batch_(batch), tiles_(tiles), count_(count) {
    for (int lane = 0; lane < count; ++lane) {
      heights_[lane] = tiles[lane].rows;
      widths_[lane] = tiles[lane].columns;
      height_ = bigger(height_, tiles[lane].rows);
      width_ = bigger(width_, tiles[lane].columns);
    }
    // Empty tiles come last. Lanes with nothing to do follow the first.
    for (int lane = 0; lane < lanes && height_ > 0; ++lane) {
      const Tile& tile = tiles[heights_[lane] > 0 ? lane : 0];
      scores_.place(lane, tile.pair, tile.first_row, tile.first_column, tile.rows);
    }
  }

  /// Returns false, having changed nothing, if the tiles must be swept again in wider numbers.
  [[nodiscard]] bool run() const {
    Edges<Number> edges;
    enter(edges);
    if (!sweep_in_plain_numbers(edges) && !sweep(edges, Number::one())) return false;
    leave(edges);
    return true;
  }

 private:
  /// Gives up, and returns false, soon after a weight leaves the range of Working.
  template <class Working>
  bool sweep(Edges<Working>& edges, const Working one) const {
    constexpr bool is_last_resort = std::is_same_v<Working, Wide<Real, lanes>>;
    const Temperature<Real> temperature = batch_.temperature();
    const auto gap = batch_.template gap<Working>();
    const int width = width_;
    Integers failed{};
    for (int i = 0; i < height_; ++i) {
      typename Working::Mantissa scores[max_tile_side];
      scores_.read_row(i, width, scores);

      // Exponentials first: a short loop lets the processor overlap many of them.
      Working matches[max_tile_side];
      for (int j = 0; j < width; ++j) matches[j] = temperature.template weight<Working>(scores[j]);

      Row<Working> row = edges.rows[i];
      Integers cells_left = widths_;
      for (int j = 0; j < width; ++j, cells_left -= 1) {
        edges.columns[j] = row.advance(matches[j], gap, edges.columns[j], one, cells_left > 0);
      }
      edges.rows[i] = row;

      if constexpr (!is_last_resort) {
        failed |= (heights_ > i) & !is_held(row.sum);
        if (i % 16 == 0 && any(failed)) return false;
      }
    }
    return !any(failed);
  }

  /// Leaves the edges as they were if it fails.
  bool sweep_in_plain_numbers(Edges<Number>& edges) const {
    if constexpr (std::is_same_v<Single, Narrow<Real>>) {
      SharedScale<Real, lanes> scale;
      for (int j = 0; j < width_; ++j) scale.admit(edges.columns[j], widths_ > j);
      for (int i = 0; i < height_; ++i) {
        scale.admit(edges.rows[i].left, heights_ > i);
        scale.admit(edges.rows[i].diagonal, heights_ > i);
      }
      Edges<Plain<Real, lanes>> plain;
      transform(edges, plain, [&](const Number& weight) { return scale.remove(weight); });
      if (sweep(plain, scale.remove(Number::one()))) {
        transform(plain, edges, [&](const auto& weight) { return scale.restore(weight); });
        return true;
      }
    }
    return false;
  }

  template <class From, class To, class Change>
  void transform(const Edges<From>& from, Edges<To>& to, Change change) const {
    for (int j = 0; j < width_; ++j) to.columns[j] = change(from.columns[j]);
    for (int i = 0; i < height_; ++i) to.rows[i] = from.rows[i].map(change);
  }

  void enter(Edges<Number>& edges) const {
    std::fill_n(edges.columns, width_, Number::zero());
    std::fill_n(edges.rows, height_, Row<Number>::start());
    const Frontier<Real> frontier = batch_.frontier;
    for (int lane = 0; lane < count_; ++lane) {
      const Tile tile = tiles_[lane];
      for (int j = 0; tile.first_row > 0 && j < tile.columns; ++j) {
        set(edges.columns[j], lane, frontier.template enter_column<Single>(tile, j));
      }
      for (int i = 0; tile.first_column > 0 && i < tile.rows; ++i) {
        const auto row = frontier.template enter_row<Single>(tile, i);
        set(edges.rows[i].left, lane, row.left);
        set(edges.rows[i].diagonal, lane, row.diagonal);
        set(edges.rows[i].sum, lane, row.sum);
      }
    }
  }

  /// A tile that is smaller than the group ends its pair, so the edges that padding has overrun are
  /// those that the frontier drops.
  void leave(const Edges<Number>& edges) const {
    const Frontier<Real> frontier = batch_.frontier;
    for (int lane = 0; lane < count_; ++lane) {
      const Tile tile = tiles_[lane];
      const auto get = [lane](const Number& number) {
        return Single{number.mantissa[lane], number.exponent[lane]};
      };
      for (int j = 0; j < tile.columns; ++j) frontier.leave_column(tile, j, get(edges.columns[j]));
      for (int i = 0; i < tile.rows; ++i) frontier.leave_row(tile, i, edges.rows[i].map(get));
      batch_.finish(tile, [&](int i) { return get(edges.rows[i].sum); });
    }
  }

  static void set(Number& number, int lane, const Single& value) {
    number.mantissa[lane] = value.mantissa;
    number.exponent[lane] = value.exponent;
  }

  static bool any(Integers flags) {
    typename Number::Integer merged = 0;
    for (int lane = 0; lane < lanes; ++lane) merged |= flags[lane];
    return merged != 0;
  }

  Integers heights_{};
  Integers widths_{};
  MatrixLanes<Real, lanes> scores_;
  const Batch<Real>& batch_;
  const Tile* tiles_;
  int count_;
  int height_ = 0;
  int width_ = 0;
};

}  // namespace

template <class Real>
void sweep_lanes(const Batch<Real>& batch, const Tile* tiles, int count) {
  if (LaneGroup<Narrow<Real, register_lanes<Real>>>(batch, tiles, count).run()) return;
  constexpr int lanes = register_lanes<typename Wide<Real>::Integer>;
  for (int first = 0; first < count; first += lanes) {
    // Wide numbers never ask for another sweep.
    (void)LaneGroup<Wide<Real, lanes>>(batch, tiles + first, smaller(lanes, count - first)).run();
  }
}

template void sweep_lanes(const Batch<float>&, const Tile*, int);
template void sweep_lanes(const Batch<double>&, const Tile*, int);

}  // namespace softsw::detail

#endif
