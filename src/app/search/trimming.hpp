#pragma once

#include "app/align/aligner.hpp"

#include <functional>

namespace softsw::search_detail {

using ScoreAt = std::function<double(std::int64_t row, std::int64_t column)>;

/// Cuts off the ends of a path that are unlike the rest of it, and too weak to stand alone. Scores
/// that suit remote relatives let a close one's path run on into unrelated letters.
/// The hit gets the score of what is left.
void trim(Hit& hit, const align::RecordPair& pair, const align::Scoring& scoring,
          const ScoreAt& score_at);

}  // namespace softsw::search_detail
