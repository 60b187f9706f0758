#pragma once

#include "sweep/warp/skewed_rows.hpp"
#include "tile/step_weights.hpp"

namespace softsw::detail {

/// What a warp makes once for a tile: the way from scores to weights, and a table on the chip.
template <class Config>
struct TileWeights : StepWeights<typename Config::Number, Config::states> {
  using Number = typename Config::Number;
  using Real = typename Config::Real;
  using Values = typename Config::Values;

  /// Null unless the source is sequences with few letters.
  const Real* table = nullptr;
  /// Whether it holds weights, where it would else hold scores.
  bool is_weighed = false;

  SOFTSW_INLINE TileWeights(const ForwardData& data, const Tile& tile, bool needs_scores,
                            Scratch& scratch)
      : StepWeights<Number, Config::states>(data, &tile, Number::lanes, 0) {
    const MatchScores& matches = data.inputs.matches;
    if (Config::variant != Variant::sequences &&
        (Config::in_registers || !is_cached(matches.letters.count) || matches.letters.are_profiles))
      return;
    is_weighed = is_block_float<Number> && !Number::is_dual && !needs_scores;
    Real* entries = SkewedLetters<Config>::table(scratch);
    const int count = matches.letters.count;
    Config::Warp::sync();
    Config::Warp::each((count + 1) * max_cached_letters / Number::lanes, [&](int nth) {
      Values entry{};
      for (int k = 0; k < Number::lanes; ++k) {
        const int query = (nth * Number::lanes + k) / max_cached_letters;
        const int target = (nth * Number::lanes + k) % max_cached_letters;
        if (target <= count)
          set_lane(entry, k, matches.letters.look_up<Real>(matches.array, query, target));
      }
      if constexpr (is_block_float<Number>) {
        if (is_weighed) entry = value_of(this->weight(entry, Values{}).mantissa);
      }
      reinterpret_cast<Values*>(entries)[nth] = entry;
    });
    table = entries;
  }
};

/// Keeps the greatest sum of a group's squares so far, or NaN. Sizes are ordered as their bits are.
template <class Config, class Values, int Count>
SOFTSW_INLINE void see_sizes(Values& largest, const Values (&group)[Count]) {
  using Bits = Lanes<std::make_unsigned_t<typename Format<typename Config::Real>::Bits>,
                     Config::Number::lanes>;
  Values square = group[0] * group[0];
  SOFTSW_UNROLL
  for (int k = 1; k < Count; ++k) square = multiply_add(group[k], group[k], square);
  largest = bit_cast<Values>(bigger(bit_cast<Bits>(largest), bit_cast<Bits>(square)));
}

/// Watches the directions that a panel meets, which floats can carry only within a range.
template <class Config>
struct DirectionSizes {
  using Values = typename Config::Values;
  static constexpr bool matter = Config::Scale::drifts;

  /// Squared.
  Values largest{};

  SOFTSW_INLINE void see(Values direction) {
    if (matter) see_sizes<Config, Values, 1>(largest, {direction});
  }

  /// Together with some others.
  [[nodiscard]] SOFTSW_INLINE bool suit_numbers(const DirectionSizes& others) const {
    if (!matter) return true;
    const Values both = bigger_or_nan(largest, others.largest);
    return Config::Warp::any(both >= 0x1p-60F) && !Config::Warp::any(!(both <= 0x1p40F));
  }
};

}  // namespace softsw::detail
