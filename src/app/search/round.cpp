#include "app/search/round.hpp"

#include <algorithm>
#include <functional>
#include <queue>
#include <utility>

namespace softsw::search_detail {
namespace {

constexpr double overhead_positions = 16;
/// So no rank has more than 1 / 64 beyond its share, unless one pair is as large.
constexpr double items_per_rank = 64;

}  // namespace

Slots::Slots(const std::vector<std::int64_t>& query_lengths) : sums_{0} {
  for (const std::int64_t length : query_lengths)
    sums_.push_back(sums_.back() + double(length) + overhead_positions);
}

double Slots::cost(std::int64_t target_length, std::int64_t first, std::int64_t end) const {
  return (sums_[end] - sums_[first]) * (double(target_length) + overhead_positions);
}

void Round::add(std::int64_t target_length, std::int64_t first, std::int64_t end) {
  const double cost = slots_.cost(target_length, first, end);
  targets_.push_back({targets_.size(), first, end, cost});
  lengths_.push_back(target_length);
  cost_ += cost;
  for (std::int64_t slot = first; cost > quota_ && slot < end; ++slot) {
    largest_pair_ = std::max(largest_pair_, slots_.cost(target_length, slot, slot + 1));
  }
}

bool Round::is_full() const { return cost_ >= ranks_ * std::max(quota_, largest_pair_); }

std::vector<Item> Round::items_of(int rank, const std::vector<double>& speeds) const {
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

void update_speeds(std::vector<double>& speeds, const std::vector<Effort>& efforts) {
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
