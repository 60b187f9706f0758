#pragma once

// Puts sequences of like lengths into the lanes of a CPU's vectors, and hands those groups to
// threads.

#include "sources/pairing.hpp"
#include "sweep/strip/on_cpu.hpp"

#include <mutex>

namespace softsw::detail {

/// The lanes hold the side that fills them better. A sequence that would leave them nearly empty is
/// in no group, since the tiles are quicker for it.
class Groups {
 public:
  Groups(const Sides& sides, bool may_hold_queries);
  /// For any list of pairs. `room` has a Span for each.
  Groups(const Pairing& pairing, std::int64_t pairs, Span* room);

  /// How many there are, up to `most`.
  [[nodiscard]] std::int64_t count(std::int64_t most) const;

  /// For each of any number of threads. It writes scores until no group is left.
  void score(const StripData& data, Scratch scratch);

 private:
  /// The next group starts no earlier.
  struct Place {
    std::int64_t held = 0;
    std::int64_t passing = 0;
  };

  /// `hold(are_queries)` lists the two sides.
  template <class Hold>
  void choose_side(Hold hold);
  /// In nodes of a lane.
  [[nodiscard]] double cost() const;
  /// All that pass a held sequence, as if they were one.
  [[nodiscard]] Span passing_for(const Span& held) const;
  /// Moves `first` to the next sequence that leads a group, and returns the group's size, or 0.
  int find_held(std::int64_t& first) const;
  /// Moves past the group. It is empty at the end. `one` is room for a list's passing sequence.
  Group next(Place& place, Span& one) const;

  bool holds_queries_ = false;
  /// From the longest. In a list, the key is the number of the sequence that passes, and comes
  /// first.
  Span* held_ = nullptr;
  std::int64_t held_count_ = 0;
  /// Null unless it is a list.
  const Pairing* pairing_ = nullptr;
  /// Otherwise, from the longest.
  Span* passing_ = nullptr;
  std::int64_t passing_count_ = 1;
  std::int64_t passing_letters_ = 0;

  std::mutex turn_;
  Place place_;
};

}  // namespace softsw::detail
