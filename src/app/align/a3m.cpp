#include "app/align/a3m.hpp"

#include "app/align/cigar.hpp"
#include "app/align/strands.hpp"

#include <algorithm>

namespace softsw::align {

std::string a3m_row(const RecordPair& pair, const StrandHit& hit) {
  io::Record part{{},
                  pair.target->letters.substr(hit.column_begin, hit.column_end - hit.column_begin)};
  std::string steps(hit.row_begin, 'I');
  for (const auto& [count, step] : runs_of(hit.cigar)) steps.append(count, step);
  steps.append(pair.query->length - hit.row_end, 'I');
  if (hit.is_reverse) {
    part = reverse_complement(part);
    std::reverse(steps.begin(), steps.end());
  }
  auto next = part.letters.begin();
  for (char& step : steps) {
    // A stop has no small form.
    const char letter = step == 'I' ? '-' : *next++;
    step = char((letter == '*' ? 'X' : letter) + (step == 'D' ? 'a' - 'A' : 0));
  }
  return steps;
}

}  // namespace softsw::align
