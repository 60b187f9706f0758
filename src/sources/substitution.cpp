#include <softsw/substitution.hpp>

#include "base/text.hpp"
#include "built_in_tables.hpp"
#include "sources/alphabets.hpp"

#include <algorithm>
#include <charconv>
#include <iterator>
#include <limits>
#include <locale>
#include <sstream>
#include <utility>

namespace softsw {
namespace {

using detail::contains;
using detail::to_upper;

/// A letter, and those that it stands for.
struct Meaning {
  char letter;
  std::string_view members;
};

std::vector<Meaning> meanings_of(Alphabet alphabet) {
  const bool is_protein = alphabet == Alphabet::protein;
  const std::string_view plain = is_protein ? detail::amino_acids : detail::bases;
  std::vector<Meaning> all;
  for (std::size_t nth = 0; nth < plain.size(); ++nth)
    all.push_back({plain[nth], plain.substr(nth, 1)});
  if (is_protein) {
    all.insert(
        all.end(),
        {{'U', "U"}, {'O', "O"}, {'*', "*"}, {'B', "DN"}, {'J', "IL"}, {'Z', "EQ"}, {'X', plain}});
  } else {
    all.insert(all.end(), {{'R', "AG"},
                           {'Y', "CT"},
                           {'S', "CG"},
                           {'W', "AT"},
                           {'K', "GT"},
                           {'M', "AC"},
                           {'B', "CGT"},
                           {'D', "AGT"},
                           {'H', "ACT"},
                           {'V', "ACG"},
                           {'N', plain}});
  }
  return all;
}

double to_score(std::string_view word) {
  const std::string_view digits = word.substr(word.front() == '+' ? 1 : 0);
  double score = 0;
  const auto [end, error] = std::from_chars(digits.data(), digits.data() + digits.size(), score);
  if (error != std::errc() || end != digits.data() + digits.size() ||
      !(score <= std::numeric_limits<float>::max())) {
    refuse("'", word.substr(0, 20), "' is not a score");
  }
  return score;
}

/// Takes a table line by line.
class TableParser {
 public:
  std::string letters;
  std::vector<double> scores;

  void take(std::string line) {
    // The first line shows whether a spreadsheet saved it. Between semicolons, commas are decimal.
    if (letters.empty()) separator_ = contains(line, ';') ? ';' : contains(line, ',') ? ',' : ' ';
    if (separator_ == ';') std::replace(line.begin(), line.end(), ',', '.');
    if (letters.empty() && separator_ != ' ') drop_corner(line);
    std::replace_if(
        line.begin(), line.end(), [&](char c) { return c == separator_ || c == '"'; }, ' ');
    std::istringstream fields(line);
    fields.imbue(std::locale::classic());
    const std::vector<std::string> words(std::istream_iterator<std::string>(fields), {});
    if (words.empty()) return;
    if (letters.empty()) return take_letters(words);
    const std::size_t side = letters.size();
    if (rows_.size() == side) refuse("there are more rows than letters");
    // Old tables do not label their rows.
    const bool is_labelled = is_letter(words.front());
    const char letter = is_labelled ? to_upper(words.front()[0]) : letters[rows_.size()];
    if (!contains(letters, letter) || contains(rows_, letter)) {
      refuse("the row for ", letter, " is its second, or has no column");
    }
    const std::size_t first = is_labelled ? 1 : 0;
    if (words.size() - first != side) {
      refuse("the row for ", letter, " has ", words.size() - first, " scores, not ", side);
    }
    rows_ += letter;
    std::transform(words.begin() + first, words.end(), &scores[letters.find(letter) * side],
                   to_score);
  }

  void finish() const {
    if (letters.empty()) refuse("it holds no table");
    for (const char letter : letters) {
      if (!contains(rows_, letter)) refuse("the row for ", letter, " is missing");
    }
  }

 private:
  static bool is_letter(const std::string& word) {
    return word.size() == 1 &&
           (contains(detail::protein_letters, to_upper(word[0])) || word == "-");
  }

  /// The cell above the rows' labels may have a title.
  void drop_corner(std::string& line) const {
    const std::string corner = line.substr(0, line.find(separator_));
    const auto is_visible = [](char c) { return !contains(" \t\"", c); };
    if (std::count_if(corner.begin(), corner.end(), is_visible) > 1) line.erase(0, corner.size());
  }

