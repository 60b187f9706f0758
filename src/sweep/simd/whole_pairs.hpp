#pragma once

// Local scores of whole pairs that share a sequence, with one pair in each SIMD lane.
//
// All lanes meet the same letter of the shared sequence at once, so a node's weights are one load
// from a profile of the others. One scale serves the whole pair: that holds unrelated sequences,
// which are nearly all that a search meets. The bits are those of the tiles.

#include "base/scratch.hpp"
#include "tile/data.hpp"

#include <array>
#include <cstdint>

namespace softsw::detail {

/// A sequence, as places in a table.
struct Codes {
  const std::uint8_t* data = nullptr;
  std::int64_t length = 0;
};

/// For one thread.
class WholePairs {
 public:
  // They bound the memory. The length is that of a query, and of a target that is in a lane.
  static constexpr std::int64_t max_length = 8192;
  static constexpr int max_letters = 32;
  static constexpr int max_lanes = 16;

  static std::int64_t scratch_bytes(const Capacity& capacity);

  /// Whether its numbers can hold the weights of the gaps, which must be the same for all pairs.
  static bool takes_gaps(const ForwardData& data);

  WholePairs(const ForwardData& data, bool has_queries_in_lanes, std::int64_t longest_in_lanes,
             std::int64_t longest_shared, Scratch& scratch);

  /// One sequence for each lane. None of these, nor a shared one, may be empty.
  void put_in_lanes(const Codes* sequences);

  /// Gives each lane's score, or NaN where one scale cannot hold its weights.
  std::array<float, max_lanes> score(const Codes& shared);

 private:
  class Sweep;
  /// It lies in the scratch.
  Sweep* sweep_;
};

}  // namespace softsw::detail
