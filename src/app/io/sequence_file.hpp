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
  std::int64_t digested_bytes = 0;
  std::array<LetterUse, 256> letters{};

  void add(const Record& record);
  /// Takes in the digest of the records that follow.
  void append_digest(std::uint32_t next, std::int64_t bytes);
  [[nodiscard]] std::int64_t longest() const { return lengths.empty() ? 0 : *lengths.rbegin(); }
};

/// All that a reader saw of a file, or of a part of one.
struct Tally {
  Census census;
  Findings findings;
  std::int64_t lines = 0;

  static Tally of(SequenceReader reader);
  /// Takes in the part that follows.
  void append(const Tally& next);
};

/// A sequence file that has been read through once, so that its faults show before any work.
struct SequenceFile {
  InputFile file;
  Census census;
  /// One for each kind of oddity, with the first place that has it.
  std::vector<std::string> warnings;

  /// A file with no records is an Error too.
  static SequenceFile open(const std::string& path);
  static SequenceFile of(const InputFile& file, const Tally& tally);
};

}  // namespace softsw::io
