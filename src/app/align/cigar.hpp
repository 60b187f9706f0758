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

inline std::vector<Run> runs_of(const std::string& cigar) {
  std::vector<Run> runs;
  std::int64_t count = 0;
  for (const char symbol : cigar) {
    if (symbol >= '0' && symbol <= '9') {
      count = 10 * count + (symbol - '0');
    } else {
      runs.push_back({count, symbol});
      count = 0;
    }
  }
  return runs;
}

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

inline Alignment without_free_gaps(Alignment path, Mode mode) {
  const auto is_free = [mode](const Run& run) {
    return (run.step == 'D' && mode == Mode::fit) || (run.step != 'M' && mode == Mode::overlap);
  };
  std::vector<Run> runs = runs_of(path.cigar);
  if (!runs.empty() && is_free(runs.front())) {
    (runs.front().step == 'D' ? path.column_begin : path.row_begin) += runs.front().count;
    path.steps -= runs.front().count;
    runs.erase(runs.begin());
  }
  if (!runs.empty() && is_free(runs.back())) {
    (runs.back().step == 'D' ? path.column_end : path.row_end) -= runs.back().count;
    path.steps -= runs.back().count;
    runs.pop_back();
  }
  path.cigar.clear();
  for (const auto& [count, step] : runs) path.cigar += std::to_string(count) + step;
  return path;
}

struct Counts {
  std::int64_t matches = 0;
  /// Among the matches.
  std::int64_t identical = 0;
  std::int64_t gaps = 0;
};

inline Counts counts_of(const Alignment& path) {
  Counts counts;
  for (const auto& [count, step] : runs_of(path.cigar)) {
    counts.matches += step == 'M' ? count : 0;
    counts.gaps += step == 'M' ? 0 : 1;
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
