#pragma once

#include "sources/lane_rows.hpp"
#include "sources/letters.hpp"

#include <array>
#include <cstdint>

namespace softsw::detail {

/// Looks up rows of scores in a copy of the table, for `Count` rectangles side by side.
template <class Real, int Count>
class LaneLetters {
 public:
  using Vector = Lanes<Real, Count>;

  /// A copy has one more letter, for those beyond the table, and is padded to whole vectors.
  static constexpr std::int64_t table_vectors(std::int64_t letters) {
    return (letters + 1) * (letters + 1) / Count + 1;
  }

  LaneLetters() = default;

  /// `columns` has room for width x Count letters.
  LaneLetters(const Letters& letters, const std::array<Rectangle, Count>& places, int width,
              std::uint16_t* columns)
      : letters_(letters), places_(places), width_(width), columns_(columns) {
    for (int lane = 0; lane < Count; ++lane) {
      const Rectangle& place = places[lane];
      for (int j = 0; j < width; ++j) {
        const std::int64_t column = place.first_column + j;
        const bool is_inside = column >= 0 && j < place.columns;
        columns[j * Count + lane] = is_inside ? letters.of_column(place.pair, column) : 0;
      }
    }
  }

  void copy(const Reals& table, Vector* copy) const {
    const int side = letters_.count + 1;
    copy[table_vectors(letters_.count) - 1] = Vector{};
    auto* entries = reinterpret_cast<Real*>(copy);
    for (int query = 0; query < side; ++query) {
      for (int target = 0; target < side; ++target) {
        entries[query * side + target] = letters_.look_up<Real>(table, query, target);
      }
    }
  }

  /// Puts the entries for (i, j) into values[j]. Outside its rectangle, a lane gets letter 0's.
  __attribute__((noinline)) void read(const Vector* copy, int i, Vector* values) const {
    const Real* rows[Count];
    for (int lane = 0; lane < Count; ++lane) {
      const Rectangle& place = places_[lane];
      const std::int64_t row = place.first_row + i;
      const int letter = row >= 0 && i < place.rows ? letters_.of_row(place.pair, row) : 0;
      rows[lane] = reinterpret_cast<const Real*>(copy) + letter * (letters_.count + 1);
    }
    const std::uint16_t* columns = columns_;
    for (int j = 0, width = width_; j < width; ++j, columns += Count) {
      Vector entries;
      SOFTSW_UNROLL
      for (int lane = 0; lane < Count; ++lane) entries[lane] = rows[lane][columns[lane]];
      values[j] = entries;
    }
  }

 private:
  Letters letters_;
  std::array<Rectangle, Count> places_{};
  int width_ = 0;
  const std::uint16_t* columns_ = nullptr;
};

}  // namespace softsw::detail
