#pragma once

#include <cstdint>
#include <string>

namespace ptx {

/// What a kernel's launches have done. An instruction counts once for a warp, however many of its
/// lanes are idle.
struct Counts {
  std::uint64_t launches = 0;
  std::uint64_t instructions = 0;
  std::uint64_t double_arithmetic = 0;
  std::uint64_t fusable_products = 0;
  /// Once for a block.
  std::uint64_t barriers = 0;
  /// Of global memory, 32 bytes each: once for each instruction that touches them.
  std::uint64_t sectors = 0;
  int registers = 0;
};

/// With SOFTSW_PTX_CELLS set to the cells of the work, all are printed when the program ends.
Counts& counts_of(const std::string& kernel);

/// A kernel's name without the wrapping of Kokkos's launch.
std::string readable(const std::string& kernel);

}  // namespace ptx
