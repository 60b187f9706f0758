#pragma once

// Lays queries over the lanes of a GPU. They lie end to end, each padded to whole strips, so that
// one kernel serves all lengths. A panel is as many strips as a warp has lanes, and a bundle is a
// few panels that hold whole queries. A block of warps takes one bundle, and a target for each
// warp.

#include "sweep/strip/data.hpp"
#include "sweep/warp/kernel_table.hpp"

namespace softsw::detail {

/// A panel's weights against all letters then take 32 KB on the chip.
inline constexpr int gpu_strip_size = 256 / gpu_warp_width;
inline constexpr int block_warps = 256 / gpu_warp_width;

/// What one panel leaves for the next, at one position of a target.
struct alignas(8) StoredLink {
  float all;
  float gap;
};

/// It describes a list of Spans, which has:
///
///     the queries    the key is the first strip within the bundle
///     the targets    from the longest. The key is the links of all blocks with longer targets, for
///     one bundle the bundles    as the first query, their number, and in `place` the panels
struct Bundles {
  std::int64_t queries = 0;
  std::int64_t targets = 0;
  std::int64_t count = 0;
  /// The targets at the start that get no score, since their links would not fit.
  std::int64_t skipped = 0;
  /// That have room for their links. Each takes one item after another, and its first is its
  /// longest.
  std::int64_t blocks = 0;

  [[nodiscard]] std::int64_t spans() const { return queries + targets + count; }
  [[nodiscard]] SOFTSW_INLINE std::int64_t items() const {
    return count * divide_up(targets - skipped, block_warps);
  }

  /// Of a block, whose first item has this `longest` target.
  [[nodiscard]] SOFTSW_INLINE std::int64_t first_link(std::int64_t block,
                                                      const Span& longest) const {
    return longest.key * count + block % count * block_warps * links_for(longest.length);
  }

  /// That a warp needs for a target. Its lanes start before the target, and end after it.
  SOFTSW_INLINE static std::int64_t links_for(std::int64_t length) {
    return length + std::int64_t{2} * gpu_warp_width;
  }
};

/// The list has the two sides, and room for as many bundles as queries.
Bundles bundled(Span* list, std::int64_t queries, std::int64_t targets, std::int64_t link_room);

/// Enough for so many pairs, or to keep any GPU busy.
std::int64_t link_room_for(std::int64_t pairs, std::int64_t longest_target);

}  // namespace softsw::detail
