#pragma once

#include "base/blocks.hpp"
#include "sweep/warp/panel.hpp"

#include <algorithm>

namespace softsw::detail {

/// Where in memory each lane of a CPU's warp has its columns. They move to and from vectors a
/// square at a time, and `meanwhile(k)` is called for each column on the way.
template <class Config>
struct LaneColumnsAt {
  using Real = typename Config::Real;
  using Values = typename Config::Values;

  Real* memory;
  const std::uint32_t* offsets;
  int per_lane;

  /// Calls `then(k, group)` with each group of the values, from k, while it is in registers. A lane
  /// with fewer columns than a square gets some of the next lane's too.
  template <class Meanwhile, class Then>
  SOFTSW_INLINE void gather(Values* values, Meanwhile meanwhile, [[maybe_unused]] Then then) const {
    each_square(0, meanwhile, [&](std::ptrdiff_t k, auto& square, auto where) SOFTSW_LAMBDA {
      constexpr int side = sizeof square / sizeof(Values);
      SOFTSW_UNROLL
      for (int nth = 0; nth < side; ++nth) {
        square[nth] = load_blocks<Values, Lanes<Real, side>>(
            [&](int block) SOFTSW_LAMBDA { return where(block * side + nth); });
      }
      transpose<width, side>(square);
      SOFTSW_UNROLL
      for (int nth = 0; nth < side; ++nth) values[k + nth] = square[nth];
      if constexpr (!std::is_same_v<Then, Nothing>) {
        using Group = Values[std::min(side, least_lane_columns)];
        SOFTSW_UNROLL
        for (int nth = 0; nth < side; nth += least_lane_columns)
          then(k + nth, reinterpret_cast<const Group&>(square[nth]));
      }
    });
  }

  /// Such a lane overwrites some columns of the lane before, which on the way back has yet to
  /// write.
  template <class Meanwhile>
  SOFTSW_INLINE void scatter(const Values* values, Meanwhile meanwhile) const {
    constexpr int most_overwritten = std::max(Config::square_side - least_lane_columns - 1, 0);
    each_square(
        -most_overwritten, meanwhile,
        [=](std::ptrdiff_t k, auto& square, auto where) SOFTSW_LAMBDA {
          constexpr int side = sizeof square / sizeof(Values);
          SOFTSW_UNROLL
          for (int nth = 0; nth < side; ++nth)
            square[nth] =
                values[nth < most_overwritten ? bigger<std::ptrdiff_t>(k + nth, 0) : k + nth];
          transpose<width, side>(square);
          SOFTSW_UNROLL
          for (int nth = 0; nth < side; ++nth) {
            store_blocks<Lanes<Real, side>>(
                square[nth], [&](int block) SOFTSW_LAMBDA { return where(block * side + nth); });
          }
        });
  }

 private:
  static constexpr int width = Config::Warp::width;

  /// Calls `move(k, square, where)` for a square's columns from k, with where each lane has them.
  /// The last square overlaps the one before, but none starts before `least`.
  template <class Meanwhile, class Move>
  SOFTSW_INLINE void each_square(int least, Meanwhile meanwhile, Move move) const {
    const std::uint32_t* own = offsets;
    const auto move_from = [&](int first, auto& square) SOFTSW_LAMBDA {
      constexpr int side = sizeof square / sizeof(Values);
      std::ptrdiff_t k = std::max(std::min(first, per_lane - side), least);
      // Or the compiler would keep more addresses than there are registers.
      asm("" : "+r"(own), "+r"(k));
      SOFTSW_UNROLL
      for (int nth = 0; nth < side; ++nth) meanwhile(k + nth);
      move(k, square,
           [&, columns = memory + k](int each) SOFTSW_LAMBDA { return columns + own[each]; });
    };
    constexpr int rest = Config::square_side > least_lane_columns ? least_lane_columns : 0;
    int first = 0;
    for (Values square[Config::square_side]; first + rest < per_lane; first += Config::square_side)
      move_from(first, square);
    if constexpr (rest > 0) {
      if (Values square[rest]; first < per_lane) move_from(first, square);
    }
  }
};

}  // namespace softsw::detail
