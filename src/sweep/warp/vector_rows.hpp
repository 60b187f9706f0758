#pragma once

// How a CPU's lanes get their rows of an array. Each row is copied whole into a ring, and stays
// there until the last lane has had it. Lanes' columns are then transposed into vectors.

#include "sweep/warp/cells.hpp"
#include "sweep/warp/lane_columns.hpp"

#include <algorithm>

namespace softsw::detail {

/// Where each lane's columns lie in a ring: by the columns that a lane has, the step, and the lane.
template <int Width, int Columns>
struct RingPlaces {
  std::uint32_t of_lanes[Columns + 1][Width][Width]{};

  constexpr RingPlaces() {
    for (int per_lane = 0; per_lane <= Columns; ++per_lane) {
      for (int step = 0; step < Width; ++step) {
        for (int lane = 0; lane < Width; ++lane)
          of_lanes[per_lane][step][lane] =
              (step - lane + Width) % Width * Width * Columns + lane * per_lane;
      }
    }
  }
};

template <int Width, int Columns>
inline constexpr RingPlaces<Width, Columns> ring_places;

template <class Config, int Name>
class SkewedRows<Config, Name, Waiting::in_vectors> {
  using Real = typename Config::Real;
  using Values = typename Config::Values;
  using Warp = typename Config::Warp;
  static constexpr int width = Warp::width;
  static constexpr int pitch = Config::panel_width;
  /// One for a square to overrun into, the ring, and a spare row.
  static constexpr int vectors = 1 + pitch + Config::max_columns;

 public:
  SOFTSW_INLINE SkewedRows(const ArrayRef& array, const PanelCells& cells, Scratch& scratch)
      : array_(array),
        cells_(cells),
        ring_(reinterpret_cast<Real*>(scratch.take<Values>(vectors) + 1)),
        places_(ring_places<width, Config::max_columns>.of_lanes[cells.panel.per_lane]),
        rows_(cells.panel.rows),
        per_lane_(cells.panel.per_lane),
        top_(cells.first_row < 0 ? 1 : 0),
        left_(cells.first_column < 0 ? 1 : 0),
        count_(cells.panel.columns - left_),
        is_double_(array.is_double),
        is_dense_(array.has_data() && array.strides.columns == 1),
        origin_(reinterpret_cast<std::uintptr_t>(array.data) +
                array.offset(cells.pair, cells.first_row, cells.first_column + left_) *
                    (is_double_ ? 8 : 4)),
        row_bytes_(array.strides.rows * (is_double_ ? 8 : 4)),
        last_line_(cells.panel.first > 0 ? 0
                                         : smaller(cells.tile_columns, 2 * cells.panel.columns) *
                                               (is_double_ ? 8 : 4) / vector_bytes) {}

  SOFTSW_INLINE static constexpr std::int64_t scratch_bytes() {
    return (vectors + 1) * sizeof(Values);
  }

