#pragma once

#include "app/align/aligner.hpp"
#include "app/search/collection.hpp"
#include "app/search/evalues.hpp"
#include "app/search/ranks.hpp"
#include "app/search/round.hpp"
#include "app/search/state.hpp"

#include <softsw/search.hpp>

#include <optional>
#include <string>
#include <utility>
#include <vector>

namespace softsw::search_detail {

/// What all blocks of a search share.
struct Context {
  const Search& request;
  const Ranks& ranks;
  const Collection& targets;
  const align::Aligner& aligner;
  /// Null unless the search has them.
  const Evalues* evalues;
  /// The threads of a rank, as all ranks assume them.
  int threads;
};

/// One rank's part in one scan over the targets, for one block of queries.
class TargetScan {
 public:
  TargetScan(const Context& context, const std::vector<io::Record>& queries, State& state);

  [[nodiscard]] bool is_done() const {
    return state_.targets_done == context_.targets.census().records;
  }
  /// Of the targets that are done.
  [[nodiscard]] std::int64_t positions_done() const { return positions_done_; }
  /// Whether a path that this rank has found does.
  [[nodiscard]] bool touches_band() const { return touches_band_; }

  /// Collective. It comes before each round.
  void look_ahead();

  /// The effort has no seconds yet, and only the cells that were scored.
  Effort run_round(const std::vector<double>& speeds);

  /// The rows that this rank has made since the last call, as `found_line`s.
  std::string take_found() { return std::exchange(found_, {}); }

  /// Collective, when selecting. Brings the hits in every rank's state up to date. Each query has
  /// one more than it keeps, if there is one, which shows that its list is cut.
  void merge_hits();

 private:
  struct Target {
    std::int64_t number;
    io::Record record;
  };

  struct Place {
    std::int64_t slot;
    std::int64_t target;
  };

  /// The slots of the queries that a target meets.
  [[nodiscard]] std::pair<std::int64_t, std::int64_t> slots_of(std::int64_t target) const;
  [[nodiscard]] std::int64_t query_in(std::int64_t slot) const;
  [[nodiscard]] std::vector<std::int64_t> slot_lengths() const;
  [[nodiscard]] double quota() const;
  [[nodiscard]] std::int64_t letter_room() const;
  std::vector<Target> read_targets(Round& round);
  [[nodiscard]] bool has_every_pair() const { return state_.scan != Scan::align; }
  [[nodiscard]] Ranking ranking_of_state() const;
  /// A pair that is no hit gets -inf.
  [[nodiscard]] double ranked_by(const align::Aligned& result) const;
  [[nodiscard]] std::vector<align::Aligned> results_of(
      const std::vector<align::RecordPair>& pairs) const;
  void run_pairs(const std::vector<align::RecordPair>& pairs, const std::vector<Place>& places);

  const Context& context_;
  const std::vector<io::Record>& queries_;
  State& state_;
  /// With every pair, the slots are the queries by length, so that a range of them fills SIMD
  /// lanes.
  std::vector<std::int64_t> queries_by_length_;
  /// When aligning, they are the hits in the order of their targets.
  std::vector<std::size_t> hits_by_target_;
  Slots slots_;
  Collection::Reader reader_;
  std::int64_t targets_read_ = 0;
  std::int64_t positions_done_ = 0;

  Ranking ranking_;
  /// Rank 0 has every hit before this target.
  std::int64_t merged_targets_;
  std::string found_;
  bool touches_band_ = false;
};

}  // namespace softsw::search_detail
