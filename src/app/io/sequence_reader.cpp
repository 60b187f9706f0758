#include "app/io/sequence_reader.hpp"

#include "app/io/errors.hpp"
#include "app/io/sequence_lines.hpp"
#include "base/text.hpp"
#include "sources/alphabets.hpp"

#include <algorithm>
#include <utility>

namespace softsw::io {
namespace {

/// HH-suite puts these among the sequences of an A3M file.
bool is_annotation(std::string_view name) {
  return name == "ss_pred" || name == "ss_conf" || name == "ss_dssp" || name == "sa_dssp";
}

}  // namespace

SequenceReader::SequenceReader(const InputFile& file, char dot)
    : file_name_(file.name()),
      lines_(about_file(file_name_, [&] { return LineReader(file); })),
      dot_(dot) {}

SequenceReader::SequenceReader(const InputFile& file, const ByteRange& part)
    : file_name_(file.name()), lines_(file, part) {}

std::optional<Record> SequenceReader::next() {
  // A usual record is copied, so that the next need not grow line by line.
  constexpr std::size_t most_kept = 1 << 16;
  if (!read(last_)) return {};
  if (last_.letters.capacity() > most_kept) return std::exchange(last_, {});
  return last_;
}

bool SequenceReader::read(Record& record) {
  return about_file(file_name_, [&] {
    try {
      const bool is_found = (lines_.number() == 0 && read_preamble()) || read_record();
      if (!is_found && counter_) counter_->finish(findings_.letters);
      if (!is_found) return false;
      finish_record();
      std::swap(record, record_);
      record_.name.clear();
      record_.letters.clear();
      return true;
    } catch (const Error& error) {
      // Damage gives wrong letters before it shows, and is then the cause to name.
      lines_.check_rest();
      refuse("line ", lines_.number(), ": ", error.what());
    }
  });
}

Record SequenceReader::next_expected() {
  auto record = next();
  if (!record) refuse(file_name_, ": it changed while it was being read");
  return std::move(*record);
}

bool SequenceReader::advance() {
  while (lines_.next(line_)) {
    trim(line_);
    if (line_.empty()) continue;
    if (!contains("#;", line_[0])) return true;
    check_format(line_);
  }
  return false;
}

bool SequenceReader::read_preamble() {
  constexpr int most_title_lines = 100;
  // Fewer could be a title of one word.
  constexpr std::size_t least_letters = 30;
  int titles = 0;
  std::int64_t first_line = 0;
  const char* format = nullptr;
  while (titles <= most_title_lines && advance() && !(holds_header_ = contains(">@", line_[0]))) {
    if (first_line == 0) first_line = lines_.number();
    if (is_bare_sequence(line_)) {
      add_letters(line_);
    } else {
      check_format(line_);
      if (contains(line_, '\0')) refuse_zero_byte("");
      ++titles;
    }
    if (format == nullptr && titles > 0) format = format_of_title(line_);
  }
  if (first_line == 0) return false;
  const bool is_title = holds_header_ && record_.letters.size() < least_letters;
  if (!holds_header_ && format != nullptr) refuse_format(format);
  if (!is_title && titles > 0) {
    refuse("a record must begin with '>' and its name (FASTA), or with '@' (FASTQ)");
  }
  if (is_title) {
    findings_ = {};
    if (counter_) counter_.emplace();
    record_ = {};
    marks_ = {};
  }
  findings_.note(Oddity::no_header, first_line,
                 is_title ? "the text above the first record is left out"
                          : "letters with no header are read as one record, unnamed_1");
  return !is_title;
}

bool SequenceReader::read_record() {
  while (std::exchange(holds_header_, false) || advance()) {
    if (!contains(">@", line_[0])) refuse("a FASTQ record must begin with '@'");
    record_.first_position = lines_.first_byte();
    read_name();
    if (line_[0] == '@') {
      read_fastq();
    } else if (is_pir_header(line_)) {
      read_pir();
    } else {
      read_fasta();
      if (is_annotation(record_.name)) continue;
    }
    return true;
  }
  return false;
}

void SequenceReader::read_name() {
  const std::string_view header = std::string_view(line_).substr(1);
  const std::string_view rest =
      header.substr(std::min(header.find_first_not_of(blanks), header.size()));
  const std::string_view word = rest.substr(0, rest.find(' '));
  if (detail::is_printable_ascii(word)) return void(record_.name = word);
  record_.name = detail::plain_text(word.substr(0, word.find_first_of(blanks)));
}

void SequenceReader::read_fasta() {
  const bool has_letters = !is_annotation(record_.name);
  while (true) {
    if (const auto capitals = lines_.next_of_capitals(); !capitals.empty()) {
      if (has_letters) add_capitals(capitals);
    } else if (!next_in_record()) {
      return;
    } else if (is_placeholder(line_)) {
      findings_.note(Oddity::placeholder, lines_.number(),
                     "record " + name() + " says '" + line_ + "', and is read as empty");
    } else if (has_letters) {
      add_letters(line_);
    }
  }
}

bool SequenceReader::next_in_record() {
  return !holds_header_ && advance() && !(holds_header_ = line_[0] == '>');
}

/// A FASTA file may have such names too. Its records have letters from their second line on, and no
/// stop sign to end them.
void SequenceReader::read_pir() {
  if (!lines_.next(line_)) return;
  trim(line_);
  holds_header_ = line_.rfind('>', 0) == 0;
  const std::string second = holds_header_ ? "" : line_;
  const std::int64_t second_line = lines_.number();
  while (next_in_record()) {
    const bool is_comment = line_.size() > 1 && line_[1] == ';';
    if (!is_comment) add_letters(line_);
  }
  const std::string rest = record_.letters;
  if (!is_bare_sequence(second) || (!rest.empty() && rest.back() == '*')) return;
  record_.letters.clear();
  add_letters(second);
  record_.letters += rest;
  findings_.note(Oddity::unlike_pir, second_line,
                 "record " + record_.name + " is named as in PIR, but is read as FASTA");
}

void SequenceReader::read_fastq() {
  const auto next_line = [&] {
    if (!lines_.next(line_)) refuse("the file ends inside a FASTQ record");
    trim(line_);
  };
  std::size_t length = 0;
  for (next_line(); line_.rfind('+', 0) != 0; next_line()) {
    std::replace(line_.begin(), line_.end(), '.', 'N');
    add_letters(line_);
    length += line_.size();
  }
  // A quality may be any character, so only their number tells where they end.
  std::size_t qualities = 0;
  for (; qualities < length; qualities += line_.size()) next_line();
  if (qualities != length) {
    refuse("a FASTQ record must have as many qualities as its ", length, " letters");
  }
}

void SequenceReader::add_capitals(std::string_view letters) {
  if (std::int64_t(record_.letters.size() + letters.size()) > max_length) {
    refuse("the sequence is longer than the limit of 10^9 letters");
  }
  record_.letters += letters;
  if (counter_) counter_->add(letters, lines_.number(), findings_.letters);
}

void SequenceReader::add_letters(const std::string& line) {
  const auto is_capital = [](char c) { return c >= 'A' && c <= 'Z'; };
  const std::size_t plain = std::find_if_not(line.begin(), line.end(), is_capital) - line.begin();
  add_capitals(std::string_view(line).substr(0, plain));
  if (plain == line.size()) return;
  run_.clear();
  for (std::size_t place = plain; place < line.size(); ++place) {
    const char letter = line[place] == '?' ? 'X' : detail::to_upper(line[place]);
    if (is_capital(letter)) {
      run_ += letter;
      marks_.lower_case += line[place] > 'Z' ? 1 : 0;
    } else if (!contains(" \t", letter)) {
      add_capitals(run_);
      run_.clear();
      add_mark(letter, place);
    }
  }
  add_capitals(run_);
}

void SequenceReader::add_mark(char mark, std::size_t place) {
  if (mark == '*') {
    if (marks_.first_stop_line == 0) marks_.first_stop_line = lines_.number();
    record_.letters += mark;
  } else if (mark == '.') {
    if (marks_.dots++ == 0) marks_.first_dot_line = lines_.number();
    if (record_.letters.empty() || record_.letters.back() != '.') ++findings_.dot_runs;
    record_.letters += mark;
  } else if (contains("-~", mark)) {
    ++marks_.dashes;
  } else {
    check_stray(mark, place);
    if (findings_.strays++ > 0) return;
    findings_.note(Oddity::stray, lines_.number(),
                   "record " + name() + " has '" + mark + "' at character " +
                       std::to_string(place + 1) + ", which is no letter and is left out");
  }
}

std::string SequenceReader::name() const {
  return record_.name.empty() ? "unnamed_" + std::to_string(findings_.records + 1) : record_.name;
}

/// Beside a dash, a dot is surely a gap.
void SequenceReader::settle_dots(const Marks& marks) {
  std::string& letters = record_.letters;
  if (marks.dashes == 0 && contains(letters, '.')) {
    findings_.note(Oddity::dot, marks.first_dot_line,
                   "record " + record_.name + " has a '.', which is read as '" + dot_ +
                       "' since the file is no alignment. If it is a gap, write it as '-'");
    if (dot_ != gap) std::replace(letters.begin(), letters.end(), '.', dot_);
  }
  letters.erase(std::remove(letters.begin(), letters.end(), '.'), letters.end());
}

void SequenceReader::finish_record() {
  std::string& letters = record_.letters;
  const Marks marks = std::exchange(marks_, {});
  if (record_.name.empty()) {
    ++findings_.unnamed;
    record_.name = name();
  }
  const auto columns = std::int64_t(letters.size()) + marks.dashes;
  findings_.add_records(1, columns, columns - marks.dots - marks.lower_case);
  findings_.dashes += marks.dashes;
  findings_.dots += marks.dots;
  findings_.lower_case += marks.lower_case;
  letters.erase(letters.find_last_not_of("*.") + 1);
  if (marks.dots > 0) settle_dots(marks);
  LetterUse& stops = findings_.letters['*'];
  if (stops.count == 0) stops.first_line = std::max(marks.first_stop_line, marks.first_dot_line);
  if (marks.first_stop_line > 0 || marks.dots > 0)
    stops.count += std::count(letters.begin(), letters.end(), '*');
  record_.length = std::int64_t(letters.size());
}

}  // namespace softsw::io
