#pragma once

#include "sweep/simd/shared_sequences.hpp"

namespace softsw::detail {

/// The memory for whole pairs, and for a list of the pairs that they leave to the tiles.
struct SharedWorkspace {
  PairEntry* entries;
  PairIndex* pairs;
  float* scores;
  ExecutorScratch scratch;

  static std::size_t bytes(const Capacity& capacity, std::int64_t threads) {
    return capacity.pairs * (sizeof(PairEntry) + sizeof(PairIndex) + sizeof(float)) +
           threads * WholePairs::scratch_bytes(capacity);
  }

  static SharedWorkspace in(std::byte* memory, const Capacity& capacity, std::int64_t threads) {
    Scratch all(memory, std::int64_t(bytes(capacity, threads)));
    const std::int64_t each = WholePairs::scratch_bytes(capacity);
    return {all.take<PairEntry>(capacity.pairs),
            all.take<PairIndex>(capacity.pairs),
            all.take<float>(capacity.pairs),
            {all.take<std::byte>(threads * each), threads, each}};
  }
};

}  // namespace softsw::detail
