#pragma once

// PTX as it is run.

#include "parser.hpp"

#include <array>
#include <cstdint>
#include <string>
#include <utility>
#include <vector>

namespace ptx {

inline constexpr int warp_size = 32;
/// One bit for each lane.
using Mask = std::uint32_t;

/// A value for each lane. The bits above those of its type mean nothing.
struct alignas(64) Register : std::array<std::uint64_t, warp_size> {};

enum class Space { generic, global, shared, local, parameter };
enum class Flow { onward, branch, barrier, exit };

struct Instruction;
struct Warp;
using Operation = void (*)(const Instruction&, Warp&, Mask);

struct Instruction {
  /// Null where it only steers.
  Operation run = nullptr;
  Flow flow = Flow::onward;
  /// The register that it is predicated on, or -1.
  int guard = -1;
  bool guard_is_negated = false;
  /// Registers, in the order of the text. Literals and addresses have registers too.
  std::array<int, 6> operands{};
  int operand_count = 0;

  Space space = Space::generic;
  /// Added to its address.
  std::int64_t offset = 0;
  /// Addresses in shared memory may have 32 bits.
  std::uint64_t address_bits = ~std::uint64_t{0};

  int target = 0;
  /// Where the lanes that part at this branch meet again.
  int meeting = 0;

  bool is_double_arithmetic = false;
  /// A product without a rounding mode, which ptxas may fuse with a sum.
  bool is_fusable = false;
  Word opcode;
  int line = 0;
};

/// A kernel's first registers. Each of the first four stands for three: x, y and z.
enum Special { tid = 0, ntid = 3, ctaid = 6, nctaid = 9, laneid = 12, discarded, first_ordinary };

struct Kernel {
  std::string name;
  std::vector<Instruction> code;
  int registers = first_ordinary;
  /// Registers, and what they always hold.
  std::vector<std::pair<int, std::uint64_t>> constants;
  /// Offsets and sizes.
  std::vector<std::pair<int, int>> parameters;
  int parameter_bytes = 0;
  int local_bytes = 0;
  /// Dynamic shared memory follows this.
  int shared_bytes = 0;
  int max_threads = 0;
  int machine_registers = 0;
};

/// Inlines every call. `addresses` has those of the global variables.
Kernel decode(const Syntax& syntax, Word name, const std::map<Word, std::uint64_t>& addresses);

/// Sets `meeting` in each branch.
void find_meetings(std::vector<Instruction>& code);

}  // namespace ptx
