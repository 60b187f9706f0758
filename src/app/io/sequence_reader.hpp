#pragma once

#include "app/io/findings.hpp"
#include "app/io/letter_counter.hpp"
#include "app/io/line_reader.hpp"
#include "app/io/record.hpp"

#include <cstdint>
#include <optional>
#include <string>

namespace softsw::io {

/// Reads FASTA, aligned FASTA, A3M, PIR, FASTQ and bare letters. Its Errors name the file, the line
/// and the cause.
class SequenceReader {
 public:
  static constexpr std::int64_t max_length = 1'000'000'000;

  static constexpr char gap = '-';

  /// `dot` is what a '.' stands for, in a record that has no dash.
  explicit SequenceReader(const InputFile& file, char dot = gap);
  /// For a part of a plain file, from the start of a record.
  SequenceReader(const InputFile& file, const ByteRange& part);

  /// Without this, its findings lack the uses of the letters A to Z. They have them at the end.
  void count_letters() { counter_.emplace(); }

  /// Nothing at the end.
  std::optional<Record> next();
  /// The same, into a record whose memory it uses again. Returns false at the end.
  bool read(Record& record);

  /// For a second pass over the file, which must not end sooner.
  Record next_expected();

  [[nodiscard]] const Findings& findings() const { return findings_; }
  [[nodiscard]] std::int64_t lines() const { return lines_.number(); }

 private:
  /// What a record has had beside its letters.
  struct Marks {
    std::int64_t lower_case = 0;
    std::int64_t dashes = 0;
    std::int64_t dots = 0;
    std::int64_t first_dot_line = 0;
    std::int64_t first_stop_line = 0;
  };

  /// Moves to the next line that is neither blank nor a comment, and trims it.
  bool advance();
  /// The same, unless that is a header.
  bool next_in_record();

  /// Reads what comes before the first header, and returns whether that is a record.
  bool read_preamble();
  bool read_record();
  void read_pir();
  void read_fastq();
  void read_name();
  void read_fasta();
  void add_capitals(std::string_view letters);
  void add_letters(const std::string& line);
  void add_mark(char mark, std::size_t place);
  [[nodiscard]] std::string name() const;
  void settle_dots(const Marks& marks);
  void finish_record();

  std::string file_name_;
  LineReader lines_;
  char dot_ = gap;
  std::optional<LetterCounter> counter_;
  std::string line_;
  /// Its letters since the last mark, as capitals.
  std::string run_;
  /// Whether `line_` is the header of the next record.
  bool holds_header_ = false;
  Record record_;
  Record last_;
  Marks marks_;
  Findings findings_;
};

}  // namespace softsw::io
