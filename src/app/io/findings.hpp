#pragma once

#include <array>
#include <cstdint>
#include <map>
#include <string>

namespace softsw::io {

/// How often a letter has come, and where first.
struct LetterUse {
  std::int64_t count = 0;
  std::int64_t first_line = 0;
};

enum class Oddity { no_header, unlike_pir, stray, dot };

/// What a reader has seen of a sequence file, beside its records.
class Findings {
 public:
  std::int64_t records = 0;
  /// A final stop sign is not counted.
  std::array<LetterUse, 256> letters{};
  /// Characters among the letters that mean nothing.
  std::int64_t strays = 0;
  /// The first of each kind.
  std::map<Oddity, std::string> oddities;

  void note(Oddity kind, std::int64_t line, const std::string& what) {
    if (oddities.count(kind) == 0) oddities[kind] = "line " + std::to_string(line) + ": " + what;
  }

  /// In A2M and A3M, the match columns are those with upper case or a dash.
  void add_record(std::int64_t columns, std::int64_t match_columns) {
    if (records++ > 0 && columns != columns_) columns = 0;
    if (records > 1 && match_columns != match_columns_) match_columns = 0;
    columns_ = columns;
    match_columns_ = match_columns;
  }

  [[nodiscard]] bool is_alignment() const { return records > 1 && columns_ + match_columns_ > 0; }

 private:
  // What all records have so far, or 0 if they differ.
  std::int64_t columns_ = 0;
  std::int64_t match_columns_ = 0;
};

}  // namespace softsw::io
