#pragma once

#include "base/scratch.hpp"
#include "base/transpose.hpp"
#include "sources/lane_rows.hpp"
#include "sources/match_scores.hpp"

#include <algorithm>
#include <array>
#include <cstdint>

namespace softsw::detail {

/// Gives rows of a table's entries, for `Count` rectangles side by side. A lookup cannot be done
/// in SIMD, so each lane does them once for each letter of its query, and keeps them as a profile.
template <class Real, int Count>
class LookupCache {
  using Vector = Lanes<Real, Count>;

 public:
  /// It has one more letter, for those beyond the caller's table.
  Vector* table = nullptr;

  /// What the constructor takes, at most.
  static constexpr std::int64_t bytes(std::int64_t letters, std::int64_t width) {
    const std::int64_t side = letters + 1;
    const std::int64_t padded = width + Count;
    return (table_vectors(letters) + side * padded + 1) * std::int64_t{sizeof(Vector)} +
           (2 * padded + side) * Count;
  }

  static constexpr std::int64_t table_vectors(std::int64_t letters) {
    return (letters + 1) * (letters + 1) / Count + 1;
  }

  LookupCache() = default;

  LookupCache(const MatchScores& scores, const LaneRows<Real, Count>& rows, Scratch& scratch)
      : table(scratch.take<Vector>(table_vectors(scores.letters.count))),
        letters_(scores.letters),
        places_(rows.places()),
        side_(letters_.count + 1),
        vectors_((rows.width() + Count - 1) / Count),
        profiles_(scratch.take<Vector>(Count * side_ * vectors_)),
        columns_(scratch.take<std::uint16_t>(Count * vectors_ * Count)),
        is_made_(scratch.take<bool>(Count * side_)) {
    table[table_vectors(letters_.count) - 1] = Vector{};
    for (int query = 0; query < side_; ++query) {
      for (int target = 0; target < side_; ++target)
        entries(query)[target] = letters_.look_up<Real>(scores.array, query, target);
    }
    std::fill_n(is_made_, Count * side_, false);
    std::fill_n(columns_, Count * vectors_ * Count, 0);
    for (int lane = 0; lane < Count; ++lane) {
      const Rectangle& place = places_[lane];
      for (int j = place.first_column < 0 ? 1 : 0; j < place.columns; ++j) {
        columns_[lane * vectors_ * Count + j] =
            letters_.of_column(place.pair, place.first_column + j);
      }
    }
  }

  /// Puts the entries for (i, j) into values[j], up to whole vectors. Outside its rectangle, a lane
  /// has letter 0.
  __attribute__((noinline)) void read(int i, Vector* values) const {
    const Vector* rows[Count];
    for (int lane = 0; lane < Count; ++lane) {
      const Rectangle& place = places_[lane];
      const std::int64_t row = place.first_row + i;
      rows[lane] = profile(lane, row >= 0 && i < place.rows ? letters_.of_row(place.pair, row) : 0);
    }
    for (int nth = 0, end = vectors_; nth < end; ++nth, values += Count) {
      Vector square[Count];
      for (int lane = 0; lane < Count; ++lane) square[lane] = rows[lane][nth];
      transpose<Count>(square);
      for (int k = 0; k < Count; ++k) values[k] = square[k];
    }
  }

 private:
  [[nodiscard]] Real* entries(int query) const {
    return reinterpret_cast<Real*>(table) + query * side_;
  }

  [[nodiscard]] SOFTSW_INLINE const Vector* profile(int lane, int letter) const {
    Vector* row = profiles_ + (lane * side_ + letter) * vectors_;
    if (!is_made_[lane * side_ + letter]) make_profile(lane, letter, reinterpret_cast<Real*>(row));
    return row;
  }

  /// Left to itself, the compiler would gather into vectors, which is slower.
  __attribute__((noinline)) void make_profile(int lane, int letter, volatile Real* row) const {
    is_made_[lane * side_ + letter] = true;
    const Real* from = entries(letter);
    const std::uint16_t* columns = columns_ + lane * vectors_ * Count;
    for (int first = 0, end = vectors_ * Count; first < end; first += Count) {
      for (int k = 0; k < Count; ++k) row[first + k] = from[columns[first + k]];
    }
  }

  Letters letters_;
  std::array<Rectangle, Count> places_{};
  int side_ = 0;
  int vectors_ = 0;
  Vector* profiles_ = nullptr;
  std::uint16_t* columns_ = nullptr;
  bool* is_made_ = nullptr;
};

}  // namespace softsw::detail
