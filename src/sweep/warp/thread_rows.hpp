#pragma once

// How a GPU's lanes get their rows of an array. A lane's own columns are less than a sector. So a
// group of lanes reads the row of its first lane together, side by side, and the cells wait on the
// chip until their own lane comes to that row.

#include "sweep/warp/own_cells.hpp"

namespace softsw::detail {

/// A cell on its way from memory.
template <class Real>
struct Fetched {
  float cell;

  SOFTSW_INLINE static Fetched of(double number) { return {float(number)}; }
  SOFTSW_INLINE static Fetched of(float number) { return {number}; }
  [[nodiscard]] SOFTSW_INLINE float value(bool /*is_double*/) const { return cell; }
};

/// A float stays as it is until it is needed, since widening it would wait for the load.
template <>
struct Fetched<double> {
  std::uint32_t low;
  std::uint32_t high;

  SOFTSW_INLINE static Fetched of(double number) {
    const auto bits = bit_cast<std::uint64_t>(number);
    return {std::uint32_t(bits), std::uint32_t(bits >> 32)};
  }
  SOFTSW_INLINE static Fetched of(float number) { return {bit_cast<std::uint32_t>(number), 0}; }
  [[nodiscard]] SOFTSW_INLINE double value(bool is_double) const {
    return is_double ? bit_cast<double>(std::uint64_t{high} << 32 | low) : bit_cast<float>(low);
  }
};

/// Each `Name` has its own memory.
template <class Config, int Name>
class SkewedRows<Config, Name, Waiting::on_chip> : public OwnCells<Config> {
  using OwnCells<Config>::array_;
  using OwnCells<Config>::cells_;
  using OwnCells<Config>::lane_;
  using Real = typename Config::Real;
  using Warp = typename Config::Warp;
  using Offset = std::conditional_t<Config::variant == Variant::general, std::int64_t, int>;
  static constexpr int columns = Config::max_columns;
  /// A group's columns. Wider warps have fewer, so that no more cells wait on the chip.
  static constexpr int span = 1024 / Warp::width;
  /// A group waits as many steps as it has lanes.
  static constexpr int group = span / columns;
  /// The groups' cells are staggered over the banks, by whole multiples of 16 bytes.
  static constexpr int group_pitch = span + (columns == 1 ? 0 : group < 4 ? 4 : group);
  static constexpr int pitch = Warp::width / group * group_pitch;

  struct alignas(columns * sizeof(Real) < 16 ? columns * sizeof(Real) : 16) Columns {
    Real values[columns];
  };

 public:
  /// `array` is what `read` or `write` goes through. Beyond the matrix, lanes read the nearest
  /// cell.
  SOFTSW_INLINE SkewedRows(const ArrayRef& array, const PanelCells& cells, Scratch& /*scratch*/)
      : OwnCells<Config>(array, cells) {
    const int size = holds_doubles() ? 8 : 4;
    const int skipped = cells.first_row < 0 ? 1 : 0;
    const int column = lane_ / group * span + lane_ % group;
    lead_ = Warp::kept(lane_ / group * group + skipped);
    rows_ = Warp::kept(array.has_data() && cells.first_column + cells.panel.columns > 0
                           ? cells.panel.rows - skipped
                           : 0);
    waiting_ = Warp::kept((lane_ / group * group_pitch + lane_ % group) * int(sizeof(Real)));
    own_ = Warp::kept((lane_ / group * group_pitch + lane_ % group * columns) * int(sizeof(Real)));
    first_ = Warp::kept(static_cast<std::byte*>(array.data) +
                        (array.offset(cells.pair, cells.first_row + skipped, 0) +
                         (cells.first_column + column) * stride()) *
                            size);
    row_bytes_ = Warp::kept(Offset(array.strides.rows * size));
    is_on_border_ = Warp::kept(cells.first_column + column < 0);
    room_ = Warp::kept(cells.panel.columns - column);
    SOFTSW_UNROLL
    for (int k = 0; k < columns; ++k) {
      nearest_[k] = Warp::kept(k == 0 && is_on_border_ ? 1 : smaller(k * group, room_ - 1));
      ahead_[k] = holds_doubles() ? Fetched<Real>::of(array.number)
                                  : Fetched<Real>::of(float(array.number));
    }
  }

  SOFTSW_INLINE static constexpr std::int64_t scratch_bytes() { return 0; }

  /// Before a pass's first `read`.
  template <Pass Way>
  SOFTSW_INLINE void start(Real /*padding*/) {
    // A lane that is not yet on a row reads its place too, and what it finds is judged for range.
    Warp::sync();
    SOFTSW_UNROLL
    for (int i = 0; i < group; ++i) *in_row<Columns>(i, own_) = {};
    Warp::sync();
    if constexpr (Way == Pass::forward) {
      fetch(0);
    } else {
      // A group's last lane comes to a row first.
      const int last = cells_.panel.steps() - 1;
      int step = last + group - 1 - (cells_.panel.lanes - 1) % group;
      for (fetch(step - group + 1); step > last; --step) advance<Way>(step);
    }
  }

  /// Then calls `then(0, values)`.
  template <Pass Way, class Then = Nothing>
  SOFTSW_INLINE void read(int step, Real* values, [[maybe_unused]] Then then = {}) {
    Warp::sync();
    advance<Way>(step);
    Warp::sync();
    const Columns own = own_columns(step);
    SOFTSW_UNROLL
    for (int k = 0; k < columns; ++k) values[k] = own.values[k];
    if constexpr (!std::is_same_v<Then, Nothing>) then(0, own.values);
  }

