#pragma once

// Two accesses race if they overlap, one of them writes, they come from different threads, and no
// barrier or launch lies between them. Lanes of one warp race too, as they can from Volta on.

#include <cstdint>

namespace ptx {

/// A clock ticks at each launch, block and barrier. These are its last such ticks, for one warp.
struct Ticks {
  std::uint64_t launch = 0;
  std::uint64_t block = 0;
  std::uint64_t block_barrier = 0;
  std::uint64_t warp_barrier = 0;
};

/// What has happened to four bytes of memory. All zeros is a history that races with nothing.
/// Of threads that use different bytes at once, it remembers only the first.
class History {
 public:
  /// `bytes` has a bit for each of the four. Returns false for a race.
  bool add(const Ticks& ticks, unsigned thread, unsigned bytes, bool writes) {
    const auto races_with = [&](const Access& access) {
      return (access.bytes & bytes) != 0 && is_unordered(access, ticks, thread);
    };
    if (races_with(write_) || (writes && races_with(read_))) return false;

    Access& last = writes ? write_ : read_;
    // An access that this one does not follow can still race with a later one.
    if (!is_unordered(last, ticks, thread)) {
      const bool is_recent = last.time >= ticks.warp_barrier;
      last = {ticks.warp_barrier, thread, is_recent ? last.bytes | bytes : bytes, 0, 0};
    } else if ((last.bytes & bytes) != 0) {
      last.has_other_lanes = 1;
      last.has_other_warps |= last.thread / 32 != thread / 32 ? 1 : 0;
    }
    return true;
  }

 private:
  struct Access {
    std::uint64_t time : 48;
    /// Within its block.
    std::uint64_t thread : 10;
    std::uint64_t bytes : 4;
    std::uint64_t has_other_lanes : 1;
    std::uint64_t has_other_warps : 1;
  };

  /// Blocks run one after another, so the time tells which one it came from.
  static bool is_unordered(const Access& access, const Ticks& ticks, unsigned thread) {
    if (access.time < ticks.block) return access.time >= ticks.launch;
    if (access.time < ticks.block_barrier) return false;
    if (access.thread / 32 != thread / 32 || access.has_other_warps != 0) return true;
    return access.time >= ticks.warp_barrier &&
           (access.thread != thread || access.has_other_lanes != 0);
  }

  Access write_;
  Access read_;
};

}  // namespace ptx
