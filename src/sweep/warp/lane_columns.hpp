#pragma once

#include "base/blocks.hpp"
#include "sweep/warp/panel.hpp"

#include <algorithm>

namespace softsw::detail {

/// Where in memory each lane of a CPU's warp has its columns. They move to and from vectors a
/// square at a time, and `meanwhile(k)` is called for each column on the way.
template <class Kind>
struct LaneColumnsAt {
  using Real = typename Kind::Real;
  using Values = typename Kind::Values;

  Real* memory;
  const std::uint32_t* offsets;
  int per_lane;

  /// Calls `then(k, group)` with each group of the values, from k, while it is in registers.
  template <class Meanwhile, class Then>
  SOFTSW_INLINE void gather(Values* values, Meanwhile meanwhile, [[maybe_unused]] Then then) const {
    each_square(meanwhile, [&](int k, auto where) SOFTSW_LAMBDA {
      Values square[side];
      SOFTSW_UNROLL
      for (int nth = 0; nth < side; ++nth) {
        square[nth] = load_blocks<Values, Block>(
            [&](int block) SOFTSW_LAMBDA { return where(block * side + nth); });
      }
      transpose<width, side>(square);
      SOFTSW_UNROLL
      for (int nth = 0; nth < side; ++nth) values[k + nth] = square[nth];
      if constexpr (!std::is_same_v<Then, Nothing>) then(k, square);
    });
  }

  template <class Meanwhile>
  SOFTSW_INLINE void scatter(const Values* values, Meanwhile meanwhile) const {
    each_square(meanwhile, [=](int k, auto where) SOFTSW_LAMBDA {
      Values square[side];
      SOFTSW_UNROLL
      for (int nth = 0; nth < side; ++nth) square[nth] = values[k + nth];
      transpose<width, side>(square);
      SOFTSW_UNROLL
      for (int nth = 0; nth < side; ++nth) {
        store_blocks<Block>(square[nth],
                            [&](int block) SOFTSW_LAMBDA { return where(block * side + nth); });
      }
    });
  }

 private:
  static constexpr int width = Kind::Warp::width;
  /// The side of the squares that a processor transposes within 16 bytes.
  static constexpr int side = std::min(width, int(16 / sizeof(Real)));
  using Block = Lanes<Real, side>;

  /// Calls `move(k, where)` for each `side` columns from k, with where each lane has them.
  template <class Meanwhile, class Move>
  SOFTSW_INLINE void each_square(Meanwhile meanwhile, Move move) const {
    const std::uint32_t* own = offsets;
    for (int first = 0; first < per_lane; first += side) {
      asm("" : "+r"(own));  // There are too few registers to keep them in.
      const int k = std::min(first, per_lane - side);
      SOFTSW_UNROLL
      for (int nth = 0; nth < side; ++nth) meanwhile(k + nth);
      move(k, [&, columns = memory + k](int each) SOFTSW_LAMBDA { return columns + own[each]; });
    }
  }
};

}  // namespace softsw::detail
