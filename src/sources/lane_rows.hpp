#pragma once

#include "base/array_ref.hpp"
#include "base/tiling.hpp"
#include "base/transpose.hpp"

#include <algorithm>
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
  /// So many columns move at once. A row of vectors has room for whole chunks.
  static constexpr int chunk = std::max(Count, 8);

  /// `width` is that of the widest tile.
  LaneRows(const Shape& shape, int border, const Tile* tiles, int count, int width)
      : shape_(shape), width_(width) {
    for (int lane = 0; lane < Count; ++lane) {
      // Lanes with nothing to do read along with the first.
      const Tile& tile = tiles[lane < count ? lane : 0];
      const Rectangle& place =
          places_[lane] = {tile.pair, tile.first_row - border, tile.first_column - border,
                           lane < count ? tile.rows : 0, tile.columns};
      first_inside_ = bigger(first_inside_, -place.first_column);
      const std::int64_t in_row = shape.columns - place.first_column;
      in_row_ = smaller(in_row_, in_row);
      if (in_row >= width + chunk || shape.columns == 0) continue;
      const std::int64_t rows_overrun = (width + chunk - in_row) / shape.columns + 1;
      followed_rows_ = smaller(followed_rows_, shape.rows - place.first_row - rows_overrun);
    }
  }

  [[nodiscard]] int width() const { return width_; }
  [[nodiscard]] const std::array<Rectangle, Count>& places() const { return places_; }

  /// Row i of each rectangle. If the array has no data, it can only be made.
  class Row {
   public:
    SOFTSW_INLINE Row(const LaneRows& rows, const ArrayRef& array, int i)
        : rows_(rows), array_(array), i_(i) {
      if (!array.has_data()) return;
      if (array.strides.columns == 1) {
        const bool may_overrun =
            array.strides.rows == rows.shape_.columns && bigger(i, 1) < rows.followed_rows_;
        whole_ = may_overrun ? INT64_MAX : rows.in_row_;
      }
      for (int lane = 0; lane < Count; ++lane) {
        const Rectangle& place = rows.places_[lane];
        const std::int64_t row = opaque(nearest(place.first_row + i, rows.shape_.rows));
        starts_[lane] =
            reinterpret_cast<std::uintptr_t>(array.data) +
            array.offset(place.pair, row, place.first_column) * (array.is_double ? 8 : 4);
      }
    }

    /// Puts a chunk of columns into values[first] and on. Before the array, a lane gets the
    /// nearest value, and beyond it any.
    SOFTSW_INLINE void read(int first, Vector* values) const {
      if (first < rows_.first_inside_ || first + chunk > whole_) {
        read_with_care(first, values + first);
      } else if (!array_.is_double) {
        read_whole<float>(first, values + first);
      } else if constexpr (std::is_same_v<Real, double>) {
        read_whole<double>(first, values + first);
      }
    }

    /// The reverse, for all the cells that lie in both the rectangle and the matrix.
    template <class Stored>
    void write(const Vector* values, bool adds) {
      const int width = rows_.width_;
      Stored unwanted[max_tile_side];
      std::int64_t whole = adds ? 0 : smaller<std::int64_t>(whole_, width);
      for (int lane = 0; lane < Count; ++lane) {
        const int wanted = cells(rows_.places_[lane]);
        if (wanted == 0) starts_[lane] = reinterpret_cast<std::uintptr_t>(unwanted);
        if (wanted > 0) whole = smaller<std::int64_t>(whole, wanted);
      }
      for (int first = 0; first < width; first += Count) {
        if (first < rows_.first_inside_ || first + Count > whole) {
          write_with_care<Stored>(first, values + first, adds);
        } else {
          write_whole<Stored>(first, values + first);
        }
      }
    }

   private:
    /// Keeps the compiler from computing addresses in vectors, or with a counter for each lane.
    SOFTSW_INLINE static std::int64_t opaque(std::int64_t index) {
      asm("" : "+r"(index));
      return index;
    }

    static std::int64_t nearest(std::int64_t index, std::int64_t extent) {
      return bigger<std::int64_t>(smaller(index, extent - 1), 0);
    }

    [[nodiscard]] int cells(const Rectangle& place) const {
      return i_ < place.rows && place.first_row + i_ >= 0 ? place.columns : 0;
    }

    template <class Stored>
    [[nodiscard]] SOFTSW_INLINE Stored* at(int lane, std::int64_t offset) const {
      // NOLINTNEXTLINE(performance-no-int-to-ptr)
      return reinterpret_cast<Stored*>(starts_[lane] + offset * sizeof(Stored));
    }

    template <class Stored>
    SOFTSW_INLINE static Lanes<Stored, Count> load(const Stored* first) {
      Lanes<Stored, Count> stored;
      std::memcpy(&stored, first, sizeof stored);
      return stored;
    }

    template <class Stored>
    SOFTSW_INLINE void read_whole(int first, Vector* values) const {
      const std::int64_t here = opaque(first);
      const std::int64_t below = opaque(first + array_.strides.rows);
      SOFTSW_UNROLL
      for (int done = 0; done < chunk; done += Count) {
        Lanes<Stored, Count> square[Count];
        for (int lane = 0; lane < Count; ++lane) {
          square[lane] = load(at<Stored>(lane, here) + done);
          // The lanes make more streams than the hardware follows.
          if (done == 0) __builtin_prefetch(at<Stored>(lane, below));
        }
        transpose<Count>(square);
        for (int k = 0; k < Count; ++k) values[done + k] = convert<Vector>(square[k]);
      }
    }

    /// At the array's edges, and in layouts whose rows are not contiguous.
    __attribute__((noinline)) void read_with_care(int first, Vector* values) const {
      for (int done = 0; done < chunk; done += Count) {
        for (int lane = 0; lane < Count; ++lane) {
          values[done + lane] = gather(lane, first + done);
        }
        transpose<Count>(values + done);
      }
    }

    [[nodiscard]] SOFTSW_INLINE Vector gather(int lane, int first) const {
      if constexpr (std::is_same_v<Real, double>) {
        if (array_.is_double) return gather_from<double>(lane, first);
      }
      return gather_from<float>(lane, first);
    }

    template <class Stored>
    [[nodiscard]] SOFTSW_INLINE Vector gather_from(int lane, int first) const {
      const std::int64_t stride = array_.strides.columns;
      const std::int64_t origin = rows_.places_[lane].first_column;
      const std::int64_t columns = rows_.shape_.columns;
      if (stride == 1 && origin + first >= 0 && origin + first + Count <= columns) {
        return convert<Vector>(load(at<Stored>(lane, first)));
      }
      Real values[Count];
      for (int k = 0; k < Count; ++k) {
        values[k] =
            Real(*at<Stored>(lane, (nearest(origin + first + k, columns) - origin) * stride));
      }
      return load(values);
    }

    template <class Stored>
    SOFTSW_INLINE void write_whole(int first, const Vector* values) const {
      Lanes<Stored, Count> square[Count];
      for (int k = 0; k < Count; ++k) square[k] = convert<Lanes<Stored, Count>>(values[k]);
      transpose<Count>(square);
      const std::int64_t here = opaque(first);
      for (int lane = 0; lane < Count; ++lane) store<Stored>(square[lane], lane, here);
    }

    template <class Stored>
    SOFTSW_INLINE void store(Lanes<Stored, Count> values, int lane, std::int64_t first) const {
      std::memcpy(at<Stored>(lane, first), &values, sizeof values);
      __builtin_prefetch(at<Stored>(lane, first - array_.strides.rows));
    }

    template <class Stored>
    __attribute__((noinline)) void write_with_care(int first, const Vector* values,
                                                   bool adds) const {
      Vector square[Count];
      for (int k = 0; k < Count; ++k) square[k] = values[k];
      transpose<Count>(square);
      const std::int64_t stride = array_.strides.columns;
      for (int lane = 0; lane < Count; ++lane) {
        const Rectangle& place = rows_.places_[lane];
        const int from = place.first_column + first < 0 ? 1 : 0;
        const int count = smaller(Count, cells(place) - first);
        if (stride == 1 && from == 0 && count == Count) {
          if (adds) square[lane] += convert<Vector>(load(at<Stored>(lane, first)));
          store<Stored>(convert<Lanes<Stored, Count>>(square[lane]), lane, first);
          continue;
        }
        for (int k = from; k < count; ++k) {
          Stored& to = *at<Stored>(lane, (first + k) * stride);
          to = Stored(adds ? to + square[lane][k] : square[lane][k]);
        }
      }
    }

    const LaneRows& rows_;
    const ArrayRef array_;
    int i_;
    /// Up to here, all lanes can move their columns as vectors.
    std::int64_t whole_ = 0;
    /// Addresses, since a rectangle may start before the array.
    std::array<std::uintptr_t, Count> starts_{};
  };

  /// Puts the values at (i, j) into values[j].
  __attribute__((noinline)) void read(const ArrayRef& array, int i, Vector* values) const {
    if (!array.has_data()) {
      for (int j = 0; j < width_; ++j) values[j] = splat<Vector>(Real(array.number));
      return;
    }
    const Row row(*this, array, i);
    for (int first = 0; first < width_; first += chunk) row.read(first, values);
  }

  /// For an array that has one value for each pair.
  [[nodiscard]] Vector of_pairs(const ArrayRef& array) const {
    Vector values{};
    for (int lane = 0; lane < Count; ++lane) values[lane] = array.read<Real>(places_[lane].pair);
    return values;
  }

  __attribute__((noinline)) void write(const ArrayRef& array, int i, const Vector* values,
                                       bool adds) const {
    Row row(*this, array, i);
    if (array.is_double) {
      row.template write<double>(values, adds);
    } else {
      row.template write<float>(values, adds);
    }
  }

 private:
  Shape shape_;
  int width_;
  std::array<Rectangle, Count> places_{};
  // The columns of a rectangle at which every lane is inside the array.
  std::int64_t first_inside_ = 0;
  std::int64_t in_row_ = INT64_MAX;
  /// Up to this row, what lies beyond the end of a dense array's row is the array's own.
  std::int64_t followed_rows_ = INT64_MAX;
};

}  // namespace softsw::detail
