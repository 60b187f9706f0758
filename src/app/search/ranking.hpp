#pragma once

#include <cstdint>
#include <vector>

namespace softsw::search_detail {

struct Hit {
  /// Within its block of queries.
  std::int64_t query;
  std::int64_t target;
  double score;
};

/// Keeps each query's best hits. The order in which they are offered does not matter.
class Ranking {
 public:
  Ranking(std::int64_t queries, std::int64_t top, const std::vector<Hit>& hits = {});

  void offer(const Hit& hit);

  /// By query, then by falling score, then by target.
  const std::vector<Hit>& hits();

 private:
  std::int64_t top_;
  std::vector<Hit> hits_;
  std::size_t sorted_ = 0;
  /// For each query, a score that `top` hits are known to reach.
  std::vector<double> floors_;
};

}  // namespace softsw::search_detail
