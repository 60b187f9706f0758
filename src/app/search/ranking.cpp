#include "app/search/ranking.hpp"

#include <algorithm>
#include <limits>
#include <tuple>

namespace softsw::search_detail {

// The lowest floor keeps out only -inf, the score of a pair that has no alignment.
Ranking::Ranking(std::int64_t queries, std::int64_t top, const std::vector<Hit>& hits)
    : top_(top), floors_(queries, std::numeric_limits<double>::lowest()) {
  for (const Hit& hit : hits) offer(hit);
}

void Ranking::offer(const Hit& hit) {
  if (hit.score < floors_[hit.query]) return;
  hits_.push_back(hit);
  if (hits_.size() > 2 * sorted_ + 1024) hits();
}

const std::vector<Hit>& Ranking::hits() {
  const auto key = [](const Hit& hit) { return std::tuple(hit.query, -hit.score, hit.target); };
  std::sort(hits_.begin(), hits_.end(),
            [&](const Hit& a, const Hit& b) { return key(a) < key(b); });
  sorted_ = 0;
  std::int64_t place = 0;
  for (const Hit hit : hits_) {
    place = sorted_ > 0 && hits_[sorted_ - 1].query == hit.query ? place + 1 : 1;
    if (place == top_) floors_[hit.query] = hit.score;
    if (place <= top_) hits_[sorted_++] = hit;
  }
  hits_.resize(sorted_);
  return hits_;
}

}  // namespace softsw::search_detail
