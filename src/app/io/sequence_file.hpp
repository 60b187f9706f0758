#pragma once

#include "app/io/name_sample.hpp"
#include "app/io/sequence_reader.hpp"

#include <cstdint>
#include <set>
#include <string>
#include <string_view>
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
  [[nodiscard]] std::int64_t count_of(std::string_view wanted) const;
  [[nodiscard]] std::int64_t longest() const { return lengths.empty() ? 0 : *lengths.rbegin(); }
};

/// The digest of a Census. It gathers small records, since zlib is slow on a few hundred bytes.
class RecordDigest {
 public:
  void add(const Record& record);
  /// Takes the records so far into a census's digest.
  void finish(Census& census);

 private:
  void digest(std::string_view bytes);

  std::string waiting_;
  std::uint32_t digest_ = 0;
  std::int64_t bytes_ = 0;
};

/// All that a reader saw of a file, or of a part of one.
struct Tally {
  Census census;
  Findings findings;
  std::int64_t lines = 0;
  NameSample names;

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
  bool is_alignment = false;
  /// What a '.' stands for.
  char dot = SequenceReader::gap;

  /// A file with no records is an Error too.
  static SequenceFile open(const InputFile& file);
  static SequenceFile open(const std::string& path) { return open(InputFile(path)); }
  static SequenceFile of(const InputFile& file, Tally tally, char dot = SequenceReader::gap);

  [[nodiscard]] SequenceReader reader() const { return SequenceReader(file, dot); }
};

}  // namespace softsw::io
