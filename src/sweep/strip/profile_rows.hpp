#pragma once

#include "sweep/strip/data.hpp"
#include "tile/transition_scores.hpp"

namespace softsw::detail {

/// Turns a profile, and transitions that vary only by row, into weights.
struct WeighProfile {
  ArrayRef table;
  int letters;
  std::int64_t rows;
  Each<ArrayRef> transitions;
  ArrayRef temperature;
  ProfileRow* weighed;

  [[nodiscard]] std::int64_t items() const { return rows + 1; }

  SOFTSW_FUNCTION void operator()(std::int64_t row) const {
    ProfileRow& own = weighed[row] = {};
    if (row == rows) return;
    Each<float> steps;
    SOFTSW_UNROLL
    for (int t = 0; t < Transition::count; ++t) {
      const std::int64_t next = t >= Transition::mi && t <= Transition::di ? row + 1 : row;
      steps.of[t] =
          weight_of(TransitionCells{0, {rows, 1}}.read<float>(transitions.of[t], t, next, 0));
    }
    own.transitions = steps;
    // What underflows is lost beside the start, unless it can grow within a gap. Any other profile
    // is left to the tiles.
    const bool is_safe = steps.of[Transition::start] > 0 &&
                         steps.of[Transition::ii] + steps.of[Transition::id] <= 1 &&
                         steps.of[Transition::dd] + steps.of[Transition::di] <= 1;
    for (int letter = 0; letter <= letters; ++letter)
      own.letters[letter] = is_safe && letter < letters
                                ? weight_of(table.read<float>(0, row, letter))
                                : Format<float>::nan;
  }

 private:
  [[nodiscard]] SOFTSW_INLINE float weight_of(float score) const {
    return Temperature<float>(temperature.read<float>(), true)
        .weight<LaneBlockFloat<float, 1>>(score)
        .mantissa;
  }
};

}  // namespace softsw::detail
