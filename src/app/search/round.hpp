#pragma once

// Cuts the work between two meetings of the ranks by cell count. Every rank works it out alike.

#include <algorithm>
#include <cstdint>
#include <functional>
#include <queue>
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
  explicit Slots(const std::vector<std::int64_t>& query_lengths) : sums_{0} {
    for (const std::int64_t length : query_lengths)
      sums_.push_back(sums_.back() + double(length) + overhead_positions);
  }

  /// In cells, with a little more for a pair's own work.
  [[nodiscard]] double cost(std::int64_t target_length, std::int64_t first,
                            std::int64_t end) const {
    return (sums_[end] - sums_[first]) * (double(target_length) + overhead_positions);
  }

  [[nodiscard]] double positions(std::int64_t first, std::int64_t end) const {
    return sums_[end] - sums_[first] - double(end - first) * overhead_positions;
  }

 private:
  static constexpr double overhead_positions = 16;
  std::vector<double> sums_;
};

class Round {
 public:
  /// `quota` is the cost that a rank should have.
  Round(const Slots& slots, int ranks, double quota)
      : slots_(slots), ranks_(ranks), quota_(quota) {}

  void add(std::int64_t target_length, std::int64_t first, std::int64_t end) {
    const double cost = slots_.cost(target_length, first, end);
    targets_.push_back({targets_.size(), first, end, cost});
    lengths_.push_back(target_length);
    cost_ += cost;
    for (std::int64_t slot = first; cost > quota_ && slot < end; ++slot) {
      largest_pair_ = std::max(largest_pair_, slots_.cost(target_length, slot, slot + 1));
    }
  }

  /// It goes on past the quota until the other ranks have as much as its largest pair.
  [[nodiscard]] bool is_full() const { return cost_ >= ranks_ * std::max(quota_, largest_pair_); }

  /// Largest first, each item goes to the rank that would be done first, at these speeds.
  [[nodiscard]] std::vector<Item> items_of(int rank, const std::vector<double>& speeds) const {
    if (ranks_ == 1) return targets_;
    const double most = cost_ / ranks_ / items_per_rank;
    std::vector<Item> items = targets_;
    for (std::size_t nth = 0; nth < items.size(); ++nth) {
      while (items[nth].cost > most && items[nth].end - items[nth].first > 1) {
        const auto [target, first, end, cost] = items[nth];
        const std::int64_t middle = first + (end - first) / 2;
        items[nth] = {target, first, middle, slots_.cost(lengths_[target], first, middle)};
        items.push_back({target, middle, end, cost - items[nth].cost});
      }
    }
    std::stable_sort(items.begin(), items.end(),
                     [](const Item& a, const Item& b) { return a.cost > b.cost; });

    using Load = std::pair<double, int>;
    std::priority_queue<Load, std::vector<Load>, std::greater<>> loads;
    for (int each = 0; each < ranks_; ++each) loads.emplace(0, each);
    std::vector<Item> own;
    for (const Item& item : items) {
      const auto [load, least] = loads.top();
      loads.pop();
      loads.emplace(load + item.cost / speeds[least], least);
      if (least == rank) own.push_back(item);
    }
    return own;
  }

 private:
  /// So no rank has more than 1 / 64 beyond its share, unless one pair is as large.
  static constexpr double items_per_rank = 64;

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
inline void update_speeds(std::vector<double>& speeds, const std::vector<Effort>& efforts) {
  constexpr double shortest_telling_seconds = 0.1;
  double mean = 0;
  for (const Effort& effort : efforts) {
    if (effort.cost == 0 || effort.seconds < shortest_telling_seconds) return;
    mean += effort.cost / effort.seconds / double(efforts.size());
  }
  for (std::size_t rank = 0; rank < speeds.size(); ++rank) {
    speeds[rank] = (speeds[rank] + efforts[rank].cost / efforts[rank].seconds / mean) / 2;
  }
}

}  // namespace softsw::search_detail
