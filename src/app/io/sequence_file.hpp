#pragma once

#include "app/io/digest.hpp"
#include "app/io/sequence_reader.hpp"
#include "base/text.hpp"

#include <cstdint>
#include <set>
#include <string>
#include <vector>

namespace softsw::io {

/// What a first pass over a file finds.
struct Census {
  std::int64_t records = 0;
  std::int64_t positions = 0;
  std::set<std::int64_t> lengths;
  /// Of the names, lengths and letters.
  std::uint32_t digest = 0;
  std::array<LetterUse, 256> letters{};

  void add(const Record& record) {
    ++records;
    positions += record.length;
    lengths.insert(record.length);
    digest =
        io::digest(record.letters,
                   io::digest(record.name + ' ' + std::to_string(record.length) + ' ', digest));
  }
  [[nodiscard]] std::int64_t longest() const { return lengths.empty() ? 0 : *lengths.rbegin(); }
};

/// A sequence file that has been read through once, so that its faults show before any work.
struct SequenceFile {
  InputFile file;
  Census census;
  /// One for each kind of oddity, with the first place that has it.
  std::vector<std::string> warnings;

  /// A file with no records is an Error too.
  static SequenceFile open(const std::string& path) {
    const InputFile file(path);
    SequenceReader reader(file);
    Census census;
    while (const auto record = reader.next()) census.add(*record);
    if (census.records == 0) refuse(file.name(), ": it holds no sequences");
    const Findings& findings = reader.findings();
    if (findings.strays > census.positions) {
      refuse(file.name(), ": it has more digits and signs than letters, so it holds no sequences");
    }
    census.letters = findings.letters;
    std::vector<std::string> warnings;
    for (auto [kind, what] : findings.oddities) {
      if (kind == Oddity::dot && findings.is_alignment()) continue;
      if (kind == Oddity::stray && findings.strays > 1) {
        what += ", like " + std::to_string(findings.strays - 1) + " more in the file";
      }
      warnings.push_back(detail::plain_text(file.name()) + ": " + what);
    }
    return {file, census, warnings};
  }
};

}  // namespace softsw::io
