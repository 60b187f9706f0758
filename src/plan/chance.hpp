#pragma once

// The score that chance seldom reaches in a pair. By Karlin and Altschul's theory, unrelated
// sequences have about K * cells * exp(-S / unit) alignments that score S or more. The unit is the
// temperature at which a random match weighs 1 on average, and K is well under 1.

#include "tile/data.hpp"

namespace softsw::detail {

struct FindChanceScores {
  Pairs pairs;
  MatchScores matches;
  double* scores;

  [[nodiscard]] std::int64_t items() const { return pairs.shape.pairs; }

  SOFTSW_FUNCTION void operator()(std::int64_t pair) const {
    const PairLengths lengths = pairs.lengths(pair);
    const double unit = matches.letters.are_sequences() ? unit_of_letters(pair, lengths)
                                                        : unit_of_cells(pair, lengths);
    scores[pair] = unit > 0 ? unit * (::log(pairs.band(pair).cells(lengths)) + spare_nats) : 0;
  }

 private:
  static constexpr double spare_nats = 3;
  /// So many rows and columns stand for a larger matrix.
  static constexpr std::int64_t sampled_side = 128;

  [[nodiscard]] SOFTSW_INLINE double unit_of_letters(std::int64_t pair,
                                                     const PairLengths& lengths) const {
    const Letters& letters = matches.letters;
    float in_query[max_letters + 1] = {};
    float in_target[max_letters + 1] = {};
    for (std::int64_t i = 0; i < lengths.rows; i += 1 + lengths.rows / (1 << 20))
      ++in_query[letters.of_row(pair, i)];
    for (std::int64_t j = 0; j < lengths.columns; j += 1 + lengths.columns / (1 << 20))
      ++in_target[letters.of_column(pair, j)];
    return unit_of([&](auto visit) SOFTSW_LAMBDA {
      for (int a = 0; a < letters.count; ++a) {
        for (int b = 0; in_query[a] > 0 && b < letters.count; ++b) {
          if (in_target[b] > 0)
            visit(matches.array.read(0, a, b), double(in_query[a]) * in_target[b]);
        }
      }
    });
  }

  [[nodiscard]] SOFTSW_INLINE double unit_of_cells(std::int64_t pair,
                                                   const PairLengths& lengths) const {
    const Band band = pairs.band(pair);
    return unit_of([&](auto visit) SOFTSW_LAMBDA {
      for (std::int64_t i = 0; i < lengths.rows; i += divide_up(lengths.rows, sampled_side)) {
        const std::int64_t first = band.first_column(i);
        const std::int64_t end = band.end_column(i, lengths.columns);
        const auto step = bigger<std::int64_t>(divide_up(end - first, sampled_side), 1);
        // A regular grid could lie all along a hit.
        const auto shift = std::int64_t((std::uint64_t(i) * 0x9e3779b97f4a7c15 >> 32) % step);
        for (std::int64_t j = first + shift; j < end; j += step) visit(matches.at(pair, i, j), 1.0);
      }
    });
  }

  /// `each(visit)` calls visit(score, how often it comes). There is no unit, and this gives 0,
  /// unless the scores are negative on average and one is positive.
  template <class Each>
  SOFTSW_INLINE static double unit_of(Each each) {
    double count = 0;
    double sum = 0;
    double top = 0;
    double top_count = 0;
    const auto each_unmasked = [&](auto visit) SOFTSW_LAMBDA {
      each([&](double score, double times) SOFTSW_LAMBDA {
        if (score > fast_mask) visit(score, times);
      });
    };
    each_unmasked([&](double score, double times) SOFTSW_LAMBDA {
      count += times;
      sum += times * score;
      if (score > top) top_count = times;
      top = bigger(top, score);
    });
    if (!(sum < 0 && top > 0)) return 0;

    // Newton's method on the logarithm of the mean weight, which is convex, from above its root.
    double rate = ::log(count / top_count) / top;
    for (int turn = 0; turn < 40; ++turn) {
      double weight = 0;
      double slope = 0;
      each_unmasked([&](double score, double times) SOFTSW_LAMBDA {
        const double own = times * ::exp(rate * score);
        weight += own;
        slope += own * score;
      });
      const double change = ::log(weight / count) * weight / slope;
      rate -= change;
      if (!(change > 1e-3 * rate)) break;
    }
    return 1 / rate;
  }
};

}  // namespace softsw::detail
