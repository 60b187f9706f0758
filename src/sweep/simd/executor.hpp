#pragma once

#include "sweep/simd/loader.hpp"
#include "tile/forward.hpp"

namespace softsw::detail {

/// Tiles side by side in the lanes of vectors, padded to the largest of them.
template <int Count>
class SimdExecutor {
 public:
  static constexpr int lanes = Count;
  /// How far past its end a row of weights may be written.
  static constexpr int overrun = LaneRows<float, Count>::chunk - 1;

  template <class Number, int States>
  using Loader = SimdLoader<Number, States>;

  SimdExecutor(const Tile* tiles, int count) : tiles_(tiles), count_(count) {
    for (int lane = 0; lane < count; ++lane) {
      height_ = bigger(height_, tiles[lane].rows);
      width_ = bigger(width_, tiles[lane].columns);
      least_height_ = smaller(least_height_, tiles[lane].rows);
      least_width_ = smaller(least_width_, tiles[lane].columns);
    }
  }

  [[nodiscard]] int count() const { return count_; }
  [[nodiscard]] const Tile& tile(int lane) const { return tiles_[lane]; }
  [[nodiscard]] int height() const { return height_; }
  [[nodiscard]] int width() const { return width_; }
  /// So many rows pass between two looks at whether the numbers have failed.
  static constexpr int rows_at_once() { return 8; }

  template <class Number, int States>
  Loader<Number, States> loader(const ForwardData& data, const Gradients* gradients,
                                Scratch& scratch) const {
    return {data, gradients, tiles_, count_, width_, scratch};
  }

  template <class Work>
  SOFTSW_INLINE void each(int count, Work work) const {
    for (int k = 0; k < count; ++k) work(k);
  }

  template <class Test>
  [[nodiscard]] bool any(int count, Test test) const {
    auto found = test(0);
    for (int k = 1; k < count; ++k) found |= test(k);
    return any_lane(found);
  }

  template <Pass Which, class Loader, class RowState, class Cell, class Visit>
  SOFTSW_INLINE void sweep(const Loader& loader, int first, int end, const RowState* entering,
                           RowState* leaving, NodeRows<Cell> nodes, Visit visit) const {
    const auto row_of = [=](int nth) {
      return Which == Pass::forward ? nth : first + end - 1 - nth;
    };
    int nth = first;
    if constexpr (Loader::waits_on_neighbour) {
      for (; nth + 1 < end && loader.has_even_gaps(); nth += 2) {
        sweep_rows<Which, 2>(loader, row_of(nth), entering, leaving, nodes, visit);
      }
    }
    for (; nth < end; ++nth)
      sweep_rows<Which, 1>(loader, row_of(nth), entering, leaving, nodes, visit);
  }

 private:
  /// Sweeps row `first`, and with it those that the pass comes to next.
  template <Pass Which, int Rows, class Number, int States, class RowState, class Visit>
  SOFTSW_INLINE void sweep_rows(const Loader<Number, States>& loader, int first,
                                const RowState* entering, RowState* leaving,
                                NodeRows<Node<Number, States>> nodes, Visit visit) const {
    constexpr int onward = Which == Pass::forward ? 1 : -1;
    const auto& bounds = loader.weights.bounds;
    using Integers = decltype(bounds.widths(0));
    typename Loader<Number, States>::RowSteps steps[Rows];
    RowState rows[Rows];
    Integers widths[Rows];
    const auto each_row = [&](auto work) SOFTSW_LAMBDA {
      SOFTSW_UNROLL
      for (int k = 0; k < Rows; ++k) work(k, first + k * onward);
    };
    each_row([&](int k, int i) SOFTSW_LAMBDA { steps[k] = loader.template load<Which>(i); });
    each_row([&](int k, int i) SOFTSW_LAMBDA {
      rows[k] = entering[i];
      widths[k] = bounds.widths(i);
    });

    const auto step = [&](int k, int i, std::ptrdiff_t j, auto is_inside) SOFTSW_LAMBDA {
      nodes.update(i, j, [&](const auto& before) SOFTSW_LAMBDA {
        return visit(rows[k], before, i, j, steps[k](j), is_inside);
      });
    };

    // Where no lane is in padding, the cheapest numbers have a loop without masks.
    constexpr bool spares_masks =
        is_block_float<Number> && Rows == (Loader<Number, States>::waits_on_neighbour ? 2 : 1);
    const bool has_padding = bigger(first, first + (Rows - 1) * onward) >= least_height_;
    const int unpadded = spares_masks && !has_padding ? least_width_ : 0;
    const auto sweep_unpadded = [&](int from, int to) SOFTSW_LAMBDA {
      if constexpr (spares_masks) {
        for (std::ptrdiff_t j = from; j != to; j += onward) {
          each_row([&](int k, int i) SOFTSW_LAMBDA { step(k, i, j, true); });
        }
      }
    };
    const auto sweep_padded = [&](int from, int to) SOFTSW_LAMBDA {
      Integers column = Integers{} + from;
      for (std::ptrdiff_t j = from; j != to; j += onward, column += onward) {
        each_row([&](int k, int i) SOFTSW_LAMBDA { step(k, i, j, widths[k] > column); });
      }
    };
    if constexpr (Which == Pass::forward) {
      sweep_unpadded(0, unpadded);
      sweep_padded(unpadded, width_);
    } else {
      sweep_padded(width_ - 1, unpadded - 1);
      sweep_unpadded(unpadded - 1, -1);
    }
    each_row([&](int k, int i) SOFTSW_LAMBDA { leaving[i] = rows[k]; });
    if constexpr (Which == Pass::backward) {
      each_row([&](int /*k*/, int i) SOFTSW_LAMBDA { loader.flush(i); });
    }
  }

  const Tile* tiles_;
  int count_;
  int height_ = 0;
  int width_ = 0;
  int least_height_ = max_tile_side;
  int least_width_ = max_tile_side;
};

}  // namespace softsw::detail
