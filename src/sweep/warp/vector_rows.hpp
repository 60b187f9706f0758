#pragma once

// How a CPU's lanes get their rows of an array. Each row is copied whole into a ring, and stays
// there until the last lane has had it. Lanes' columns are then transposed into vectors.

#include "sweep/warp/cells.hpp"
#include "sweep/warp/lane_columns.hpp"

#include <algorithm>

namespace softsw::detail {

template <class Kind, int Name>
class SkewedRows<Kind, Name, false> {
  using Real = typename Kind::Real;
  using Values = typename Kind::Values;
  using Warp = typename Kind::Warp;
  static constexpr int width = Warp::width;
  static constexpr int pitch = Kind::panel_width;
  using Offsets = Lanes<std::uint32_t, width>;

 public:
  SOFTSW_INLINE SkewedRows(const ArrayRef& array, const PanelCells& cells, Scratch& scratch)
      : array_(array),
        cells_(cells),
        ring_(reinterpret_cast<Real*>(scratch.take<Values>(pitch + Kind::max_columns))),
        places_(scratch.take<Offsets>(width)) {
    const auto lane = Warp::template lanes<Offsets>();
    for (int i = 0; i < width; ++i)
      places_[i] = ((i - lane) & (width - 1)) * pitch + lane * cells.panel.per_lane;
  }

  SOFTSW_INLINE static constexpr std::int64_t scratch_bytes() {
    return (pitch + Kind::max_columns + 1) * sizeof(Values) + width * sizeof(Offsets);
  }

  /// Before a pass's first `read`. Beyond the matrix, lanes read `padding`.
  template <Pass Way>
  SOFTSW_OUTLINE void start(Real padding = 0) const {
    const Panel& panel = cells_.panel;
    for (int i = 0; i < width; ++i) {
      std::fill_n(reinterpret_cast<Values*>(row(i)), panel.per_lane, splat<Values>(padding));
    }
    std::fill_n(reinterpret_cast<Values*>(spare_row()), panel.per_lane, Values{});
    for (int nth = 0; nth < rows_ahead; ++nth) {
      const std::uintptr_t lines = lines_of(Way == Pass::forward ? nth : panel.rows - 1 - nth);
      for (int k = 0; k < panel.per_lane; ++k) prefetch(lines, k);
    }
  }

  /// Calls `then(k, group)` with each group of the values, from k, while it is in registers.
  template <Pass Way, class Then = Nothing>
  SOFTSW_INLINE void read(int step, Values* values, Then then = {}) const {
    read_rows<Way>(
        step, values, [&](int i, Real* to) SOFTSW_LAMBDA { copy_row(i, to); }, then);
  }

  /// Has `change(group)` turn the cells of row i into those of `to`, a few vectors at a time. Here
  /// they still lie side by side, so no lane is idle.
  template <class Change>
  SOFTSW_INLINE void change_row(int i, Real* to, Change change) const {
    const int first = cells_.first_column < 0 ? 1 : 0;
    int count = cells_.panel.columns - first;
    const Real* from = spare_row();
    if (array_.strides.columns == 1 && array_.is_double == (sizeof(Real) == 8) && count >= width) {
      from = static_cast<const Real*>(array_.data) + offset_of(i, first);
      to += first;
    } else {
      copy_row(i, spare_row());
      count = bigger(count + first, int{width});
    }
    const auto change_group = [&](int j, auto& group) SOFTSW_LAMBDA {
      constexpr int ways = sizeof group / sizeof(Values);
      const auto at = [&](int k) SOFTSW_LAMBDA { return std::min(j + k * width, count - width); };
      SOFTSW_UNROLL
      for (int k = 0; k < ways; ++k) std::memcpy(group + k, from + at(k), sizeof(Values));
      change(group);
      SOFTSW_UNROLL
      for (int k = 0; k < ways; ++k) std::memcpy(to + at(k), group + k, sizeof(Values));
    };
    int j = 0;
    for (Values four[4]; j + 2 * width < count; j += 4 * width) change_group(j, four);
    if (Values two[2]; j < count) change_group(j, two);
  }

  /// For the backward pass.
  SOFTSW_INLINE void write(int step, const Values* values) const {
    write_rows(step, values, [&](std::int64_t i, int first, const Real* from) SOFTSW_LAMBDA {
      const std::int64_t at = array_.offset(cells_.pair, i, cells_.first_column + first);
      const int count = cells_.panel.columns - first;
      const auto write_as = [&](auto* to) SOFTSW_LAMBDA {
        copy(from + first, 1, to + at, array_.strides.columns, count);
      };
      array_.is_double ? write_as(static_cast<double*>(array_.data))
                       : write_as(static_cast<float*>(array_.data));
    });
  }

  /// On the border, a node reads the nearest cell.
  template <Pass Way>
  SOFTSW_OUTLINE void read_nearest(int step, Values* values) const {
    read<Way>(step, values);
  }

  /// Takes `at(row, column)` of the matrix, where the border's are -1.
  template <Pass Way, class At>
  SOFTSW_OUTLINE void read_cells(int step, Values* values, At at) const {
    read_rows<Way>(step, values, [&](int i, Real* to) {
      for (int j = 0; j < cells_.panel.columns; ++j)
        to[j] = at(cells_.first_row + i, cells_.first_column + j);
    });
  }

