#pragma once

// Cuts the work between two meetings of the ranks by cell count. Every rank works it out alike.

#include <cstdint>
#include <vector>

namespace softsw::search_detail {

/// One target against the queries in slots [first, end).
struct Item {
  /// Its place in the round.
  std::size_t target;
  std::int64_t first;
  std::int64_t end;
  double cost;
};

/// A list of queries, in which each target meets one range.
class Slots {
 public:
  explicit Slots(const std::vector<std::int64_t>& query_lengths);

  /// In cells, with a little more for a pair's own work.
  [[nodiscard]] double cost(std::int64_t target_length, std::int64_t first, std::int64_t end) const;

 private:
  std::vector<double> sums_;
};

class Round {
 public:
  /// `quota` is the cost that a rank should have.
  Round(const Slots& slots, int ranks, double quota)
      : slots_(slots), ranks_(ranks), quota_(quota) {}

  void add(std::int64_t target_length, std::int64_t first, std::int64_t end);

  /// It goes on past the quota until the other ranks have as much as its largest pair.
  [[nodiscard]] bool is_full() const;

  /// Largest first, each item goes to the rank that would be done first, at these speeds.
  [[nodiscard]] std::vector<Item> items_of(int rank, const std::vector<double>& speeds) const;

 private:
  const Slots& slots_;
  int ranks_;
  double quota_;
  std::vector<Item> targets_;
  std::vector<std::int64_t> lengths_;
  double cost_ = 0;
  double largest_pair_ = 0;
};

/// What a rank did in a round.
struct Effort {
  double cells = 0;
  double cost = 0;
  double seconds = 0;
};

/// Moves each rank's speed, which is 1 on average, halfway to what the round showed.
void update_speeds(std::vector<double>& speeds, const std::vector<Effort>& efforts);

}  // namespace softsw::search_detail
