#pragma once

// The strip sweep on a CPU. Each lane of a vector holds a sequence of its own, and all lanes meet
// the same letter at once. So a node's weights are one load.

#include "base/scratch.hpp"
#include "sweep/strip/data.hpp"

namespace softsw::detail {

/// Sequences of one side for the lanes, the longest first, and those of the other that pass them.
struct Group {
  const Span* held = nullptr;
  int held_count = 0;
  const Span* passing = nullptr;
  std::int64_t passing_count = 0;
};

/// For one thread.
class VectorSweep {
 public:
  /// Of the sequences that pass: a group has several only if they have no more letters in all.
  static constexpr std::int64_t chunk_letters = 1024;
  static constexpr std::int64_t most_passing = 64;
  /// That one longer than a chunk can pass. It bounds the memory.
  static constexpr std::int64_t longest_held = 16384;

  /// For sequences up to this length.
  static std::int64_t scratch_bytes(std::int64_t longest);

  VectorSweep(const StripData& data, bool holds_queries, Scratch scratch);

  void score(const Group& group);

 private:
  class State;
  /// It lies in the scratch.
  State* state_;
};

}  // namespace softsw::detail