  /// Calls `put(row, column, value)` within the matrix, along each row from right to left.
  template <class Put>
  SOFTSW_OUTLINE void write_cells(int step, const Values* values, Put put) const {
    write_rows(step, values, [&](std::int64_t i, int first, const Real* from) {
      for (int j = cells_.panel.columns - 1; j >= first; --j)
        put(i, cells_.first_column + j, from[j]);
    });
  }

  /// `fill(i, cells)` gives a row of the panel. That is done a step early, so that no lane waits.
  template <Pass Way, class Fill, class Then = Nothing>
  SOFTSW_INLINE void read_rows(int step, Values* values, Fill fill, Then then = {}) const {
    constexpr int onward = Way == Pass::forward ? 1 : -1;
    const int i = Way == Pass::forward ? step : step - (cells_.panel.lanes - 1);
    if (i == (Way == Pass::forward ? 0 : cells_.panel.rows - 1)) fill(i, row(i));
    columns_at(step).gather(
        values,
        [lines = lines_of(i + onward * rows_ahead)](int k) SOFTSW_LAMBDA { prefetch(lines, k); },
        then);
    if (cells_.has(i + onward, 0)) fill(i + onward, row(i + onward));
  }

 private:
  static constexpr int rows_ahead = 6;

  [[nodiscard]] SOFTSW_INLINE Real* row(int i) const {
    return ring_ + std::ptrdiff_t{i & (width - 1)} * pitch;
  }

  [[nodiscard]] SOFTSW_INLINE Real* spare_row() const {
    return ring_ + std::ptrdiff_t{width} * pitch;
  }

  /// On the border, that of the nearest row.
  [[nodiscard]] SOFTSW_INLINE std::int64_t offset_of(int i, int j) const {
    return array_.offset(cells_.pair, std::max<std::int64_t>(cells_.first_row + i, 0),
                         cells_.first_column + j);
  }

  /// Where to prefetch for row i. Beyond the panel it is memory that is in the cache already.
  [[nodiscard]] SOFTSW_INLINE std::uintptr_t lines_of(int i) const {
    if (!cells_.has(i, 0) || array_.strides.columns != 1)
      return reinterpret_cast<std::uintptr_t>(ring_);
    return reinterpret_cast<std::uintptr_t>(array_.data) +
           offset_of(i, 0) * (array_.is_double ? 8 : 4);
  }

  SOFTSW_INLINE static void prefetch(std::uintptr_t lines, int k) {
    // NOLINTNEXTLINE(performance-no-int-to-ptr)
    __builtin_prefetch(reinterpret_cast<const void*>(lines + k * sizeof(Values)), 0, 2);
  }

  template <class From, class To>
  SOFTSW_INLINE static void copy(const From* from, std::int64_t from_stride, To* to,
                                 std::int64_t to_stride, int count) {
    if (from_stride != 1 || to_stride != 1 || count < width) {
      for (int j = 0; j < count; ++j) to[j * to_stride] = To(from[j * from_stride]);
      return;
    }
    const auto copy_vector = [&](int j) SOFTSW_LAMBDA {
      Lanes<From, width> given;
      std::memcpy(&given, from + j, sizeof given);
      const auto converted = __builtin_convertvector(given, Lanes<To, width>);
      std::memcpy(to + j, &converted, sizeof converted);
    };
    for (int j = 0; j + width < count; j += width) copy_vector(j);
    copy_vector(count - width);
  }

  SOFTSW_OUTLINE void copy_row(int i, Real* to) const {
    const int columns = cells_.panel.columns;
    if (!array_.has_data() || array_.strides.columns == 0) {
      std::fill_n(
          to, columns,
          array_.template read<Real>(cells_.pair, std::max<std::int64_t>(cells_.first_row + i, 0)));
      return;
    }
    const int first = cells_.first_column < 0 ? 1 : 0;
    const std::int64_t at = offset_of(i, first);
    const auto read_as = [&](const auto* from) SOFTSW_LAMBDA {
      if (first > 0) to[0] = Real(from[at]);
      copy(from + at, array_.strides.columns, to + first, 1, columns - first);
    };
    sizeof(Real) == 8 && array_.is_double ? read_as(static_cast<const double*>(array_.data))
                                          : read_as(static_cast<const float*>(array_.data));
  }

  [[nodiscard]] SOFTSW_INLINE LaneColumnsAt<Kind> columns_at(int step) const {
    return {ring_, reinterpret_cast<const std::uint32_t*>(places_ + (step & (width - 1))),
            cells_.panel.per_lane};
  }

  SOFTSW_OUTLINE void scatter(int step, const Values* values) const {
    columns_at(step).scatter(
        values, [lines = lines_of(step - rows_ahead)](int k) SOFTSW_LAMBDA { prefetch(lines, k); });
  }

  /// `take(row, first, cells)` gets the row that the last lane of the pass has finished.
  template <class Take>
  SOFTSW_INLINE void write_rows(int step, const Values* values, Take take) const {
    scatter(step, values);
    const std::int64_t i = cells_.first_row + step;
    if (cells_.has(step, 0) && i >= 0) take(i, cells_.first_column < 0 ? 1 : 0, row(step));
  }

  const ArrayRef& array_;
  const PanelCells& cells_;
  Real* ring_;
  /// For each step, where each lane's columns lie in the ring.
  Offsets* places_;
};

}  // namespace softsw::detail
