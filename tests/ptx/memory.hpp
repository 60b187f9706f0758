#pragma once

#include "races.hpp"

#include <cstddef>
#include <cstdint>
#include <cstdlib>
#include <cstring>
#include <memory>
#include <vector>

namespace ptx {

/// Fresh memory is full of this byte, so that a read before any write shows.
inline constexpr int poison = 0xA5;

/// An allocation, or a block's shared memory.
class Region {
 public:
  static constexpr int on_host = -1;

  std::uint64_t address = 0;
  std::uint64_t bytes;
  /// The GPU that has it.
  int device;

  Region(std::uint64_t size, int owner);

  [[nodiscard]] bool holds(std::uint64_t first, std::uint64_t count) const {
    return first - address <= bytes && count <= bytes - (first - address);
  }
  [[nodiscard]] std::byte* at(std::uint64_t place) const { return &data_[place - address]; }
  [[nodiscard]] History& history(std::uint64_t place) const {
    return histories_[(place - address) / 4];
  }

 private:
  template <class T>
  using Block = std::unique_ptr<T[], decltype(&std::free)>;

  Block<std::byte> data_;
  Block<History> histories_;
};

/// A block's own. A card leaves in it whatever another kernel did.
class SharedMemory : public Region {
 public:
  SharedMemory(std::uint64_t size, int owner) : Region(size, owner), unwritten_(size, 1) {}

  [[nodiscard]] bool is_written(std::uint64_t first, std::uint64_t count) const {
    return std::memchr(&unwritten_[first], 1, count) == nullptr;
  }
  void note_written(std::uint64_t first, std::uint64_t count) {
    std::memset(&unwritten_[first], 0, count);
  }

 private:
  std::vector<char> unwritten_;
};

/// Device memory gets an address at which the host has nothing, and touching that is a fault.
/// Returns 0 past the K80's memory.
std::uint64_t allocate(std::uint64_t bytes, int device);
void release(std::uint64_t address);
std::uint64_t allocated_bytes();

/// The allocation with all of these bytes, or null.
const Region* find_region(std::uint64_t address, std::uint64_t bytes);

/// Where a copy finds these bytes, be they the host's or a device's.
std::byte* bytes_at(const void* pointer, std::size_t bytes);

}  // namespace ptx
