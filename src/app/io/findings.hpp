#pragma once

#include <array>
#include <cstdint>
#include <string>

namespace softsw::io {

/// How often a letter has come, and where first.
struct LetterUse {
  std::int64_t count = 0;
  std::int64_t first_line = 0;
};

enum class Oddity { no_header, unlike_pir, stray, dot, placeholder };

/// What a reader has seen of a sequence file, beside its records.
struct Findings {
  struct Note {
    std::int64_t line = 0;
    /// Empty if there is none.
    std::string what;
  };

  std::int64_t records = 0;
  std::int64_t unnamed = 0;
  /// A final stop sign is not counted.
  std::array<LetterUse, 256> letters{};
  /// Characters among the letters that mean nothing.
  std::int64_t strays = 0;
  std::int64_t dashes = 0;
  std::int64_t dots = 0;
  std::int64_t dot_runs = 0;
  std::int64_t lower_case = 0;
  /// The first of each kind.
  std::array<Note, 5> oddities;
  /// What all records have so far, or 0 if they differ. In A2M and A3M, the match columns are those
  /// with upper case or a dash.
  std::int64_t columns = 0;
  std::int64_t match_columns = 0;

  void note(Oddity kind, std::int64_t line, const std::string& what) {
    if (oddities[int(kind)].what.empty()) oddities[int(kind)] = {line, what};
  }

  void add_records(std::int64_t count, std::int64_t their_columns,
                   std::int64_t their_match_columns) {
    if (count == 0) return;
    columns = records == 0 || their_columns == columns ? their_columns : 0;
    match_columns = records == 0 || their_match_columns == match_columns ? their_match_columns : 0;
    records += count;
  }

  /// Takes in those of the part of the file that follows so many lines.
  void append(const Findings& next, std::int64_t lines) {
    add_records(next.records, next.columns, next.match_columns);
    unnamed += next.unnamed;
    strays += next.strays;
    dashes += next.dashes;
    dots += next.dots;
    dot_runs += next.dot_runs;
    lower_case += next.lower_case;
    for (std::size_t nth = 0; nth < letters.size(); ++nth) {
      if (letters[nth].count == 0) letters[nth].first_line = lines + next.letters[nth].first_line;
      letters[nth].count += next.letters[nth].count;
    }
    for (std::size_t nth = 0; nth < oddities.size(); ++nth)
      note(Oddity(nth), lines + next.oddities[nth].line, next.oddities[nth].what);
  }

  /// Records may be of one length by chance, as a gene's frames are. But stops seldom come in runs.
  [[nodiscard]] bool is_alignment() const {
    const bool has_gaps = dashes > 0 || (dots > 0 && (lower_case > 0 || dots >= 2 * dot_runs));
    return records > 1 && columns + match_columns > 0 && has_gaps;
  }

  /// Whether a '.' stands for a letter.
  [[nodiscard]] bool has_lettered_dots() const {
    return !oddities[int(Oddity::dot)].what.empty() && !is_alignment();
  }
};

}  // namespace softsw::io
