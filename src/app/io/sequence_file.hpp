#pragma once

#include "app/io/sequence_reader.hpp"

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

  void add(const Record& record);
  [[nodiscard]] std::int64_t longest() const { return lengths.empty() ? 0 : *lengths.rbegin(); }
};

/// A sequence file that has been read through once, so that its faults show before any work.
struct SequenceFile {
  InputFile file;
  Census census;
  /// One for each kind of oddity, with the first place that has it.
  std::vector<std::string> warnings;

  /// A file with no records is an Error too.
  static SequenceFile open(const std::string& path);
};

}  // namespace softsw::io
