#include "app/align/report.hpp"

#include "app/align/cigar.hpp"

#include <algorithm>
#include <cmath>
#include <iomanip>
#include <limits>

namespace softsw::align {
namespace {

constexpr int float_digits = std::numeric_limits<float>::max_digits10;
constexpr std::size_t steps_per_line = 60;

float identity_of(const RecordPair& pair, const Alignment& path, Alphabet alphabet) {
  const Counts counts = counts_of(path, *pair.query, *pair.target, alphabet);
  return path.steps > 0 ? float(counts.identical) / float(path.steps) : 0;
}

struct Lines {
  std::string query;
  std::string likeness;
  std::string target;
  std::string confidence;
};

Lines lines_of(const RecordPair& pair, const Aligned& aligned, const SubstitutionTable& table) {
  Lines lines;
  for_each_step(aligned.path, [&](char step, std::int64_t row, std::int64_t column) {
    const char a = step == 'D' ? '-' : pair.query->letters[row];
    const char b = step == 'I' ? '-' : pair.target->letters[column];
    char likeness = ' ';
    char confidence = ' ';
    if (step == 'M') {
      if (table.score(table.code(a), table.code(b)) > 0) likeness = '+';
      if (are_identical(a, b, table.alphabet())) likeness = '|';
      confidence =
          "0123456789*"[std::clamp(int(std::lround(aligned.match_posteriors[row] * 10)), 0, 10)];
    }
    lines.query += a;
    lines.likeness += likeness;
    lines.target += b;
    lines.confidence += confidence;
  });
  return lines;
}

/// Readers of TSV take a bare quote for the start of a field that runs on over rows.
void print_name(std::ostream& out, const std::string& name) {
  name.find('"') == std::string::npos ? out << name : out << std::quoted(name, '"', '"');
}

/// From 1, with both ends in. A side with no letters has two zeros.
void print_places(std::ostream& out, const Alignment& path) {
  for (const auto& [begin, end] :
       {std::pair(path.row_begin, path.row_end), std::pair(path.column_begin, path.column_end)}) {
    out << '\t' << (begin < end ? begin + 1 : 0) << '\t' << (begin < end ? end : 0);
  }
}

void print_blast_columns(std::ostream& out, const RecordPair& pair, const Alignment& path,
                         Alphabet alphabet) {
  const Counts counts = counts_of(path, *pair.query, *pair.target, alphabet);
  out << std::fixed << std::setprecision(3) << '\t' << 100 * identity_of(pair, path, alphabet)
      << std::defaultfloat << '\t' << path.steps << '\t' << counts.matches - counts.identical
      << '\t' << counts.gaps;
  print_places(out, path);
}

}  // namespace

void print_header(std::ostream& out, HitColumns columns, const Scoring& scoring) {
  if (columns == HitColumns::blast) {
    out << "qseqid\tsseqid\tpident\tlength\tmismatch\tgapopen\tqstart\tqend\tsstart\tsend\tscore\n";
    return;
  }
  out << "query\ttarget\tscore";
  if (columns == HitColumns::alignment) {
    out << "\tquery_start\tquery_end\ttarget_start\ttarget_end"
        << (scoring.table ? "\tidentity" : "") << "\tconfidence\tcigar";
  }
  out << '\n';
}

void print_row(std::ostream& out, const RecordPair& pair, const Aligned& aligned,
               HitColumns columns, const Scoring& scoring) {
  const Alignment& path = aligned.path;
  print_name(out, pair.query->name);
  print_name(out << '\t', pair.target->name);
  if (columns == HitColumns::blast) print_blast_columns(out, pair, path, scoring.table->alphabet());
  out << std::setprecision(float_digits) << '\t' << aligned.score;
  if (columns == HitColumns::alignment) {
    print_places(out, path);
    if (scoring.table) out << '\t' << identity_of(pair, path, scoring.table->alphabet());
    out << '\t' << float(aligned.confidence) << '\t' << (path.cigar.empty() ? "*" : path.cigar);
  }
  out << '\n';
}

void print_readable(std::ostream& out, const RecordPair& pair, const Aligned& aligned,
                    const SubstitutionTable& table) {
  const Alignment& path = aligned.path;
  out << pair.query->name << " (" << pair.query->length << ") against " << pair.target->name << " ("
      << pair.target->length << ")\nscore " << std::setprecision(6) << aligned.score
      << std::setprecision(3);
  if (path.steps == 0) {
    out << ", no alignment\n\n";
    return;
  }
  out << ", identity " << identity_of(pair, path, table.alphabet()) << ", confidence "
      << aligned.confidence << "\n\n";

  const Lines lines = lines_of(pair, aligned, table);
  const int digits = int(std::to_string(std::max(path.row_end, path.column_end)).size());
  std::int64_t row = path.row_begin;
  std::int64_t column = path.column_begin;
  for (std::size_t first = 0; first < lines.query.size(); first += steps_per_line) {
    const auto print_letters = [&](const char* label, const std::string& line, std::int64_t& done) {
      const std::string part = line.substr(first, steps_per_line);
      const auto letters = std::int64_t(part.size()) - std::count(part.begin(), part.end(), '-');
      out << label << std::setw(digits) << done + (letters > 0 ? 1 : 0) << ' ' << part << ' '
          << done + letters << '\n';
      done += letters;
    };
    const auto print_marks = [&](const std::string& label, const std::string& line) {
      const std::string text =
          label + std::string(digits + 1, ' ') + line.substr(first, steps_per_line);
      out << text.substr(0, text.find_last_not_of(' ') + 1) << '\n';
    };
    print_letters("query      ", lines.query, row);
    print_marks("           ", lines.likeness);
    print_letters("target     ", lines.target, column);
    print_marks("confidence ", lines.confidence);
    out << '\n';
  }
}

}  // namespace softsw::align
