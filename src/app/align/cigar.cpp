#include "app/align/cigar.hpp"

namespace softsw::align {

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

Alignment without_free_gaps(Alignment path, Mode mode) {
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

Counts counts_of(const Alignment& path) {
  Counts counts;
  for (const auto& [count, step] : runs_of(path.cigar)) {
    counts.matches += step == 'M' ? count : 0;
    counts.gaps += step == 'M' ? 0 : 1;
  }
  return counts;
}

Counts counts_of(const Alignment& path, const io::Record& query, const io::Record& target,
                 Alphabet alphabet) {
  Counts counts = counts_of(path);
  for_each_step(path, [&](char step, std::int64_t row, std::int64_t column) {
    if (step == 'M' && are_identical(query.letters[row], target.letters[column], alphabet))
      ++counts.identical;
  });
  return counts;
}

}  // namespace softsw::align
