#pragma once

#include "counts.hpp"
#include "kernel.hpp"
#include "memory.hpp"

#include <cstring>
#include <type_traits>

namespace ptx {

using Extents = std::array<unsigned, 3>;

struct Launch {
  const Kernel* kernel;
  Extents grid;
  Extents block;
  std::size_t dynamic_shared_bytes;
  std::vector<std::byte> parameters;
  int device;
};

/// It is a fault if a K80 would refuse the launch.
void check_limits(const Launch& launch);

/// The largest block for which there are registers.
int max_threads(const Kernel& kernel);

/// Runs the blocks one after another, and a block's warps in turn from barrier to barrier.
void execute(const Launch& launch);

/// What an operation works on.
struct Warp {
  const Launch& launch;
  Counts& counts;
  SharedMemory& shared;
  /// In its block.
  unsigned first_thread;
  /// The lanes that have not exited.
  Mask live;
  Register* registers = nullptr;
  std::byte* local = nullptr;
  Ticks ticks = {};

  [[nodiscard]] Register& operand(const Instruction& instruction, int nth) const {
    return registers[instruction.operands[nth]];
  }

  /// The lanes in which a predicate holds.
  [[nodiscard]] Mask lanes_where(int predicate) const {
    Mask mask = 0;
    for (int lane = 0; lane < warp_size; ++lane)
      mask |= Mask(registers[predicate][lane] & 1) << lane;
    return mask;
  }

  /// Orders the accesses of its lanes.
  void synchronise();

  [[noreturn]] void fail(const Instruction& instruction, const std::string& what) const;
};

std::string place_of(const Instruction& instruction, const Kernel& kernel);

template <class Visit>
void for_each_lane(Mask mask, Visit visit) {
  for (; mask != 0; mask &= mask - 1) visit(__builtin_ctz(mask));
}

/// The value that a register's bits hold.
template <class T>
T value_of(std::uint64_t bits) {
  if constexpr (std::is_integral_v<T>) {
    return T(bits);
  } else {
    const auto narrow = std::conditional_t<sizeof(T) == 4, std::uint32_t, std::uint64_t>(bits);
    T value;
    std::memcpy(&value, &narrow, sizeof value);
    return value;
  }
}

/// A signed value is extended, as loads and conversions do.
template <class T>
std::uint64_t bits_of(T value) {
  if constexpr (std::is_integral_v<T>) {
    return std::uint64_t(value);  // NOLINT(bugprone-signed-char-misuse)
  } else {
    std::conditional_t<sizeof(T) == 4, std::uint32_t, std::uint64_t> bits = 0;
    std::memcpy(&bits, &value, sizeof value);
    return bits;
  }
}

}  // namespace ptx
