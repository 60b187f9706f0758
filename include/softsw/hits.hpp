#pragma once

// Several alignments of one pair, such as the copies of a domain.

#include <softsw/path.hpp>

#include <cstdint>
#include <optional>
#include <vector>

namespace softsw {

/// When to stop. A pair's first hit is its best path, whatever that scores.
struct HitLimits {
  /// For each pair.
  std::int64_t most = 10;
  /// What a later hit must exceed. By default, a score that chance seldom reaches in that pair.
  std::optional<double> least_score = {};
};

/// The best alignment that shares no matched cell with the pair's hits before it.
struct Hit : Alignment {
  std::int64_t pair = 0;
  /// The mean posterior of its matches, among the alignments near it that avoid those hits too.
  double confidence = 0;
  /// Those posteriors, one for each row from `row_begin`. A row with no match has 0.
  std::vector<float> match_posteriors = {};
  /// What the pair's later hits had to exceed.
  double least_score = 0;
};

}  // namespace softsw