  void take_letters(const std::vector<std::string>& words) {
    for (const std::string& word : words) {
      if (!is_letter(word) || contains(letters, to_upper(word[0]))) {
        refuse(
            "a table in NCBI's format begins with its letters, each once, between spaces or "
            "commas");
      }
      letters += to_upper(word[0]);
    }
    scores.resize(letters.size() * letters.size());
  }

  std::string rows_;
  char separator_ = ' ';
};

}  // namespace

SubstitutionTable::SubstitutionTable(std::string letters, std::vector<double> scores)
    : letters_(std::move(letters)),
      scores_(std::move(scores)),
      alphabet_(letters_.find_first_not_of(std::string(detail::nucleotide_letters) + "*-") ==
                        std::string::npos
                    ? Alphabet::nucleotide
                    : Alphabet::protein) {
  const bool is_protein = alphabet_ == Alphabet::protein;
  for (int byte = 0; byte < int(codes_.size()); ++byte) {
    const char letter = to_upper(char(byte));
    std::string choices(1, letter);
    if (!is_protein && contains("TU", letter)) choices += "TU";
    if (contains(is_protein ? detail::protein_letters : detail::nucleotide_letters, letter)) {
      choices += is_protein ? "X" : "NX";
    }
    const std::size_t choice = choices.find_first_of(letters_);
    codes_[byte] = choice == std::string::npos ? -1 : std::int16_t(letters_.find(choices[choice]));
  }
}

SubstitutionTable SubstitutionTable::built_in(std::string_view name) {
  std::string upper(name);
  std::transform(upper.begin(), upper.end(), upper.begin(), to_upper);
  std::string known;
  for (const auto& [each, text] : detail::built_in_tables) {
    if (each == upper) return parse(text);
    known += (known.empty() ? "" : ", ") + std::string(each);
  }
  refuse("there is no table '", name, "'. There are: ", known);
}

std::vector<std::string> SubstitutionTable::built_in_names() {
  std::vector<std::string> names;
  for (const auto& table : detail::built_in_tables) names.emplace_back(table.first);
  return names;
}

SubstitutionTable SubstitutionTable::parse(std::string_view text) {
  constexpr std::string_view byte_order_mark = "\xEF\xBB\xBF";
  if (text.substr(0, byte_order_mark.size()) == byte_order_mark)
    text.remove_prefix(byte_order_mark.size());
  std::istringstream lines{std::string(text)};
  TableParser parser;
  std::string line;
  for (std::int64_t number = 1; std::getline(lines, line); ++number) {
    try {
      parser.take(line.substr(0, line.find('#')));
    } catch (const Error& error) {
      refuse("line ", number, ": ", error.what());
    }
  }
  parser.finish();
  return {parser.letters, parser.scores};
}

SubstitutionTable SubstitutionTable::match_mismatch(Alphabet alphabet, double match,
                                                    double mismatch) {
  constexpr double largest = std::numeric_limits<float>::max();
  if (!(match <= largest && mismatch <= largest)) {
    refuse("the scores of a match and a mismatch must be finite or -inf");
  }
  const auto meanings = meanings_of(alphabet);
  std::string letters;
  std::vector<double> scores;
  for (const Meaning& query : meanings) {
    letters += query.letter;
    for (const Meaning& target : meanings) {
      double sum = 0;
      for (const char a : query.members) {
        for (const char b : target.members) sum += a == b ? match : mismatch;
      }
      scores.push_back(sum / double(query.members.size() * target.members.size()));
    }
  }
  return {letters, scores};
}

void SubstitutionTable::encode(std::string_view sequence, std::vector<std::uint8_t>& codes) const {
  const std::size_t first = codes.size();
  codes.resize(first + sequence.size());
  for (std::size_t nth = 0; nth < sequence.size(); ++nth) {
    const int found = code(sequence[nth]);
    codes[first + nth] = std::uint8_t(found);
    if (found >= 0) continue;
    codes.resize(first);
    refuse("letter ", nth + 1, " of the sequence, '", sequence[nth], "', is not in the table");
  }
}

}  // namespace softsw