  /// For the backward pass.
  SOFTSW_INLINE void write(int step, const Real* values) const {
    Columns own;
    SOFTSW_UNROLL
    for (int k = 0; k < columns; ++k) own.values[k] = values[k];
    Warp::sync();
    own_columns(step) = own;
    Warp::sync();
    const Real* waiting = in_row<Real>(step, waiting_);
    at_row(step, [&](auto* row) {
      row = Warp::kept(row);
      SOFTSW_UNROLL
      for (int k = 0; k < columns; ++k) {
        if (k * group < room_ && (k > 0 || !is_on_border_))
          row[k * group * stride()] = waiting[k * group];
      }
    });
  }

 private:
  template <class T>
  SOFTSW_INLINE static T* in_row(int i, int bytes) {
    auto* memory = Warp::template on_chip<std::byte, group * pitch * sizeof(Real), Name>();
    return reinterpret_cast<T*>(memory + ((i & (group - 1)) * int(pitch * sizeof(Real)) + bytes));
  }

  [[nodiscard]] SOFTSW_INLINE Columns& own_columns(int step) const {
    return *in_row<Columns>(step - lane_, own_);
  }

  [[nodiscard]] SOFTSW_INLINE bool holds_doubles() const {
    return sizeof(Real) == 8 && array_.is_double;
  }

  [[nodiscard]] SOFTSW_INLINE std::int64_t stride() const {
    return Config::variant == Variant::general ? array_.strides.columns : 1;
  }

  /// Visits this thread's first cell of the row that its group's first lane has at a step.
  template <class Visit>
  SOFTSW_INLINE void at_row(int step, Visit visit) const {
    const unsigned i = step - lead_;
    if (i >= unsigned(rows_)) return;
    std::byte* row = Config::variant == Variant::general
                         ? first_ + i * row_bytes_
                         : Warp::advanced(first_, int(i), int(row_bytes_));
    if (holds_doubles()) return visit(reinterpret_cast<double*>(row));
    visit(reinterpret_cast<float*>(row));
  }

  SOFTSW_INLINE void fetch(int step) {
    at_row(step, [&](const auto* row) {
      SOFTSW_UNROLL
      for (int k = 0; k < columns; ++k) {
        ahead_[k] = Fetched<Real>::of(Warp::read_only(Config::variant == Variant::general
                                                          ? row[nearest_[k] * stride()]
                                                          : *Warp::advanced(row, nearest_[k])));
      }
    });
  }

  /// Memory has a whole step to answer.
  template <Pass Way>
  SOFTSW_INLINE void advance(int step) {
    const int i = Way == Pass::forward ? step : step - group + 1;
    Real* waiting = in_row<Real>(i, waiting_);
    SOFTSW_UNROLL
    for (int k = 0; k < columns; ++k) waiting[k * group] = ahead_[k].value(holds_doubles());
    fetch(Way == Pass::forward ? i + 1 : i - 1);
  }

  /// The step at which the group's first lane comes to the panel's first row within the matrix.
  int lead_;
  int rows_;
  // In bytes, within a row on the chip: what this thread moves, and what it computes with.
  int waiting_;
  int own_;
  std::byte* first_;
  Offset row_bytes_;
  /// From there: whether that is the border, the columns to the panel's end, and those to read.
  bool is_on_border_;
  int room_;
  int nearest_[columns];
  Fetched<Real> ahead_[columns];
};

/// Each lane looks up its own cells.
template <class Config>
class SkewedLetters<Config, true> {
  using Real = typename Config::Real;
  using Warp = typename Config::Warp;

 public:
  SOFTSW_INLINE static Real* table(Scratch& /*scratch*/) {
    return Warp::template on_chip<Real, max_cached_letters * max_cached_letters, -1>();
  }

  SOFTSW_INLINE static constexpr std::int64_t scratch_bytes() { return 0; }

  SOFTSW_INLINE SkewedLetters(const Letters& letters, const Real* table, const PanelCells& cells,
                              Scratch& /*scratch*/)
      : count_(letters.count), table_(table) {
    if (table == nullptr) return;
    const int skipped = cells.first_row < 0 ? 1 : 0;
    lead_ = Warp::kept(Warp::thread() + skipped);
    rows_ = cells.panel.rows - skipped;
    query_ = letters.queries + letters.starts[cells.pair].query + cells.first_row + skipped;
    SOFTSW_UNROLL
    for (int k = 0; k < Config::max_columns; ++k) {
      columns_[k] =
          Warp::kept(cells.letter_of_column(letters, Warp::thread() * Config::max_columns + k) *
                     int(sizeof(Real)));
    }
    fetch(0);
  }

  /// For the forward pass.
  template <Pass Way>
  SOFTSW_INLINE void read(int step, Real* values) {
    const auto* row =
        reinterpret_cast<const std::byte*>(table_ + smaller(ahead_, count_) * max_cached_letters);
    fetch(step + 1);
    SOFTSW_UNROLL
    for (int k = 0; k < Config::max_columns; ++k)
      values[k] = *reinterpret_cast<const Real*>(row + columns_[k]);
  }

 private:
  SOFTSW_INLINE void fetch(int step) {
    const unsigned i = step - lead_;
    if (i < unsigned(rows_)) ahead_ = query_[i];
  }

  int count_;
  const Real* table_;
  const std::uint8_t* query_ = nullptr;
  int lead_ = 0;
  int rows_ = 0;
  int ahead_ = 0;
  /// In bytes, within a row of the table.
  int columns_[Config::max_columns];
};

}  // namespace softsw::detail
