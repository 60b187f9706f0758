#pragma once

#include "app/search/round.hpp"
#include "app/search/screening.hpp"
#include "app/search/state.hpp"

#include <deque>
#include <optional>
#include <string>
#include <utility>
#include <vector>

namespace softsw::search_detail {

/// One rank's part in one scan over the targets, for one block of queries.
class TargetScan {
 public:
  /// It leaves out the queries that `rests` marks.
  TargetScan(const Context& context, const std::vector<io::Record>& queries,
             const std::vector<bool>& rests, State& state);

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

  /// The rows that this rank has made since the last call, as `found_line`s, or else its members.
  std::string take_found() { return std::exchange(found_, {}); }

  /// Collective, when selecting. Brings the hits in every rank's state up to date. Each query has
  /// one more than it keeps, if there is one, which shows that its list is cut.
  void merge_hits();

 private:
  /// This rank's part in a round.
  struct Work {
    std::vector<Target> targets;
    std::vector<Item> items;
    /// Of all ranks, with the targets that meet no query.
    std::int64_t records = 0;
    std::int64_t positions = 0;
    int screened_blocks = 0;
  };

  /// The slots of the queries that a target meets.
  [[nodiscard]] std::pair<std::int64_t, std::int64_t> slots_of(std::int64_t target) const;
  [[nodiscard]] std::int64_t query_in(std::int64_t slot) const;
  [[nodiscard]] std::vector<std::int64_t> slot_lengths() const;
  [[nodiscard]] double quota() const;
  [[nodiscard]] std::int64_t letter_room() const;
  [[nodiscard]] bool can_read() const;
  void read_round(const std::vector<double>& speeds);
  void screen(Work& work);
  /// Of the profiles among the slots: the pairs that could be hits.
  void screen_profiles(const Work& work,
                       const std::function<void(const Screening::Pair&)>& take) const;
  [[nodiscard]] std::int64_t self_of(std::int64_t query) const;
  [[nodiscard]] bool has_every_pair() const { return state_.scan != Scan::align; }
  [[nodiscard]] Ranking ranking_of_state() const;
  /// A pair that is no hit gets -inf.
  [[nodiscard]] double ranked_by(const align::Aligned& result) const;
  [[nodiscard]] std::vector<align::Aligned> results_of(
      const std::vector<align::RecordPair>& pairs) const;
  /// Each as a slot and a target.
  void run_pairs(const std::vector<Screening::Pair>& places);

  const Context& context_;
  const std::vector<io::Record>& queries_;
  State& state_;
  /// With every pair, the slots are the sequences by length, so that a range of them fills SIMD
  /// lanes, and then the profiles.
  std::vector<std::int64_t> queries_by_length_;
  std::int64_t sequence_slots_ = 0;
  /// When aligning, they are the hits in the order of their targets.
  std::vector<std::size_t> hits_by_target_;
  Slots slots_;
  Collection::Reader reader_;
  std::int64_t targets_read_ = 0;
  std::int64_t positions_done_ = 0;

  /// The rounds that have been read. A GPU's screen has begun the second.
  std::deque<Work> ahead_;

  Ranking ranking_;
  std::optional<Screening> screening_;
  /// Rank 0 has every hit before this target.
  std::int64_t merged_targets_;
  std::string found_;
  bool touches_band_ = false;
};

}  // namespace softsw::search_detail