  /// Before a pass's first `read`. Beyond the matrix, lanes read `padding`.
  template <Pass Way>
  SOFTSW_OUTLINE void start(Real padding) const {
    const Panel& panel = cells_.panel;
    const int reached = per_lane_ + (per_lane_ < Config::square_side ? 1 : 0);
    for (int i = 0; i < width; ++i)
      std::fill_n(reinterpret_cast<Values*>(row(i)), reached, splat<Values>(padding));
    std::fill_n(reinterpret_cast<Values*>(spare_row()), panel.per_lane, Values{});
    for (int nth = 0; nth < rows_ahead; ++nth) {
      const std::uintptr_t lines = lines_of(Way == Pass::forward ? nth : panel.rows - 1 - nth);
      for (int k = 0; k <= panel.per_lane; ++k) prefetch(lines, k);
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
    int count = count_;
    bool widens = sizeof(Real) == 8 && !is_double_;
    const std::byte* from = in_array<std::byte>(i);
    if (is_dense_ && count >= width) {
      to += left_;
    } else {
      copy_row(i, spare_row());
      from = reinterpret_cast<const std::byte*>(spare_row());
      count = bigger(count + left_, int{width});
      widens = false;
    }
    const auto change_group = [&](int j, auto& group) SOFTSW_LAMBDA {
      constexpr int ways = sizeof group / sizeof(Values);
      const auto at = [&](int k) SOFTSW_LAMBDA { return std::min(j + k * width, count - width); };
      const auto load_group = [&](const auto* cells) SOFTSW_LAMBDA {
        SOFTSW_UNROLL
        for (int k = 0; k < ways; ++k) group[k] = load<Real>(cells + at(k));
      };
      widens ? load_group(reinterpret_cast<const float*>(from))
             : load_group(reinterpret_cast<const Real*>(from));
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
    write_rows(step, values, [&](int i) SOFTSW_LAMBDA {
      const auto write_as = [&](auto* to) SOFTSW_LAMBDA {
        copy(row(i) + left_, 1, to, array_.strides.columns, count_);
      };
      is_double_ ? write_as(in_array<double>(i)) : write_as(in_array<float>(i));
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
    write_rows(step, values, [&](int i) {
      for (int j = cells_.panel.columns - 1; j >= left_; --j)
        put(cells_.first_row + i, cells_.first_column + j, row(i)[j]);
    });
  }

  /// `fill(i, cells)` gives a row of the panel. That is done a step early, so that no lane waits.
  template <Pass Way, class Fill, class Then = Nothing>
  SOFTSW_INLINE void read_rows(int step, Values* values, Fill fill, Then then = {}) const {
    constexpr int onward = Way == Pass::forward ? 1 : -1;
    const int i = Way == Pass::forward ? step : step - (cells_.panel.lanes - 1);
    if (i == (Way == Pass::forward ? 0 : rows_ - 1)) fill(i, row(i));
    const std::uintptr_t lines = lines_of(i + onward * rows_ahead);
    columns_at(step).gather(
        values, [lines](auto k) SOFTSW_LAMBDA { prefetch(lines, k); }, then);
    prefetch(lines, per_lane_);  // A row that starts within a line ends in one more.
    if (Way == Pass::forward) {
      for (int k = per_lane_ + 1; k <= last_line_; ++k) prefetch(lines, k);
    }
    if (has_row(i + onward)) fill(i + onward, row(i + onward));
  }

 private:
  static constexpr int rows_ahead = 6;

  [[nodiscard]] SOFTSW_INLINE Real* row(int i) const {
    return ring_ + std::ptrdiff_t{i & (width - 1)} * pitch;
  }

  [[nodiscard]] SOFTSW_INLINE Real* spare_row() const {
    return ring_ + std::ptrdiff_t{width} * pitch;
  }

  [[nodiscard]] SOFTSW_INLINE bool has_row(int i) const { return unsigned(i) < unsigned(rows_); }

  /// On the border, that of the nearest row.
  [[nodiscard]] SOFTSW_INLINE std::uintptr_t address_of(int i) const {
    return origin_ + std::max(i, top_) * row_bytes_;
  }

  template <class Stored>
  [[nodiscard]] SOFTSW_INLINE Stored* in_array(int i) const {
    return reinterpret_cast<Stored*>(address_of(i));  // NOLINT(performance-no-int-to-ptr)
  }

  /// Where to prefetch for row i. Beyond the panel it is memory that is in the cache already.
  [[nodiscard]] SOFTSW_INLINE std::uintptr_t lines_of(int i) const {
    return has_row(i) && is_dense_ ? origin_ + i * row_bytes_
                                   : reinterpret_cast<std::uintptr_t>(ring_);
  }

  SOFTSW_INLINE static void prefetch(std::uintptr_t lines, std::ptrdiff_t k) {
    // NOLINTNEXTLINE(performance-no-int-to-ptr)
    __builtin_prefetch(reinterpret_cast<const std::byte*>(lines) + k * vector_bytes, 0, 2);
  }

  template <class To, int Count = width, class From>
  SOFTSW_INLINE static Lanes<To, Count> load(const From* first) {
    Lanes<From, Count> given;
    std::memcpy(&given, first, sizeof given);
    return convert<Lanes<To, Count>>(given);
  }

  template <class From, class To>
  SOFTSW_INLINE static void copy(const From* from, std::int64_t from_stride, To* to,
                                 std::int64_t to_stride, int count) {
    constexpr int at_once = std::min<int>(width, vector_bytes / sizeof(To));
    if (from_stride != 1 || to_stride != 1 || count < at_once) {
      for (int j = 0; j < count; ++j) to[j * to_stride] = To(from[j * from_stride]);
      return;
    }
    const auto copy_vector = [&](int j) SOFTSW_LAMBDA {
      const auto converted = load<To, at_once>(from + j);
      std::memcpy(to + j, &converted, sizeof converted);
    };
    for (int j = 0; j + at_once < count; j += at_once) copy_vector(j);
    copy_vector(count - at_once);
  }

  SOFTSW_OUTLINE void copy_row(int i, Real* to) const {
    const int columns = cells_.panel.columns;
    if (!array_.has_data() || array_.strides.columns == 0) {
      std::fill_n(
          to, columns,
          array_.template read<Real>(cells_.pair, std::max<std::int64_t>(cells_.first_row + i, 0)));
      return;
    }
    const auto read_as = [&](const auto* from) SOFTSW_LAMBDA {
      if (left_ > 0) to[0] = Real(*from);
      copy(from, array_.strides.columns, to + left_, 1, count_);
    };
    sizeof(Real) == 8 && is_double_ ? read_as(in_array<double>(i)) : read_as(in_array<float>(i));
  }

  [[nodiscard]] SOFTSW_INLINE LaneColumnsAt<Config> columns_at(int step) const {
    return {ring_, places_[step & (width - 1)], per_lane_};
  }

  SOFTSW_OUTLINE void scatter(int step, const Values* values) const {
    columns_at(step).scatter(values, [lines = lines_of(step - rows_ahead)](auto k)
                                         SOFTSW_LAMBDA { prefetch(lines, k); });
  }

  /// `take(i)` gets each row that the lanes have finished. That is done a step late, since a wide
  /// load of narrow stores would wait for them.
  template <class Take>
  SOFTSW_INLINE void write_rows(int step, const Values* values, Take take) const {
    const auto take_if_inside = [&](int i) SOFTSW_LAMBDA {
      if (i >= top_ && i < rows_) take(i);
    };
    take_if_inside(step + 1);
    scatter(step, values);
    if (step == 0) take_if_inside(0);
  }

  const ArrayRef& array_;
  const PanelCells& cells_;
  Real* ring_;
  const std::uint32_t (*places_)[width];
  int rows_;
  int per_lane_;
  /// The rows and columns of the border that the panel has, and its other columns.
  int top_;
  int left_;
  int count_;
  bool is_double_;
  bool is_dense_;
  /// An address, since the border lies before the array.
  std::uintptr_t origin_;
  std::int64_t row_bytes_;
  /// A first panel fetches the rest of its rows for the second, since memory is quicker with whole
  /// ones.
  int last_line_;
};

}  // namespace softsw::detail
