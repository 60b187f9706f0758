#pragma once

#include "app/align/aligner.hpp"
#include "app/search/chance_scores.hpp"
#include "app/search/judge.hpp"
#include "app/search/windows.hpp"

#include <unordered_map>
#include <vector>

namespace softsw::search_detail {

/// For sequences and profiles. All pairs are scored as they are. Those that could be hits are
/// candidates, and are scored again without their bias: whole if they are small, and else in
/// blocks.
class Evalues final : public Judge {
 public:
  /// `most` is the greatest E-value that is wanted, for a database of so many records.
  Evalues(const align::Aligner& aligner, const ChanceScores& chance, const LengthSets& lengths,
          double most, std::int64_t records);

  /// A pair of sequences whose score is under the sum of these two is no candidate.
  [[nodiscard]] double query_floor(std::int64_t length) const;
  [[nodiscard]] double target_floor(std::int64_t length) const { return target_floors_.at(length); }
  /// Whether a pair with this score is one.
  [[nodiscard]] bool could_be_wanted(double score, const align::RecordPair& pair) const {
    return is_wanted(chance_.surprise(score, chance_.trial(*pair.query, pair.target->length)));
  }

  /// With several hits, each has its own significance.
  [[nodiscard]] std::vector<align::Aligned> run(const std::vector<align::RecordPair>& pairs,
                                                std::vector<align::Aligned> results,
                                                align::Detail detail) const override;

 private:
  struct Candidate;
  using Candidates = std::vector<Candidate*>;

  /// Nothing if the E-value is not wanted.
  [[nodiscard]] std::optional<align::Significance> significance(const Candidate& candidate,
                                                                double surprise) const;
  /// Caps each surprise at its candidate's ceiling. For a profile of hits, it then takes from a
  /// strong one what its window's path owes to its own kin among those hits. So a false member can
  /// neither confirm itself nor bring its family in.
  void discount(const Candidates& candidates, const std::vector<Window>& windows,
                std::vector<double>& surprises) const;
  /// Gives it those of a strand's blocks that could hold a hit.
  void add_blocks(Candidate& candidate, const align::RecordPair& pair, bool is_reverse) const;
  void score_blocks(const Candidates& candidates) const;
  void judge(const Candidates& candidates, align::Detail detail) const;
  void judge_whole(const Candidates& candidates, align::Detail detail) const;
  /// Judges the best place in each. Returns those that may have another hit.
  [[nodiscard]] Candidates add_hit(const Candidates& candidates, align::Detail detail) const;

  const align::Aligner& aligner_;
  WindowAligner windows_;
  const ChanceScores& chance_;
  /// By length.
  std::unordered_map<std::int64_t, double> target_floors_;
  mutable std::unordered_map<std::int64_t, double> query_floors_;
};

}  // namespace softsw::search_detail
