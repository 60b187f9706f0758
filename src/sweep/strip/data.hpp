#pragma once

// What the strip sweep reads and writes. It gives the local scores of many sequences against many,
// with one scale for a whole pair. That holds unrelated sequences, which are nearly all that a
// search meets. Any other pair gets NaN, and is left to the tiles.

#include "model/rules.hpp"
#include "numbers/temperature.hpp"
#include "sources/match_scores.hpp"
#include "tile/edges.hpp"

namespace softsw::detail {

/// A sequence among the codes of its side.
struct Span {
  std::int64_t start = 0;
  std::int64_t length = 0;
  /// A pair's score goes to the sum of its two sequences' places.
  std::int64_t place = 0;
  /// For whoever orders the list.
  std::int64_t key = 0;
};

/// Every query meets every target. Neither side is empty, and their keys are 0. The sweep may
/// reorder both.
struct Sides {
  Span* queries;
  std::int64_t query_count;
  Span* targets;
  std::int64_t target_count;
};

/// An infinite state shows in every sum that it has a part in, so the sums need not see the others.
struct Unwatched : BlockLimits<float> {
  static constexpr bool is_watched_by_sums = false;
};

template <int Count>
using StripNumber = BlockFloat<float, Count, false, Unwatched>;

/// A row has the weights of one position of a query: against the table's letters, then NaN for any
/// code beyond those, and last 0 for the blank, which pads a sequence.
inline constexpr int row_letters = 32;
inline constexpr int blank_code = row_letters - 1;
inline constexpr int max_strip_letters = row_letters - 2;

/// The weights of one position of a profile. Its steps down and onward are those out of it.
struct alignas(64) ProfileRow {
  float letters[row_letters];
  Each<float> transitions;
};

struct StripData {
  MatchScores matches;
  ArrayRef open;
  ArrayRef extend;
  ArrayRef temperature;
  Rules rules;
  /// Whether it may round as it likes. If not, a score has the bits of the tiles'.
  bool is_fast;
  double most_temperature;
  /// They start as NaN.
  float* scores;
  /// For a profile, in place of the table and the gap scores. A row of zeros follows the last.
  const ProfileRow* profile = nullptr;

  [[nodiscard]] SOFTSW_INLINE float weight_of(float score) const {
    return Temperature<float>(temperature.read<float>()).weight<StripNumber<1>>(score).mantissa;
  }

  /// Whether any pair could get a score.
  [[nodiscard]] SOFTSW_INLINE bool is_in_range() const {
    return temperature.read() <= most_temperature &&
           (profile != nullptr ||
            !is_nan(weight_of(open.read<float>()) + weight_of(extend.read<float>())));
  }

  [[nodiscard]] SOFTSW_INLINE int letter_at(const Span& target, std::int64_t position) const {
    if (std::uint64_t(position) >= std::uint64_t(target.length)) return blank_code;
    return smaller<int>(matches.letters.targets[target.start + position], matches.letters.count);
  }

  // The sweep knows a query only by these two. The positions of a sequence share a row for each
  // letter.

  [[nodiscard]] SOFTSW_INLINE int row_at(const Span& query, std::int64_t position) const {
    if (position >= query.length) return blank_code;
    return smaller<int>(matches.letters.queries[query.start + position], matches.letters.count);
  }

  [[nodiscard]] SOFTSW_INLINE float weight(int row, int letter) const {
    if (row == blank_code || letter == blank_code) return 0;
    return weight_of(matches.letters.look_up<float>(matches.array, row, letter));
  }

  /// Of a pair whose alignments weigh `total`, if starting one weighs 2^start_exponent.
  [[nodiscard]] SOFTSW_INLINE float score(double total, int start_exponent,
                                          const PairLengths& lengths) const {
    if (rules.counts_empty) total += power_of_two<double>(std::int64_t{start_exponent});
    // A profile's masks may leave so little that what underflows would matter.
    if (!(total > (profile != nullptr ? 0x1p-50 : 0) && total < Format<double>::infinity))
      return Format<float>::nan;
    const auto t = temperature.read<float>();
    const double found =
        Temperature<float>(t).score(Wide<double>{total, -start_exponent}.normalised());
    if (is_fast) return float(found);
    // The rows' sums are the tiles', but are added in another order, with at most so many roundings
    // on the way of each. That can show only in a score that lies almost midway between two floats.
    const std::int64_t blocks = lengths.columns / sum_block_columns<float>;
    const auto roundings = double(8 * (lengths.rows + blocks + 8));
    const double doubt = 0x1p-52 * (roundings * t + 4 * ::fabs(found));
    return float(found - doubt) == float(found + doubt) ? float(found) : Format<float>::nan;
  }
};

}  // namespace softsw::detail
