#include "io/sequence_reader.hpp"

#include "io/errors.hpp"
#include "io/plain_text.hpp"
#include "sources/alphabets.hpp"

#include <algorithm>
#include <string_view>
#include <utility>

namespace softsw::io {
namespace {

using namespace std::string_view_literals;
using detail::contains;

/// Some A3M files end in a NUL, and some DOS files in a Ctrl-Z.
constexpr std::string_view blanks = " \t\v\f\0\x1a"sv;

/// Text that was pasted from a page may have them.
void replace_unusual_spaces(std::string& line) {
  if (std::none_of(line.begin(), line.end(), [](char c) { return std::uint8_t(c) > 127; })) return;
  for (const std::string_view space : {"\xC2\xA0"sv, "\xE2\x80\x8B"sv, "\xE2\x80\xAF"sv}) {
    for (auto at = line.find(space); at != std::string::npos; at = line.find(space, at)) {
      line.replace(at, space.size(), space.size(), ' ');
    }
  }
}

void trim(std::string& line) {
  replace_unusual_spaces(line);
  line.erase(line.find_last_not_of(blanks) + 1);
  line.erase(0, line.find_first_not_of(blanks));
}

[[noreturn]] void refuse_format(std::string_view line) {
  for (const auto& [start, format] :
       {std::pair("HEADER"sv, "a PDB structure"), std::pair("ATOM "sv, "a PDB structure"),
        std::pair("REMARK"sv, "a PDB structure"), std::pair("CRYST1"sv, "a PDB structure"),
        std::pair("MODEL "sv, "a PDB structure"), std::pair("data_"sv, "an mmCIF structure"),
        std::pair("LOCUS "sv, "a GenBank entry"), std::pair("ID  "sv, "a UniProt or EMBL entry"),
        std::pair("# STOCKHOLM"sv, "a Stockholm alignment"),
        std::pair("CLUSTAL"sv, "a Clustal alignment"), std::pair(R"({\rtf)"sv, "rich text")}) {
    if (line.substr(0, start.size()) != start) continue;
    throw Error(std::string("this is ") + format + ": save its sequences as FASTA");
  }
  throw Error("a record must begin with '>' and its name (FASTA), or with '@' (FASTQ)");
}

[[noreturn]] void refuse_letter(char letter, std::size_t place) {
  const std::string where = " at character " + std::to_string(place + 1);
  if (letter == '>') throw Error("a header begins" + where + ", and needs a line of its own");
  if (letter >= '0' && letter <= '9') {
    throw Error(std::string("the digit ") + letter + where + " cannot be in a sequence");
  }
  const bool is_visible = letter > ' ' && letter <= '~';
  throw Error((is_visible ? std::string("'") + letter + "'"
                          : "the byte " + std::to_string(std::uint8_t(letter))) +
              where + " is not a letter of a sequence");
}

/// HH-suite puts these among the sequences of an A3M file.
bool is_annotation(const std::string& name) {
  return name == "ss_pred" || name == "ss_conf" || name == "ss_dssp" || name == "sa_dssp";
}

}  // namespace

SequenceReader::SequenceReader(const InputFile& file)
    : file_name_(file.name()), lines_(about_file(file_name_, [&] { return LineReader(file); })) {}

std::optional<Record> SequenceReader::next() {
  return about_file(file_name_, [&] {
    try {
      return read_record();
    } catch (const Error& error) {
      throw Error("line " + std::to_string(lines_.number()) + ": " + error.what());
    }
  });
}

Record SequenceReader::next_expected() {
  auto record = next();
  if (!record) throw Error(file_name_ + ": it changed while it was being read");
  return std::move(*record);
}

std::optional<Record> SequenceReader::read_record() {
  while (std::exchange(holds_header_, false) || advance()) {
    if (!contains(">@", line_[0])) refuse_format(line_);
    const std::size_t first = std::min(line_.find_first_not_of(blanks, 1), line_.size());
    Record record{plain_text(line_.substr(first, line_.find_first_of(blanks, first) - first))};
    if (line_[0] == '@') {
      read_fastq(record.letters);
    } else {
      read_fasta(record.letters, is_annotation(record.name));
      if (is_annotation(record.name)) continue;
    }
    ++records_;
    if (record.name.empty()) record.name = "unnamed_" + std::to_string(records_);
    record.letters.erase(record.letters.find_last_not_of('*') + 1);
    LetterUse& stops = uses_['*'];
    if (stops.count == 0) stops.first_line = first_stop_line_;
    stops.count += std::count(record.letters.begin(), record.letters.end(), '*');
    first_stop_line_ = 0;
    record.length = std::int64_t(record.letters.size());
    return record;
  }
  return {};
}

bool SequenceReader::advance() {
  while (lines_.next(line_)) {
    trim(line_);
    if (line_.rfind("# STOCKHOLM", 0) == 0) refuse_format(line_);
    if (!line_.empty() && !contains("#;", line_[0])) return true;
  }
  return false;
}

void SequenceReader::read_fasta(std::string& letters, bool is_skipped) {
  while (!holds_header_ && advance()) {
    holds_header_ = line_[0] == '>';
    if (!holds_header_ && !is_skipped) add_letters(letters);
  }
}

void SequenceReader::read_fastq(std::string& letters) {
  const auto next_line = [&] {
    if (!lines_.next(line_)) throw Error("the file ends inside a FASTQ record");
    trim(line_);
  };
  std::size_t length = 0;
  for (next_line(); line_.rfind('+', 0) != 0; next_line()) {
    std::replace(line_.begin(), line_.end(), '.', 'N');
    add_letters(letters);
    length += line_.size();
  }
  // A quality may be any character, so only their number tells where they end.
  std::size_t qualities = 0;
  for (; qualities < length; qualities += line_.size()) next_line();
  if (qualities != length) {
    throw Error("a FASTQ record must have as many qualities as its " + std::to_string(length) +
                " letters");
  }
}

void SequenceReader::add_letters(std::string& letters) {
  for (std::size_t place = 0; place < line_.size(); ++place) {
    const char letter = detail::to_upper(line_[place]);
    if (letter >= 'A' && letter <= 'Z') {
      LetterUse& use = uses_[std::uint8_t(letter)];
      if (use.count++ == 0) use.first_line = lines_.number();
      letters += letter;
    } else if (letter == '*') {
      if (first_stop_line_ == 0) first_stop_line_ = lines_.number();
      letters += letter;
    } else if (!contains("-.~ \t", letter)) {
      refuse_letter(letter, place);
    }
  }
  if (std::int64_t(letters.size()) > max_length) {
    throw Error("the sequence is longer than the limit of 10^9 letters");
  }
}

}  // namespace softsw::io
