#pragma once

#include "sweep/warp/cells.hpp"
#include "sweep/warp/lane_columns.hpp"

#include <algorithm>
#include <cstring>

namespace softsw::detail {

/// The panel's entries are looked up once for each letter of the query, as a profile. Lanes take
/// their columns straight from those, with no ring between.
template <class Config>
class SkewedLetters<Config, false> {
  using Real = typename Config::Real;
  using Values = typename Config::Values;
  using Warp = typename Config::Warp;
  static constexpr int width = Warp::width;
  using Offsets = Lanes<std::uint32_t, width>;

 public:
  SOFTSW_INLINE static Real* table(Scratch& scratch) {
    return reinterpret_cast<Real*>(
        scratch.take<Values>(max_cached_letters * max_cached_letters / width));
  }

  SOFTSW_INLINE static constexpr std::int64_t scratch_bytes() {
    return (max_cached_letters * Config::max_columns + 1) * sizeof(Values);
  }

  SOFTSW_INLINE SkewedLetters(const Letters& letters, const Real* table, const PanelCells& cells,
                              Scratch& scratch)
      : panel_(cells.panel) {
    if (is_cached(letters.count)) {
      for (int j = 0; j < panel_.per_lane * width; ++j)
        columns_[j / width][j % width] = cells.letter_of_column(letters, j);
    }
    if (table != nullptr) make_profiles(letters, table, cells, scratch);
  }

  /// For a caller's profile, whose rows share nothing: the panel's scores in one of them.
  SOFTSW_OUTLINE void look_up_row(const MatchScores& profile, std::int64_t pair, std::int64_t row,
                                  Real* to) const {
    Values entries[max_cached_letters / width] = {};
    for (int letter = 0; row >= 0 && letter <= profile.letters.count; ++letter)
      reinterpret_cast<Real*>(entries)[letter] = profile.against<Real>(pair, row, letter);
    for (int k = 0; k < panel_.per_lane; ++k)
      reinterpret_cast<Values*>(to)[k] = look_up_32(entries, columns_[k]);
  }

  template <Pass Way>
  SOFTSW_OUTLINE void read(int step, Values* values) const {
    Offsets offsets;
    std::memcpy(&offsets, starts_ + place_of(step), sizeof offsets);
    offsets += Warp::template lanes<Offsets>() * panel_.per_lane;
    std::uint32_t each[width];
    std::memcpy(each, &offsets, sizeof each);
    const LaneColumnsAt<Config> columns{profiles_, each, panel_.per_lane};
    columns.gather(
        values, [](auto /*k*/) {}, Nothing());
  }

 private:
  /// The rows lie from the last to the first, as the lanes have them.
  [[nodiscard]] SOFTSW_INLINE int place_of(int i) const { return panel_.rows + width - 1 - i; }

  SOFTSW_OUTLINE void make_profiles(const Letters& letters, const Real* table,
                                    const PanelCells& cells, Scratch& scratch) {
    const int vectors = panel_.per_lane;
    auto* profiles = scratch.take<Values>(max_cached_letters * vectors);
    profiles_ = reinterpret_cast<Real*>(profiles);

    int number_of[max_cached_letters];
    std::fill_n(number_of, max_cached_letters, -1);
    int made = 0;
    // Beyond the panel, a lane has the first profile.
    std::fill_n(starts_, panel_.rows + 2 * width, 0);
    for (int i = 0; i < panel_.rows; ++i) {
      const std::int64_t row = cells.first_row + i;
      const int letter = row < 0 ? 0 : letters.of_row(cells.pair, row);
      if (number_of[letter] < 0) {
        const auto* entries =
            reinterpret_cast<const Values*>(table + std::ptrdiff_t{letter} * max_cached_letters);
        for (int k = 0; k < vectors; ++k)
          profiles[made * vectors + k] = look_up_32(entries, columns_[k]);
        number_of[letter] = made++;
      }
      starts_[place_of(i)] = number_of[letter] * vectors * width;
    }
  }

  const Panel& panel_;
  /// The letters of the panel's columns, side by side.
  typename Config::Integers columns_[Config::max_columns];
  Real* profiles_ = nullptr;
  /// Of each row's profile.
  std::uint32_t starts_[max_fast_tile_side + 2 * width];
};

}  // namespace softsw::detail
