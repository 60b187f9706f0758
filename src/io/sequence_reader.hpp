#pragma once

#include "io/line_reader.hpp"
#include "io/record.hpp"

#include <array>
#include <cstdint>
#include <optional>
#include <string>

namespace softsw::io {

/// Reads FASTA, aligned FASTA, A3M and FASTQ. Its Errors name the file, the line and the cause.
class SequenceReader {
 public:
  static constexpr std::int64_t max_length = 1'000'000'000;

  /// How often a letter has come so far, and where first.
  struct LetterUse {
    std::int64_t count = 0;
    std::int64_t first_line = 0;
  };
  using LetterUses = std::array<LetterUse, 256>;

  explicit SequenceReader(const InputFile& file);

  /// Nothing at the end.
  std::optional<Record> next();

  /// For a second pass over the file, which must not end sooner.
  Record next_expected();

  /// A final stop sign is not counted.
  [[nodiscard]] const LetterUses& letter_uses() const { return uses_; }

 private:
  std::optional<Record> read_record();
  /// Moves to the next line that is neither blank nor a comment, and trims it.
  bool advance();
  void read_fasta(std::string& letters, bool is_skipped);
  void read_fastq(std::string& letters);
  void add_letters(std::string& letters);

  std::string file_name_;
  LineReader lines_;
  std::string line_;
  /// Whether `line_` is the header of the next record.
  bool holds_header_ = false;
  std::int64_t records_ = 0;
  LetterUses uses_{};
  /// In the record that is being read.
  std::int64_t first_stop_line_ = 0;
};

}  // namespace softsw::io
