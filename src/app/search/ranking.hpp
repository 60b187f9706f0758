#pragma once

#include <algorithm>
#include <cstdint>
#include <limits>
#include <tuple>
#include <vector>

namespace softsw::search_detail {

struct RankedPair {
  /// Within its block of queries.
  std::int64_t query;
  std::int64_t target;
  /// With E-values, -ln of that.
  double score;
};

/// Leaves each query its first `top` hits, and returns how many queries had more.
inline std::int64_t cut_to(std::int64_t top, std::vector<RankedPair>& hits) {
  std::vector<RankedPair> kept;
  std::int64_t place = 0;
  std::int64_t cut = 0;
  for (const RankedPair& hit : hits) {
    place = !kept.empty() && kept.back().query == hit.query ? place + 1 : 1;
    if (place <= top) kept.push_back(hit);
    if (place - 1 == top) ++cut;
  }
  hits = kept;
  return cut;
}

/// Keeps each query's best hits. The order in which they are offered does not matter.
class Ranking {
 public:
  /// The lowest floor keeps out only -inf, the score of a pair that has no alignment.
  Ranking(std::int64_t queries, std::int64_t top, const std::vector<RankedPair>& hits = {})
      : top_(top), floors_(queries, std::numeric_limits<double>::lowest()) {
    for (const RankedPair& hit : hits) offer(hit);
  }

  [[nodiscard]] std::int64_t top() const { return top_; }
  [[nodiscard]] double floor(std::int64_t query) const { return floors_[query]; }

  void offer(const RankedPair& hit) {
    if (hit.score < floors_[hit.query]) return;
    hits_.push_back(hit);
    if (hits_.size() > 2 * sorted_ + 1024) hits();
  }

  /// By query, then by falling score, then by target.
  const std::vector<RankedPair>& hits() {
    const auto key = [](const RankedPair& hit) {
      return std::tuple(hit.query, -hit.score, hit.target);
    };
    std::sort(hits_.begin(), hits_.end(),
              [&](const RankedPair& a, const RankedPair& b) { return key(a) < key(b); });
    cut_to(top_, hits_);
    sorted_ = hits_.size();
    for (auto last = std::size_t(top_) - 1; last < sorted_; ++last) {
      const RankedPair& hit = hits_[last];
      if (hits_[last + 1 - top_].query == hit.query) floors_[hit.query] = hit.score;
    }
    return hits_;
  }

 private:
  std::int64_t top_;
  std::vector<RankedPair> hits_;
  std::size_t sorted_ = 0;
  /// For each query, a score that `top` hits are known to reach.
  std::vector<double> floors_;
};

}  // namespace softsw::search_detail
