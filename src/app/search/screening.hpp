#pragma once

// Every pair of a search is summed in the fast precision. Those that could be hits are then scored
// again in the exact one, so the hits and their bits do not depend on how the pairs were batched.

#include "app/call/screen.hpp"
#include "app/search/context.hpp"
#include "app/search/ranking.hpp"

#include <deque>
#include <functional>
#include <queue>

namespace softsw::search_detail {

struct Target {
  std::int64_t number;
  io::Record record;
};

/// For one scan of the targets.
class Screening {
 public:
  struct Query {
    const io::Record* record;
    /// Within its block, as the ranking counts.
    std::int64_t number;
    /// The target that it may not have as a hit, or -1.
    std::int64_t self;
  };

  /// A query's place in the list, and a target.
  using Pair = std::pair<std::int64_t, const Target*>;

  /// Whether strips take the search's scores, and most pairs will not be hits.
  static bool serves(const Context& context);

  /// Without E-values, the ranking's floors decide. It must outlive this.
  Screening(const Context& context, std::vector<Query> queries, const Ranking& ranking);

  /// Whether the next round should be added before the present one is taken.
  [[nodiscard]] bool works_ahead() const { return screen_->depth() > 1; }

  /// The queries [first, end) against these targets, which must outlive their blocks. Returns the
  /// number of blocks.
  int add(std::int64_t first, std::int64_t end, const std::vector<const Target*>& targets);

  /// Of the oldest block: the pairs that could be hits.
  std::vector<Pair> take();

  /// For a profile, which is not among the queries: the targets that could be its hits. It waits.
  [[nodiscard]] std::vector<const Target*> passed(const io::Record& profile,
                                                  std::vector<const Target*> targets) const;

  /// Their exact scores. A few small pairs would leave a GPU idle, so the host takes those.
  [[nodiscard]] std::vector<align::Aligned> rescore(
      const std::vector<align::RecordPair>& pairs) const;

 private:
  struct Block {
    std::int64_t first;
    std::int64_t end;
    std::vector<const Target*> targets;
  };

  void push_waiting();
  [[nodiscard]] double margin(double score) const;
  /// Without E-values: no lower score can be among a query's hits.
  [[nodiscard]] double least_kept(std::int64_t query) const;
  void note_score(std::int64_t query, double least);

  const Context& context_;
  std::vector<Query> queries_;
  const Ranking& ranking_;
  int strands_;
  align::Aligner on_host_;
  align::Aligner fast_;
  std::unique_ptr<jobs::Screen> screen_;
  /// The first `under_way_` of them are with the screen.
  std::deque<Block> blocks_;
  std::size_t under_way_ = 0;
  /// For each query, what its best pairs score at least: as many as the ranking keeps.
  std::vector<std::priority_queue<double, std::vector<double>, std::greater<>>> best_;
};

}  // namespace softsw::search_detail
