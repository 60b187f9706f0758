#include "model/cigar.hpp"

#include <algorithm>

namespace softsw {

std::string to_cigar(std::string_view steps) {
  std::string cigar;
  while (!steps.empty()) {
    const std::size_t run = std::min(steps.find_first_not_of(steps.front()), steps.size());
    cigar += std::to_string(run) + steps.front();
    steps.remove_prefix(run);
  }
  return cigar;
}

namespace detail {

std::vector<Run> runs_of(const std::string& cigar) {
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

Alignment without_free_gaps(Alignment path, const Rules& rules) {
  if (!rules.has_free_ends) return path;
  const auto is_free = [](const Run& run, bool frees_row, bool frees_column) {
    return (run.step == 'D' && frees_row) || (run.step == 'I' && frees_column);
  };
  std::vector<Run> runs = runs_of(path.cigar);
  if (!runs.empty() && is_free(runs.front(), rules.frees_top, rules.frees_left)) {
    (runs.front().step == 'D' ? path.column_begin : path.row_begin) += runs.front().count;
    path.steps -= runs.front().count;
    runs.erase(runs.begin());
  }
  if (!runs.empty() && is_free(runs.back(), rules.frees_bottom, rules.frees_right)) {
    (runs.back().step == 'D' ? path.column_end : path.row_end) -= runs.back().count;
    path.steps -= runs.back().count;
    runs.pop_back();
  }
  path.cigar.clear();
  for (const auto& [count, step] : runs) path.cigar += std::to_string(count) + step;
  return path;
}

Band band_of(const Alignment& path) {
  std::int64_t diagonal = path.column_begin - path.row_begin;
  Band band{diagonal, diagonal};
  for (const auto& [count, step] : runs_of(path.cigar)) {
    if (step != 'M') diagonal += step == 'D' ? count : -count;
    band = {smaller(band.lowest, diagonal), bigger(band.highest, diagonal)};
  }
  return band;
}

bool touches_band(const Alignment& path, const Rules& rules, const PairLengths& lengths) {
  if (!rules.band.is_bounded() || path.steps == 0) return false;
  const Band allowed = rules.band.around(lengths);
  const Band used = band_of(path);
  return (used.lowest == allowed.lowest && allowed.lowest > 1 - lengths.rows) ||
         (used.highest == allowed.highest && allowed.highest < lengths.columns - 1);
}

}  // namespace detail
}  // namespace softsw
