#pragma once

// Local scores of whole pairs that share a sequence, with one pair in each SIMD lane.
//
// All lanes meet the same letter of the shared sequence at once, so a node's weights are one load
// from a profile of the others. One scale serves the whole pair: that holds unrelated sequences,
// which are nearly all that a search meets. The bits are those of the tiles.

#include "model/rules.hpp"

#include <array>
#include <cstdint>
#include <memory>
#include <vector>

namespace softsw::detail {

/// A sequence, as places in a table.
struct Codes {
  const std::uint8_t* data = nullptr;
  std::int64_t length = 0;
};

struct LetterScoring {
  Rules rules;
  /// Row by row, with the query's letters down the side.
  std::vector<float> table;
  int letters = 0;
  float open = 0;
  float extend = 0;
  float temperature = 1;
};

/// For one thread.
class WholePairs {
 public:
  /// Of a query, and of a target that is in a lane. It bounds the memory.
  static constexpr std::int64_t max_length = 8192;

  static constexpr int max_lanes = 16;

  static int lanes();
  static bool serves(const LetterScoring& scoring);

  WholePairs(const LetterScoring& scoring, bool has_queries_in_lanes, std::int64_t longest_in_lanes,
             std::int64_t longest_shared);
  WholePairs(WholePairs&& other) noexcept;
  WholePairs& operator=(WholePairs&& other) noexcept;
  ~WholePairs();

  /// Up to `lanes()` sequences. None of these, nor a shared one, may be empty.
  void put_in_lanes(const Codes* sequences, int count);

  /// Gives each lane's score, or NaN where one scale cannot hold its weights.
  std::array<float, max_lanes> score(const Codes& shared);

 private:
  class Sweep;
  std::unique_ptr<Sweep> sweep_;
};

}  // namespace softsw::detail
