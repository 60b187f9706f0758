#pragma once

// The words for which code computes a tile. plan/choice.hpp chooses among them.

#include "tile/data.hpp"

#include <array>

namespace softsw::detail {

enum class Executor { cell, simd, warp, strip };

/// Within one arithmetic, each has more range than the one before, and costs more.
enum class NumberType {
  fast_float,
  fast_dual,
  block_float,
  block_double,
  block_dual,
  narrow_float,
  wide_float,
  wide_double,
  wide_dual,
  max_plus,
};

inline constexpr int executor_count = int(Executor::strip) + 1;
inline constexpr int number_type_count = int(NumberType::max_plus) + 1;

/// What a kernel does with a tile: the forward pass, or one of three backward ones. `counts` gives
/// the posterior and counts the gap steps too.
enum class Work { forward, posterior, counts, trace };

/// The calls that a kernel is compiled for. On a GPU, each case that it leaves out spares
/// registers.
enum class Variant {
  /// Rows are contiguous and under 2 GB apart, gap scores are the same all over a pair, there is no
  /// band, and no gradient is probed.
  matrices,
  /// Likewise, and the table is small enough for the chip.
  sequences,
  /// Matrices, each one tile whose panels have a warp each.
  team,
  /// Any call of a model with gap scores.
  general,
  /// Any call with transitions, and any of time warping.
  transitions,
  warping,
};

SOFTSW_INLINE constexpr bool is_fast_type(NumberType number) {
  return number <= NumberType::fast_dual;
}

/// Whether a tile may need the next type.
constexpr bool may_fail(NumberType number) { return number <= NumberType::narrow_float; }

/// That of the numbers between tiles.
SOFTSW_INLINE constexpr Arithmetic arithmetic_of(NumberType number) {
  switch (number) {
    case NumberType::block_float:
    case NumberType::narrow_float:
    case NumberType::wide_float:
      return Arithmetic::single_precision;
    case NumberType::fast_float:
    case NumberType::block_double:
    case NumberType::wide_double:
      return Arithmetic::double_precision;
    case NumberType::max_plus:
      return Arithmetic::max_plus;
    default:
      return Arithmetic::dual;
  }
}

SOFTSW_INLINE NumberType widest_of(Arithmetic arithmetic) {
  auto number = NumberType::max_plus;
  while (arithmetic_of(number) != arithmetic) number = NumberType(int(number) - 1);
  return number;
}

struct Kernel {
  Executor executor;
  NumberType number;
  Work work;
  Variant variant = Variant::general;
  /// If not 0, it takes only what it should do sooner than the next kernel, whose lanes take so
  /// many times as long over a node as the cheapest do.
  int next_cost = 0;

  [[nodiscard]] SOFTSW_INLINE bool suits(Pass pass, const Computation& how) const {
    return (pass == Pass::forward) == (work == Work::forward) &&
           how.arithmetic() == arithmetic_of(number) &&
           (!is_fast_type(number) || how.starts_fast()) &&
           (work == Work::forward || how.traces() == (work == Work::trace));
  }

  /// The same at any temperature.
  [[nodiscard]] bool could_suit(Pass pass, Computation how) const {
    for (const double temperature : {0.0, 1.0, max_temperature}) {
      how.temperature = {nullptr, {}, temperature};
      if (suits(pass, how)) return true;
    }
    return false;
  }
};

/// Kernels in the order in which they are tried. A tile goes to the first that suits its pass, and
/// falls back to the next if its weights leave the range of that one's numbers.
class Kernels {
 public:
  void add(const Kernel& kernel) { list_.at(size_++) = kernel; }

  [[nodiscard]] const Kernel* begin() const { return list_.data(); }
  [[nodiscard]] const Kernel* end() const { return list_.data() + size_; }

 private:
  std::array<Kernel, 16> list_{};
  std::size_t size_ = 0;
};

/// The tiles that kernels have done, as executors x number types. Null unless someone asks.
struct TileCounts {
  std::int64_t* counts = nullptr;

  [[nodiscard]] SOFTSW_INLINE bool given() const { return counts != nullptr; }

  /// On a GPU, for one thread at a time.
  SOFTSW_INLINE void add(Executor executor, NumberType number, std::int64_t tiles) const {
    if (!given()) return;
    std::int64_t& count = counts[int(executor) * number_type_count + int(number)];
    SOFTSW_ON_GPU(count += tiles, __atomic_fetch_add(&count, tiles, __ATOMIC_RELAXED));
  }
};

}  // namespace softsw::detail
