#pragma once

#include "app/io/sequence_file.hpp"
#include "plan/choice.hpp"

#include <softsw/shape.hpp>

#include <cstdint>
#include <iterator>

namespace softsw::align {

/// Whether the accurate decoder holds its whole posterior.
inline bool is_small(const PairLengths& lengths) {
  return double(lengths.rows) * double(lengths.columns) <= double(detail::most_dense_gains);
}

/// One of these two needs the most memory.
struct LargestPairs {
  PairLengths of_all;
  PairLengths of_small;

  void add(const PairLengths& lengths) {
    const auto nodes = [](const PairLengths& pair) {
      return double(pair.rows + 1) * double(pair.columns + 1);
    };
    if (nodes(lengths) > nodes(of_all)) of_all = lengths;
    if (is_small(lengths) && nodes(lengths) > nodes(of_small)) of_small = lengths;
  }

  /// Among each query against each target.
  static LargestPairs of(const io::Census& queries, const io::Census& targets) {
    LargestPairs largest;
    largest.add({queries.longest(), targets.longest()});
    for (const std::int64_t rows : queries.lengths) {
      const auto too_long =
          targets.lengths.upper_bound(detail::most_dense_gains / (rows > 0 ? rows : 1));
      if (too_long != targets.lengths.begin()) largest.add({rows, *std::prev(too_long)});
    }
    return largest;
  }
};

}  // namespace softsw::align
