#include "app/align/readable.hpp"

#include "app/align/cigar.hpp"
#include "app/align/strands.hpp"

#include <algorithm>
#include <cmath>
#include <iomanip>

namespace softsw::align {
namespace {

constexpr std::size_t steps_per_line = 60;

struct Lines {
  std::string query;
  std::string likeness;
  std::string target;
  std::string confidence;
};

Lines lines_of(const RecordPair& pair, const Hit& hit, const SubstitutionTable& table) {
  Lines lines;
  for_each_step(hit, [&](char step, std::int64_t row, std::int64_t column) {
    const char a = step == 'D' ? '-' : pair.query->letters[row];
    const char b = step == 'I' ? '-' : pair.target->letters[column];
    char likeness = ' ';
    char confidence = ' ';
    if (step == 'M') {
      if (table.score(table.code(a), table.code(b)) > 0) likeness = '+';
      if (are_identical(a, b, table.alphabet())) likeness = '|';
      confidence = "0123456789*"[std::clamp(
          int(std::lround(hit.match_posteriors[row - hit.row_begin] * 10)), 0, 10)];
    }
    lines.query += a;
    lines.likeness += likeness;
    lines.target += b;
    lines.confidence += confidence;
  });
  return lines;
}

/// The pair is as it was aligned. On the reverse strand, the query's positions count down.
void print_steps(std::ostream& out, const RecordPair& pair, const StrandHit& hit,
                 const SubstitutionTable& table) {
  const Lines lines = lines_of(pair, hit, table);
  const std::int64_t last_row = hit.is_reverse ? pair.query->length - hit.row_begin : hit.row_end;
  const int digits = int(std::to_string(std::max(last_row, hit.column_end)).size());
  std::int64_t row = hit.row_begin;
  std::int64_t column = hit.column_begin;
  for (std::size_t first = 0; first < lines.query.size(); first += steps_per_line) {
    const auto print_letters = [&](const char* label, const std::string& line, std::int64_t& done,
                                   bool is_reverse) {
      const std::string part = line.substr(first, steps_per_line);
      const auto letters = std::int64_t(part.size()) - std::count(part.begin(), part.end(), '-');
      const auto as_given = [&](std::int64_t place) {
        return is_reverse ? pair.query->length + 1 - place : place;
      };
      out << label << std::setw(digits) << as_given(done + (letters > 0 ? 1 : 0)) << ' ' << part
          << ' ' << as_given(done + letters) << '\n';
      done += letters;
    };
    const auto print_marks = [&](const std::string& label, const std::string& line) {
      const std::string text =
          label + std::string(digits + 1, ' ') + line.substr(first, steps_per_line);
      out << text.substr(0, text.find_last_not_of(' ') + 1) << '\n';
    };
    print_letters("query      ", lines.query, row, hit.is_reverse);
    print_marks("           ", lines.likeness);
    print_letters("target     ", lines.target, column, false);
    print_marks("confidence ", lines.confidence);
    out << '\n';
  }
}

}  // namespace

void print_readable(std::ostream& out, const RecordPair& pair, const Aligned& aligned,
                    const Method& method) {
  const SubstitutionTable& table = *method.scoring.table;
  const AlignedQuery query(pair, aligned);
  out << pair.query->name << " (" << pair.query->length << ") against " << pair.target->name << " ("
      << pair.target->length << ")\nscore " << std::setprecision(6) << aligned.score;
  int number = 0;
  for (const StrandHit& hit : aligned.hits) {
    if (hit.steps == 0) {
      out << ", no alignment\n\n";
      continue;
    }
    if (method.hits) {
      if (++number == 1) out << "\n\n";
      out << "hit " << number << ": score " << std::setprecision(6) << hit.score;
    }
    if (method.strand) out << ", strand " << (hit.is_reverse ? '-' : '+');
    const Counts counts = counts_of(hit, query.of(hit), *pair.target, table.alphabet());
    out << std::setprecision(3) << ", identity " << counts.identity() << ", confidence "
        << hit.confidence << "\n\n";
    print_steps(out, {&query.of(hit), pair.target}, hit, table);
  }
}

}  // namespace softsw::align
