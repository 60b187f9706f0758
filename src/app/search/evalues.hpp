#pragma once

#include "app/align/aligner.hpp"
#include "app/io/sequence_file.hpp"
#include "app/search/chance_scores.hpp"
#include "app/search/repeats.hpp"

#include <vector>

namespace softsw::search_detail {

/// Scores and aligns pairs without their repeats, and says how significant each is. A pair's result
/// depends on no other pair, but for the size and the composition of the database.
class Evalues {
 public:
  /// `most` is the greatest E-value that is wanted.
  Evalues(const align::Aligner& aligner, const io::Census& queries, const io::Census& targets,
          double most, std::int64_t records);

  /// A pair gets a significance only if its E-value is wanted.
  [[nodiscard]] std::vector<align::Aligned> run(const std::vector<align::RecordPair>& pairs,
                                                align::Detail detail) const;

 private:
  [[nodiscard]] io::Record masked(const io::Record& record) const;
  [[nodiscard]] std::vector<align::Aligned> score(
      const std::vector<align::RecordPair>& pairs) const;

  /// The share of each of the background's letters.
  using Composition = std::vector<double>;

  [[nodiscard]] Composition composition_of(const std::array<std::int64_t, 256>& counts) const;
  [[nodiscard]] Composition composition_of(const io::Record& record) const;
  /// ln of the mean weight of a match between such letters, over that of the background.
  [[nodiscard]] double affinity(const Composition& query, const Composition& target) const;
  /// The score, less what the pair's composition explains.
  [[nodiscard]] double fair_score(const align::RecordPair& pair, const align::Aligned& found) const;
  [[nodiscard]] double surprise(double score, const PairLengths& lengths) const;
  [[nodiscard]] align::Significance significance(double score, const PairLengths& lengths) const;
  [[nodiscard]] std::vector<align::Aligned> run(const std::vector<align::RecordPair>& pairs,
                                                align::Detail detail,
                                                std::vector<align::Aligned> unmasked) const;

  const align::Aligner& aligner_;
  const SubstitutionTable& table_;
  std::string letters_;
  /// For each two of those letters, over the background's mean.
  std::vector<double> weights_;
  Composition database_;
  RepeatMasker masker_;
  ChanceScores chance_;
  /// ln of the pairs that a query is in, with each strand counted.
  double log_trials_;
  double log_most_;
};

}  // namespace softsw::search_detail
