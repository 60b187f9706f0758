#pragma once

#include "app/align/aligner.hpp"
#include "app/search/chance_scores.hpp"
#include "app/search/windows.hpp"

#include <unordered_map>
#include <vector>

namespace softsw::search_detail {

/// Finds the pairs that chance does not explain, and aligns them. A pair's result depends on no
/// other pair.
///
/// All pairs are scored as they are. Those that could be hits are candidates, and are scored again
/// without their bias: whole if they are small, and else in blocks.
class Evalues {
 public:
  /// `most` is the greatest E-value that is wanted, for a database of so many records.
  Evalues(const align::Aligner& aligner, const LengthSets& lengths, double most,
          std::int64_t records);

  /// A pair whose score is under the sum of these two is no candidate.
  [[nodiscard]] double query_floor(std::int64_t length) const;
  [[nodiscard]] double target_floor(std::int64_t length) const { return target_floors_.at(length); }
  /// Whether a pair with this score is one.
  [[nodiscard]] bool could_be_wanted(double score, const PairLengths& lengths) const {
    return is_wanted(chance_.surprise(score, lengths));
  }

  /// `results` has the pairs' scores. A pair gets a significance only if its E-value is wanted.
  /// With several hits, each has its own.
  [[nodiscard]] std::vector<align::Aligned> run(const std::vector<align::RecordPair>& pairs,
                                                std::vector<align::Aligned> results,
                                                align::Detail detail) const;

 private:
  struct Candidate;
  using Candidates = std::vector<Candidate*>;

  [[nodiscard]] bool is_wanted(double surprise) const {
    return log_trials_ - surprise <= log_most_;
  }
  /// Nothing if the E-value is not wanted.
  [[nodiscard]] std::optional<align::Significance> significance(const Candidate& candidate,
                                                                double surprise) const;
  /// Gives it those of a strand's blocks that could hold a hit.
  void add_blocks(Candidate& candidate, const align::RecordPair& pair, bool is_reverse) const;
  void score_blocks(const Candidates& candidates) const;
  void judge(const Candidates& candidates, align::Detail detail) const;
  void judge_whole(const Candidates& candidates, align::Detail detail) const;
  /// Judges the best place in each. Returns those that may have another hit.
  [[nodiscard]] Candidates add_hit(const Candidates& candidates, align::Detail detail) const;

  const align::Aligner& aligner_;
  WindowAligner windows_;
  ChanceScores chance_;
  /// ln of the pairs that a query is in, with each strand counted.
  double log_trials_;
  double log_most_;
  /// By length.
  std::unordered_map<std::int64_t, double> target_floors_;
  mutable std::unordered_map<std::int64_t, double> query_floors_;
};

}  // namespace softsw::search_detail
