#include "sweep/strip/groups.hpp"

#include <algorithm>
#include <tuple>

namespace softsw::detail {
namespace {

/// As measured: the time of a tile's node over that of a strip's.
constexpr int tile_cost = register_lanes < float >> 4 ? 5 : 3;
/// Likewise of a position's profile, for each chunk.
constexpr int query_profile_cost = 32;
constexpr int target_profile_cost = 8;

void sort_spans(Span* spans, std::int64_t count) {
  std::sort(spans, spans + count, [](const Span& a, const Span& b) {
    return std::tie(a.key, b.length) < std::tie(b.key, a.length);
  });
}

}  // namespace

Groups::Groups(const Sides& sides, bool may_hold_queries) {
  sort_spans(sides.queries, sides.query_count);
  sort_spans(sides.targets, sides.target_count);
  const auto hold = [&](bool are_queries) {
    held_ = are_queries ? sides.queries : sides.targets;
    held_count_ = are_queries ? sides.query_count : sides.target_count;
    passing_ = are_queries ? sides.targets : sides.queries;
    passing_count_ = are_queries ? sides.target_count : sides.query_count;
    passing_letters_ = 0;
    for (std::int64_t nth = 0; nth < passing_count_; ++nth)
      passing_letters_ += passing_[nth].length;
  };
  may_hold_queries ? choose_side(hold) : hold(false);
}

Groups::Groups(const Pairing& pairing, std::int64_t pairs, Span* room)
    : held_(room), held_count_(pairs), pairing_(&pairing) {
  choose_side([&](bool are_queries) {
    for (std::int64_t pair = 0; pair < pairs; ++pair) {
      const auto [query, target] = pairing.index(pair);
      const PairIndex starts = pairing.starts(pair);
      const auto [rows, columns] = pairing.lengths(pair);
      room[pair] = are_queries ? Span{starts.query, rows, pair, target}
                               : Span{starts.target, columns, pair, query};
    }
    sort_spans(room, pairs);
  });
}

template <class Hold>
void Groups::choose_side(Hold hold) {
  hold(holds_queries_ = true);
  const double with_queries = cost();
  hold(holds_queries_ = false);
  if (with_queries < cost()) hold(holds_queries_ = true);
}

double Groups::cost() const {
  const double for_profile = holds_queries_ ? query_profile_cost : target_profile_cost;
  double all = 0;
  for (std::int64_t nth = 0, first = 0; nth < held_count_; nth = first) {
    const int count = find_held(first);
    for (; nth < first; ++nth)
      all += tile_cost * double(held_[nth].length) * double(passing_for(held_[nth]).length);
    if (count == 0) break;
    const std::int64_t letters = passing_for(held_[first]).length;
    const auto chunks = double(divide_up(letters, VectorSweep::chunk_letters));
    all += double(held_[first].length) * register_lanes<float> *
           (double(letters) + for_profile * chunks);
    first += count;
  }
  return all;
}

Span Groups::passing_for(const Span& held) const {
  if (pairing_ == nullptr) return {0, passing_letters_};
  const auto& offsets = holds_queries_ ? pairing_->target_offsets : pairing_->query_offsets;
  return {offsets[held.key], offsets[held.key + 1] - offsets[held.key]};
}

int Groups::find_held(std::int64_t& first) const {
  for (; first < held_count_; ++first) {
    const Span& longest = held_[first];
    if (longest.length > VectorSweep::longest_held &&
        (pairing_ == nullptr ? *passing_ : passing_for(longest)).length >
            VectorSweep::chunk_letters)
      continue;
    int count = 0;
    std::int64_t letters = 0;
    for (const int most = int(smaller<std::int64_t>(register_lanes<float>, held_count_ - first));
         count < most && held_[first + count].key == longest.key; ++count)
      letters += held_[first + count].length;
    if (letters * tile_cost > longest.length * register_lanes<float>) return count;
  }
  return 0;
}

Group Groups::next(Place& place, Span& one) const {
  const int count = find_held(place.held);
  if (count == 0) return {};
  Group group{held_ + place.held, count, &one, 1};
  if (pairing_ != nullptr) {
    one = passing_for(*group.held);
  } else {
    group.passing = passing_ + place.passing;
    const std::int64_t most = smaller(VectorSweep::most_passing, passing_count_ - place.passing);
    for (std::int64_t letters = group.passing->length;
         group.passing_count < most &&
         (letters += group.passing[group.passing_count].length) <= VectorSweep::chunk_letters;)
      ++group.passing_count;
  }
  place.passing += group.passing_count;
  if (place.passing == passing_count_) place = {place.held + count, 0};
  return group;
}

std::int64_t Groups::count(std::int64_t most) const {
  Place place;
  Span one;
  std::int64_t found = 0;
  while (found < most && next(place, one).held_count > 0) ++found;
  return found;
}

void Groups::score(const StripData& data, Scratch scratch) {
  VectorSweep sweep(data, holds_queries_, scratch);
  Span one;
  const auto take = [&] {
    const std::lock_guard lock(turn_);
    return next(place_, one);
  };
  for (Group group = take(); group.held_count > 0; group = take()) sweep.score(group);
}

}  // namespace softsw::detail
