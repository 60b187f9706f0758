#include "sweep/simd/shared_sequences.hpp"

#include <algorithm>
#include <tuple>
#include <utility>

namespace softsw::detail {
namespace {

constexpr int lanes = register_lanes<float>;

/// As in a call that pairs its sequences one to one.
bool shares_nothing(const Pairing& pairing, std::int64_t pairs) {
  for (std::int64_t pair = 1; pair < pairs; ++pair) {
    const PairIndex before = pairing.index(pair - 1);
    const auto [query, target] = pairing.index(pair);
    if (query <= before.query || target <= before.target) return false;
  }
  return true;
}

}  // namespace

SharedSequences::SharedSequences(const ForwardData& data, const Pairing& pairing,
                                 PairEntry* entries, int tile_cost)
    : data_(data),
      pairing_(pairing),
      entries_(entries),
      count_(data.pairs.shape.pairs),
      tile_cost_(tile_cost) {
  for (std::int64_t pair = 0; pair < count_; ++pair) {
    const auto [query, target] = pairing.index(pair);
    const auto [rows, columns] = pairing.lengths(pair);
    entries[pair] = {pair, query, target, rows, columns, -1, 0, false};
  }
  if (shares_nothing(pairing, count_) || !WholePairs::takes_gaps(data)) return;
  if (const double with_queries = group_by(true); with_queries < group_by(false)) group_by(true);
  keep_full_runs();
}

void SharedSequences::put_in_lanes(bool queries) {
  if (std::exchange(has_queries_, queries) == queries) return;
  for (PairEntry* entry = entries_; entry != entries_ + count_; ++entry) {
    std::swap(entry->own, entry->shared);
    std::swap(entry->own_length, entry->shared_length);
  }
}

double SharedSequences::group_by(bool has_queries_in_lanes) {
  put_in_lanes(has_queries_in_lanes);
  PairEntry* const end = entries_ + count_;
  std::sort(entries_, end, [](const PairEntry& a, const PairEntry& b) {
    return std::tie(b.own_length, a.own) < std::tie(a.own_length, b.own);
  });

  double cost = 0;
  std::int64_t group = 0;
  for (PairEntry* first = entries_; first != end;) {
    // The pairs of the next sequences, as many as there are lanes.
    PairEntry* last = first;
    PairEntry* second = end;
    std::int64_t letters = 0;
    double most_met = 0;
    for (int lane = 0; lane < lanes && last != end && (lane == 0 || last->own_length > 0); ++lane) {
      letters += last->own_length;
      double met = 0;
      for (const std::int64_t own = last->own; last != end && last->own == own; ++last) {
        last->group = group;
        last->lane = lane;
        met += double(last->shared_length);
      }
      if (lane == 0) second = last;
      most_met = std::max(most_met, met);
    }
    const std::int64_t longest = first->own_length;
    const bool pays = longest <= WholePairs::max_length && letters * tile_cost_ > longest * lanes;
    cost += double(longest) * most_met * (pays ? lanes : tile_cost_);
    if (pays) ++group;
    for (; first != (pays ? last : second); ++first) first->group = pays ? first->group : -1;
  }
  return cost;
}

void SharedSequences::keep_full_runs() {
  const auto can_run = [this](const PairEntry& entry) {
    return entry.group >= 0 && entry.shared_length > 0 &&
           (has_queries_ || entry.shared_length <= WholePairs::max_length);
  };
  const auto by_run = [](const PairEntry& a, const PairEntry& b) {
    return std::tie(a.group, a.shared, a.lane) < std::tie(b.group, b.shared, b.lane);
  };
  grouped_ = std::partition(entries_, entries_ + count_, can_run) - entries_;
  std::sort(entries_, entries_ + grouped_, by_run);
  for (std::int64_t first = 0, end = 0; first < grouped_; first = end) {
    end = end_of_run(first);
    std::int64_t letters = 0;
    for (std::int64_t nth = first; nth < end; ++nth) letters += entries_[nth].own_length;
    const PairEntry& longest = entries_[first];
    if (letters * tile_cost_ <= longest.own_length * lanes) {
      for (std::int64_t nth = first; nth < end; ++nth) entries_[nth].lane = -1;
      continue;
    }
    ++runs_;
    longest_own_ = std::max(longest_own_, longest.own_length);
    longest_shared_ = std::max(longest_shared_, longest.shared_length);
  }
}

std::int64_t SharedSequences::end_of_run(std::int64_t first) const {
  const PairEntry& own = entries_[first];
  std::int64_t end = first + 1;
  while (end < grouped_ && entries_[end].group == own.group && entries_[end].shared == own.shared)
    ++end;
  return end;
}

Codes SharedSequences::codes_of(const PairEntry& entry, bool is_own) const {
  const Letters& letters = data_.inputs.matches.letters;
  const auto [query, target] = pairing_.starts(entry.pair);
  return {is_own == has_queries_ ? letters.queries + query : letters.targets + target,
          is_own ? entry.own_length : entry.shared_length};
}

void SharedSequences::score(Scratch scratch, const TileCounts& counts) {
  WholePairs sweep(data_, has_queries_, longest_own_, longest_shared_, scratch);
  std::array<Codes, lanes> in_lanes{};
  while (true) {
    std::int64_t first = next_;
    std::int64_t end = 0;
    do {
      if (first >= grouped_) return;
      end = end_of_run(first);
    } while (!next_.compare_exchange_weak(first, end));
    if (entries_[first].lane < 0) continue;

    // Runs of one group mostly have the same sequences in their lanes.
    std::array<Codes, lanes> wanted;
    wanted.fill(codes_of(entries_[first], true));
    bool is_loaded = true;
    for (std::int64_t nth = first; nth < end; ++nth) {
      const int lane = entries_[nth].lane;
      wanted[lane] = codes_of(entries_[nth], true);
      is_loaded &=
          wanted[lane].data == in_lanes[lane].data && wanted[lane].length == in_lanes[lane].length;
    }
    if (!is_loaded) sweep.put_in_lanes((in_lanes = wanted).data());

    const auto scores = sweep.score(codes_of(entries_[first], false));
    for (PairEntry* entry = entries_ + first; entry != entries_ + end; ++entry) {
      entry->is_done = !is_nan(scores[entry->lane]);
      if (!entry->is_done) continue;
      data_.forward.score.write(entry->pair, 0, 0, scores[entry->lane]);
      counts.add(Executor::whole_pairs, NumberType::block_float, 1);
    }
  }
}

std::int64_t SharedSequences::sort_the_rest() {
  put_in_lanes(true);
  PairEntry* const end = std::partition(entries_, entries_ + count_,
                                        [](const PairEntry& entry) { return !entry.is_done; });
  for (PairEntry* entry = entries_; entry != end; ++entry)
    entry->group = std::ilogb(double(entry->own_length) * double(entry->own_length) + 1);
  std::sort(entries_, end, [](const PairEntry& a, const PairEntry& b) {
    return std::tie(a.group, a.shared_length, a.pair) < std::tie(b.group, b.shared_length, b.pair);
  });
  return end - entries_;
}

Shape SharedSequences::batch_from(std::int64_t first, std::int64_t end, std::int64_t room) const {
  Shape shape;
  for (const PairEntry* entry = entries_ + first; entry != entries_ + end; ++entry) {
    const Shape more{shape.pairs + 1, std::max(shape.rows, entry->own_length),
                     std::max(shape.columns, entry->shared_length)};
    if (shape.pairs > 0 && more.pairs * (more.rows + more.columns + 1) > room) break;
    shape = more;
  }
  return shape;
}

}  // namespace softsw::detail
