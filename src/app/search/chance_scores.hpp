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
  bool has_profiles = false;
};

/// A pair, as chance sees it.
///
/// If relatives gain H a match, chance reaches a score S with a probability of about
/// (n - S / H) * (m - S / H) * exp(-S) / H. So a profile with r times the table's H is a sequence
/// whose pairs are r times as long each way, and score 3 ln r more. It needs no samples of its own.
struct Trial {
  PairLengths lengths;
  /// That r.
  double sharpness = 1;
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

  [[nodiscard]] Trial trial(const io::Record& query, std::int64_t columns) const;

  /// -ln of the probability that chance reaches this score. It rises with the score throughout.
  [[nodiscard]] double surprise(double score, const Trial& trial) const {
    return surprise(score, trial, true);
  }

  /// The same for the score of one place in the pair, to which the others have added nothing.
  [[nodiscard]] double surprise_of_part(double score, const Trial& trial) const {
    return surprise(score, trial, false);
  }

  /// The inverse of `surprise`.
  [[nodiscard]] double score_for(double surprise, const Trial& trial) const;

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

  [[nodiscard]] double surprise(double score, const Trial& trial, bool is_whole) const;

  double score_per_match_;
  /// The grid's lengths double from one to the next.
  int sides_ = 2;
  /// By the two sides, in either order. Those that no pair needs are not measured.
  std::vector<std::vector<Curve>> curves_;
};

}  // namespace softsw::search_detail
