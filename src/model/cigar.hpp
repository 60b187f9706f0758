#pragma once

// The steps of an alignment, read off its CIGAR.

#include "model/rules.hpp"

#include <softsw/path.hpp>

#include <cstdint>
#include <string>
#include <vector>

namespace softsw::detail {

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

Alignment without_free_gaps(Alignment path, const Rules& rules);

/// The narrowest band that holds a path.
Band band_of(const Alignment& path);

/// Whether the model's band may have kept a path from a better course.
bool touches_band(const Alignment& path, const Rules& rules, const PairLengths& lengths);

}  // namespace softsw::detail
