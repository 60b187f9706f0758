#pragma once

// The passes in SIMD lanes. They are the same code for every host back end, and each is compiled in
// a file of its own.

#include "passes/batch.hpp"
#include "passes/scratch.hpp"
#include "sources/lane_profiles.hpp"

namespace softsw::detail {

/// How many tiles the functions below take at most.
inline int lanes_for(Arithmetic arithmetic) {
  return arithmetic == Arithmetic::single_precision ? register_lanes<float>
                                                    : register_lanes<double>;
}

/// What a LaneFeed takes from the scratch.
constexpr std::int64_t lane_feed_bytes(const ScratchNeed& need, std::int64_t letters,
                                       bool is_backward) {
  // A backward pass may keep profiles of both scores and weights.
  const std::int64_t profiles =
      LaneProfiles<float, register_lanes<float>>::bytes(letters, need.columns) *
      (is_backward ? 2 : 1);
  const std::int64_t padded = need.columns + register_lanes<float>;
  return (letters > 0 ? profiles : 0) + padded * (1 + 2 * need.states) * need.number_bytes +
         9 * padded * need.vector_bytes + 64;
}

void forward_in_lanes(const Batch& batch, const Tile* tiles, int count, const Scratch& scratch);
void backward_in_lanes(const Batch& batch, const Tile* tiles, int count, const Scratch& scratch);

}  // namespace softsw::detail
