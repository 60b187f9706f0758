#pragma once

// What can be read off an alignment.

#include "app/io/record.hpp"
#include "model/cigar.hpp"
#include "sources/alphabets.hpp"

#include <softsw/path.hpp>
#include <softsw/substitution.hpp>

#include <cstdint>

namespace softsw::align {

using detail::for_each_step;
using detail::runs_of;

struct Counts {
  std::int64_t matches = 0;
  /// Among the matches.
  std::int64_t identical = 0;
  std::int64_t gaps = 0;
  std::int64_t steps = 0;

  [[nodiscard]] float identity() const { return steps > 0 ? float(identical) / float(steps) : 0; }
};

inline Counts counts_of(const Alignment& path) {
  Counts counts;
  for (const auto& [count, step] : runs_of(path.cigar)) {
    counts.matches += step == 'M' ? count : 0;
    counts.gaps += step == 'M' ? 0 : 1;
    counts.steps += count;
  }
  return counts;
}

/// U and T are the same among nucleotides. A letter that stands for several, such as N, equals
/// none.
inline bool are_identical(char a, char b, Alphabet alphabet) {
  if (alphabet == Alphabet::protein) return a == b && !detail::contains("BJXZ", a);
  const auto base = [](char letter) { return letter == 'U' ? 'T' : letter; };
  return base(a) == base(b) && detail::contains(detail::bases, base(a));
}

inline Counts counts_of(const Alignment& path, const io::Record& query, const io::Record& target,
                        Alphabet alphabet) {
  Counts counts = counts_of(path);
  for_each_step(path, [&](char step, std::int64_t row, std::int64_t column) {
    if (step == 'M' && are_identical(query.letters[row], target.letters[column], alphabet))
      ++counts.identical;
  });
  return counts;
}

}  // namespace softsw::align
