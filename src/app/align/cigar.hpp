#pragma once

// What can be read off an alignment.

#include "app/io/record.hpp"
#include "sources/alphabets.hpp"

#include <softsw/model.hpp>
#include <softsw/path.hpp>
#include <softsw/substitution.hpp>

#include <cstdint>
#include <string>
#include <vector>

namespace softsw::align {

struct Run {
  std::int64_t count;
  char step;
};

std::vector<Run> runs_of(const std::string& cigar);

/// Calls visit(step, row, column) with the place at which each step begins.
template <class Visit>
void for_each_step(const Alignment& path, Visit visit) {
  std::int64_t row = path.row_begin;
  std::int64_t column = path.column_begin;
  for (const auto& [count, step] : runs_of(path.cigar)) {
    for (std::int64_t nth = 0; nth < count; ++nth) {
      visit(step, row, column);
      row += step == 'D' ? 0 : 1;
      column += step == 'I' ? 0 : 1;
    }
  }
}

Alignment without_free_gaps(Alignment path, Mode mode);

struct Counts {
  std::int64_t matches = 0;
  /// Among the matches.
  std::int64_t identical = 0;
  std::int64_t gaps = 0;
};

Counts counts_of(const Alignment& path);

/// U and T are the same among nucleotides. A letter that stands for several, such as N, equals
/// none.
inline bool are_identical(char a, char b, Alphabet alphabet) {
  if (alphabet == Alphabet::protein) return a == b && !detail::contains("BJXZ", a);
  const auto base = [](char letter) { return letter == 'U' ? 'T' : letter; };
  return base(a) == base(b) && detail::contains(detail::bases, base(a));
}

Counts counts_of(const Alignment& path, const io::Record& query, const io::Record& target,
                 Alphabet alphabet);

}  // namespace softsw::align
