#pragma once

#include <cstdint>
#include <string>
#include <string_view>

namespace softsw {

enum class Decoder {
  /// The alignment with the highest score, whatever the temperature.
  best,
  /// The alignment whose matches have the greatest sum of posteriors.
  accurate,
  /// A draw from the distribution over alignments.
  sample,
};

/// The Decoding::span_cost that best recovers curated alignments.
inline constexpr double recommended_span_cost = 0.1;

/// How to choose alignments.
struct Decoding {
  Decoder decoder = Decoder::best;
  /// A sample depends on the seed, its pair's number and its own.
  std::uint64_t seed = 0;
  /// The number of the batch's first pair, for a batch that is part of a larger one.
  std::int64_t first_pair = 0;
  /// For Decoder::accurate: what each row and each column that the path spans takes from its sum.
  /// At 0, a local path reaches as far as there is any probability at all.
  double span_cost = recommended_span_cost;
  /// Where no posterior of a pair reaches 0.7, lowers its span cost in proportion to the largest.
  /// A query with k copies in its target has 1/k at each, and could else not pay for any of them.
  bool scales_span_cost = true;
};

/// Where an alignment lies: rows [row_begin, row_end) and columns [column_begin, column_end).
struct Path {
  std::int64_t row_begin = 0;
  std::int64_t row_end = 0;
  std::int64_t column_begin = 0;
  std::int64_t column_end = 0;
  /// How many it takes.
  std::int64_t steps = 0;
  /// Its score, or for Decoder::accurate its sum of posteriors less its cost. With no steps, -inf
  /// means that the pair has no alignment, and NaN that its input has NaN.
  double score = 0;
};

/// A Path with its steps, on the host.
struct Alignment : Path {
  std::string cigar;
};

/// Counts runs of steps: "MMDMM" becomes "2M1D2M".
std::string to_cigar(std::string_view steps);

}  // namespace softsw
