#pragma once

// Finds the pairs of a call that share a sequence with enough others to fill SIMD lanes, and has
// WholePairs score them.

#include "sources/pairing.hpp"
#include "sweep/kernel.hpp"
#include "sweep/simd/whole_pairs.hpp"

#include <atomic>

namespace softsw::detail {

/// One for each pair of the call.
struct PairEntry {
  std::int64_t pair;
  /// The numbers and the lengths of its sequences: the one for a lane, and the shared one.
  std::int64_t own;
  std::int64_t shared;
  std::int64_t own_length;
  std::int64_t shared_length;
  /// The vector that its own sequence is in, and its lane. Either is -1 if tiles would do it
  /// sooner.
  std::int64_t group;
  int lane;
  bool is_done;
};

class SharedSequences {
 public:
  /// `entries` has room for the data's pairs. A tile's cell costs `tile_cost` times a lane's.
  SharedSequences(const ForwardData& data, const Pairing& pairing, PairEntry* entries,
                  int tile_cost);

  /// A run is the pairs of one group with one shared sequence.
  [[nodiscard]] std::int64_t runs() const { return runs_; }

  /// For each of any number of threads. It writes scores until no run is left.
  void score(Scratch scratch, const TileCounts& counts);

  /// Afterwards. It puts the entries that have no score first, by their lengths, and counts them.
  std::int64_t sort_the_rest();
  /// The most of those entries [first, end) that have no more than `room` letters, padding
  /// included.
  [[nodiscard]] Shape batch_from(std::int64_t first, std::int64_t end, std::int64_t room) const;

 private:
  /// Sorts one side's sequences from the longest, and puts them in groups. Returns the cost of that
  /// choice, in cells of a lane.
  double group_by(bool has_queries_in_lanes);
  void put_in_lanes(bool queries);
  void keep_full_runs();
  [[nodiscard]] std::int64_t end_of_run(std::int64_t first) const;
  [[nodiscard]] Codes codes_of(const PairEntry& entry, bool is_own) const;

  const ForwardData& data_;
  const Pairing& pairing_;
  PairEntry* entries_;
  std::int64_t count_;
  int tile_cost_;
  bool has_queries_ = true;
  /// The entries that are in groups come first.
  std::int64_t grouped_ = 0;
  std::int64_t runs_ = 0;
  std::int64_t longest_own_ = 0;
  std::int64_t longest_shared_ = 0;
  std::atomic<std::int64_t> next_{0};
};

}  // namespace softsw::detail
