#pragma once

#include "numbers/transpose.hpp"
#include "sources/reals.hpp"

#include <array>
#include <cstdint>
#include <cstring>

namespace softsw::detail {

/// The cells of one lane. It may start one row and one column before the matrix.
struct Rectangle {
  std::int64_t pair;
  std::int64_t first_row;
  std::int64_t first_column;
  int rows;
  int columns;
};

/// Moves rows between the caller's arrays and vectors, for `Count` rectangles side by side.
template <class Real, int Count>
class LaneRows {
  using Vector = Lanes<Real, Count>;

 public:
  explicit LaneRows(const Shape& shape) : shape_(shape) {}

  /// Every lane must be given a rectangle, if only an empty one.
  void place(int lane, const Rectangle& rectangle) {
    places_[lane] = rectangle;
    first_loadable_ = bigger(first_loadable_, -rectangle.first_column);
    loadable_ = smaller(loadable_, shape_.columns - rectangle.first_column);
  }

  [[nodiscard]] const std::array<Rectangle, Count>& places() const { return places_; }

  /// Puts the values at (i, j) into values[j], for j up to `width` rounded up to whole vectors.
  /// Outside the array, a lane gets the nearest value.
  __attribute__((noinline)) void read(const Reals& array, int i, int width, Vector* values) const {
    if (!array.has_data()) {
      for (int j = 0; j < width; ++j) values[j] = splat<Vector>(Real(array.number));
    } else if (!array.is_double) {
      read_from<float>(array, i, width, values);
    } else if constexpr (std::is_same_v<Real, double>) {
      read_from<double>(array, i, width, values);
    }
  }

  /// The reverse, for cells that lie in both the rectangle and the matrix.
  __attribute__((noinline)) void write(const Reals& array, int i, int width, const Vector* values,
                                       bool adds) const {
    if (array.is_double) {
      write_to<double>(array, i, width, values, adds);
    } else {
      write_to<float>(array, i, width, values, adds);
    }
  }

 private:
  template <class Stored>
  using Starts = std::array<Stored*, Count>;

  template <class Stored>
  [[nodiscard]] Starts<Stored> row_starts(const Reals& array, int i) const {
    Starts<Stored> starts{};
    for (int lane = 0; lane < Count; ++lane) {
      const Rectangle& place = places_[lane];
      std::int64_t row = nearest(place.first_row + i, shape_.rows);
      asm("" : "+r"(row));  // In vectors, these 64-bit products take three times as long.
      starts[lane] = static_cast<Stored*>(array.data) + array.offset(place.pair, row, 0);
    }
    return starts;
  }

  static std::int64_t nearest(std::int64_t index, std::int64_t extent) {
    return bigger<std::int64_t>(smaller(index, extent - 1), 0);
  }

  template <class Stored>
  static Vector load(const Stored* first) {
    Lanes<Stored, Count> stored;
    std::memcpy(&stored, first, sizeof stored);
    return convert<Vector>(stored);
  }

  template <class Stored>
  void read_from(const Reals& array, int i, int width, Vector* values) const {
    const auto starts = row_starts<Stored>(array, i);
    const std::int64_t loadable = array.strides.columns == 1 ? loadable_ : 0;
    const std::int64_t row_bytes = array.strides.rows * std::int64_t(sizeof(Stored));
    for (int first = 0; first < width; first += Count) {
      if (first < first_loadable_ || first + Count > loadable) {
        read_with_care(starts, array.strides.columns, first, values + first);
        continue;
      }
      Vector square[Count];
      for (int lane = 0; lane < Count; ++lane) {
        const Stored* at = starts[lane] + (places_[lane].first_column + first);
        square[lane] = load(at);
        prefetch_beyond(at, row_bytes);  // The lanes make more streams than the hardware follows.
      }
      transpose<Count>(square);
      for (int k = 0; k < Count; ++k) values[first + k] = square[k];
    }
  }

  /// At the array's edges, and in layouts whose rows are not contiguous.
  template <class Stored>
  __attribute__((noinline)) void read_with_care(const Starts<Stored>& starts, std::int64_t stride,
                                                int first, Vector* square) const {
    for (int lane = 0; lane < Count; ++lane) {
      const std::int64_t column = places_[lane].first_column + first;
      if (stride == 1 && column >= 0 && column + Count <= shape_.columns) {
        square[lane] = load(starts[lane] + column);
        continue;
      }
      for (int k = 0; k < Count; ++k) {
        square[lane][k] = Real(starts[lane][nearest(column + k, shape_.columns) * stride]);
      }
    }
    transpose<Count>(square);
  }

  template <class Stored>
  void write_to(const Reals& array, int i, int width, const Vector* values, bool adds) const {
    const auto starts = row_starts<Stored>(array, i);
    const Shape strides = array.strides;
    for (int first = 0; first < width; first += Count) {
      Vector square[Count];
      for (int k = 0; k < Count; ++k) square[k] = values[first + k];
      transpose<Count>(square);
      for (int lane = 0; lane < Count; ++lane) {
        const Rectangle& place = places_[lane];
        if (i >= place.rows || place.first_row + i < 0) continue;
        store(square[lane], starts[lane], strides, place.first_column + first,
              place.columns - first, adds);
      }
    }
  }

  /// Up to `count` values, from a column that may be the one before the matrix.
  template <class Stored>
  SOFTSW_INLINE static void store(Vector values, Stored* row, const Shape& strides,
                                  std::int64_t column, int count, bool adds) {
    if (strides.columns == 1 && column >= 0 && count >= Count) {
      const auto stored =
          convert<Lanes<Stored, Count>>(adds ? load(row + column) + values : values);
      std::memcpy(row + column, &stored, sizeof stored);
      prefetch_beyond(row + column, -strides.rows * std::int64_t(sizeof(Stored)));
      return;
    }
    for (int k = column < 0 ? 1 : 0; k < smaller(Count, count); ++k) {
      Stored& at = row[(column + k) * strides.columns];
      at = Stored(adds ? at + values[k] : values[k]);
    }
  }

  Shape shape_;
  std::array<Rectangle, Count> places_{};
  // The columns of a rectangle that all lanes can load as vectors.
  std::int64_t first_loadable_ = 0;
  std::int64_t loadable_ = INT64_MAX;
};

}  // namespace softsw::detail
