#pragma once

#include "numbers/format.hpp"
#include "sources/reals.hpp"

#include <cstdint>

namespace softsw::detail {

inline constexpr int max_letters = 256;

/// The sequences of a batch. With them, the array of match scores is a table.
struct Letters {
  const std::uint8_t* queries = nullptr;
  const std::uint8_t* targets = nullptr;
  /// Where each pair's begin.
  const PairIndex* starts = nullptr;
  /// The side of the table, or 0 if there are no sequences. It also stands for any letter beyond.
  int count = 0;

  [[nodiscard]] SOFTSW_INLINE bool given() const { return count > 0; }

  [[nodiscard]] SOFTSW_INLINE int of_row(std::int64_t pair, std::int64_t row) const {
    return smaller<int>(queries[starts[pair].query + row], count);
  }

  [[nodiscard]] SOFTSW_INLINE int of_column(std::int64_t pair, std::int64_t column) const {
    return smaller<int>(targets[starts[pair].target + column], count);
  }

  template <class Real>
  [[nodiscard]] SOFTSW_INLINE Real look_up(const Reals& table, int query, int target) const {
    return query < count && target < count ? table.read<Real>(0, query, target) : Format<Real>::nan;
  }
};

}  // namespace softsw::detail
