#pragma once

#include <cstdint>

/// The card that the interpreter stands in for. Later ones have no lower limits.
namespace ptx::k80 {

inline constexpr int gpus = 2;
inline constexpr int multiprocessors = 13;
inline constexpr std::uint64_t memory_bytes = std::uint64_t{11} << 30;
inline constexpr int parameter_bytes = 4096;

// For one block.
inline constexpr int threads = 1024;
inline constexpr int threads_in_z = 64;
inline constexpr int registers = 65536;
inline constexpr int shared_bytes = 49152;

inline constexpr int blocks_in_x = INT32_MAX;
inline constexpr int blocks_in_y_or_z = 65535;

}  // namespace ptx::k80
