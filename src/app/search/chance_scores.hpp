#pragma once

#include "app/align/aligner.hpp"

#include <array>
#include <cstdint>
#include <set>
#include <vector>

namespace softsw::search_detail {

struct LengthSets {
  const std::set<std::int64_t>& queries;
  const std::set<std::int64_t>& targets;
};

/// How often two random sequences reach a smooth score, under balanced scoring.
///
/// It is measured once, for a grid of lengths, by importance sampling. Plant a random alignment in
/// two random sequences: a pair with the total weight Z then comes Z / mean(Z) times as often as by
/// chance. So a thousand such pairs show scores that chance reaches once in 10^10.
class ChanceScores {
 public:
  /// It measures what pairs of these lengths need. The result depends on the method alone.
  ChanceScores(const align::Method& method, const LengthSets& lengths);

  /// -ln of the probability that chance reaches this score. It rises with the score throughout.
  [[nodiscard]] double surprise(double score, const PairLengths& lengths) const {
    return surprise(score, lengths, true);
  }

  /// The same for the score of one place in the pair, to which the others have added nothing.
  [[nodiscard]] double surprise_of_part(double score, const PairLengths& lengths) const {
    return surprise(score, lengths, false);
  }

  /// The inverse of `surprise`.
  [[nodiscard]] double score_for(double surprise, const PairLengths& lengths) const;

  /// The surprises that are measured are 0, 1, 2 and so on.
  static constexpr int levels = 25;

  struct Level {
    double score = 0;
    /// ln of the mean of Z, with every Z over the level's taken as 0.
    double bulk = 0;
    /// The mean length of the alignments that reach it.
    double span = 0;
  };
  using Curve = std::array<Level, levels>;

 private:
  struct Place;
  class PairCurve;

  [[nodiscard]] double surprise(double score, const PairLengths& lengths, bool is_whole) const;

  /// The grid's lengths double from one to the next.
  int sides_ = 2;
  /// By the two sides, in either order. Those that no pair needs are not measured.
  std::vector<std::vector<Curve>> curves_;
};

}  // namespace softsw::search_detail
