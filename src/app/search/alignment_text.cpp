#include "app/search/alignment_text.hpp"

#include "app/search/family.hpp"
#include "app/search/profile_math.hpp"
#include "app/search/words.hpp"
#include "base/text.hpp"

#include <map>

namespace softsw::search_detail {
namespace {

bool is_capital(char each) { return each >= 'A' && each <= 'Z'; }
bool is_letter(char each) { return is_capital(detail::to_upper(each)); }

struct TextRow {
  std::string name;
  /// The last that added to it.
  std::int64_t line;
  /// Letters, dashes and dots.
  std::string text = {};
};

class Rows : public std::vector<TextRow> {
 public:
  void add_to(TextRow& row, std::string_view part, std::int64_t line) {
    bytes_ += std::int64_t(part.size() + (row.text.empty() ? sizeof row + row.name.size() : 0));
    if (bytes_ > most_alignment_bytes) refuse("the alignment is past the limit of 10^9 bytes");
    for (const char each : part) {
      if (!is_letter(each) && !detail::contains("-._~*?", each))
        refuse("'", each, "' is neither a letter nor a gap");
      row.text += detail::contains("_~", each) ? '.' : detail::contains("*?", each) ? 'X' : each;
    }
    row.line = line;
  }

  /// The first whose `size_of` is not the first row's, or null.
  template <class SizeOf>
  [[nodiscard]] const TextRow* ragged_by(SizeOf size_of) const {
    const auto size = size_of(front());
    const auto found =
        std::find_if(begin(), end(), [&](const TextRow& row) { return size_of(row) != size; });
    return found == end() ? nullptr : &*found;
  }

  template <class SizeOf>
  void check_even(SizeOf size_of) const {
    if (const TextRow* row = ragged_by(size_of)) {
      throw EarlierFault{row->line,
                         joined("the alignment is ragged: ", row->name, " has ", size_of(*row),
                                " columns, and ", front().name, " has ", size_of(front()))};
    }
  }

 private:
  std::int64_t bytes_ = 0;
};

std::size_t width_of(const TextRow& row) { return row.text.size(); }

std::size_t a3m_width_of(const TextRow& row) {
  return std::count_if(row.text.begin(), row.text.end(),
                       [](char each) { return is_capital(each) || each == '-'; });
}

/// In A3M. `is_position` takes a column's number and its character. The row may be longer than the
/// first.
template <class IsPosition>
std::string in_a3m(const std::string& text, IsPosition is_position) {
  std::string row;
  for (std::size_t at = 0; at < text.size(); ++at) {
    const char letter = detail::to_upper(text[at]);
    if (is_position(at, text[at])) {
      row += is_capital(letter) ? letter : '-';
    } else if (is_capital(letter)) {
      row += char(letter - 'A' + 'a');
    }
  }
  return row;
}

/// Its letters are each position's commonest.
template <class IsPosition>
io::Record record_of(const std::string& name, const Rows& rows, IsPosition is_position) {
  const auto length = std::int64_t(a3m_width_of({{}, 0, in_a3m(rows.front().text, is_position)}));
  if (length < 1 || length > most_profile_positions)
    refuse("the alignment has ", length, " positions, but a profile must have from 1 to ",
           most_profile_positions);
  Family family;
  for (const TextRow& row : rows) family.add({in_a3m(row.text, is_position)});
  std::vector<std::array<int, 26>> counts(length);
  std::int64_t letters = 0;
  std::int64_t bases = 0;
  for (const Member& member : family.members()) {
    auto position = counts.begin();
    for (const char each : member.row) {
      if (is_capital(each)) ++(*position)[each - 'A'];
      if (is_capital(each) || each == '-') ++position;
      letters += is_capital(each) ? 1 : 0;
      bases += detail::contains("ACGTUN", each) ? 1 : 0;
    }
  }
  if (10 * bases > 9 * letters && letters >= 30)
    refuse("the alignment seems to be of DNA or RNA, but profiles are for proteins alone");
  io::Record record{detail::plain_text(name), {}, {}, length};
  for (const auto& own : counts) {
    const auto* most = std::max_element(own.begin(), own.end());
    record.letters += *most > 0 ? char('A' + (most - own.begin())) : 'X';
  }
  record.profile = std::make_shared<Profile>(profile_of_alignment(family, length));
  return record;
}

/// Those in which half of the rows have a letter. A fragment has no say beyond its ends.
std::vector<bool> full_columns(const Rows& rows) {
  std::vector<std::int64_t> votes(rows.front().text.size());
  std::vector<bool> is_used(votes.size());
  for (const TextRow& row : rows) {
    const std::size_t first = row.text.find_first_not_of("-.");
    if (first == std::string::npos) continue;
    const std::size_t end = row.text.find_last_not_of("-.") + 1;
    const bool is_fragment = 2 * (end - first) < votes.size();
    for (std::size_t at = is_fragment ? first : 0; at < (is_fragment ? end : votes.size()); ++at) {
      votes[at] += is_letter(row.text[at]) ? 1 : -1;
      if (is_letter(row.text[at])) is_used[at] = true;
    }
  }
  for (std::size_t at = 0; at < votes.size(); ++at) is_used[at] = is_used[at] && votes[at] >= 0;
  return is_used;
}

/// HH-suite puts these among the sequences.
bool is_annotation(std::string_view name) {
  return name.substr(0, 3) == "ss_" || name.substr(0, 3) == "sa_";
}

/// Those that the line RF marks, if there is one.
std::vector<bool> positions_of(const Rows& rows, const std::string& reference) {
  std::vector<bool> is_position = full_columns(rows);
  if (!reference.empty() && reference.size() != is_position.size())
    refuse("the alignment has ", is_position.size(), " columns, and its line RF has ",
           reference.size());
  for (std::size_t at = 0; at < reference.size(); ++at)
    is_position[at] = !detail::contains("-._~", reference[at]);
  return is_position;
}

Rows rows_of_fasta(io::LineReader& lines, std::string first) {
  Rows rows;
  bool skips = false;
  std::vector<std::string_view> words;
  std::string line = std::move(first);
  do {
    split(line, words);
    if (words.empty() || detail::contains("#;", words[0][0])) continue;
    if (words[0][0] == '>') {
      const std::string_view name =
          words[0] == ">" && words.size() > 1 ? words[1] : words[0].substr(1);
      skips = is_annotation(name);
      if (!skips) rows.add_to(rows.emplace_back(TextRow{std::string(name), 0}), {}, lines.number());
    } else if (!skips) {
      if (rows.empty()) refuse("an alignment for --profile must begin with a header: > and a name");
      for (const std::string_view word : words) rows.add_to(rows.back(), word, lines.number());
    }
  } while (lines.next(line));
  if (rows.empty()) refuse("the alignment has no sequences");
  return rows;
}

}  // namespace

io::Record read_stockholm(io::LineReader& lines) {
  Rows rows;
  std::map<std::string, std::size_t, std::less<>> places;
  std::string name;
  std::string reference;
  std::vector<std::string_view> words;
  for (std::string line;;) {
    if (!lines.next(line)) refuse("the file ends inside an alignment, before its //");
    split(line, words);
    if (words.empty()) continue;
    if (words[0] == "//") break;
    if (words.size() > 1 && words[1] == "STOCKHOLM") refuse("the alignment before has no //");
    if (words.size() > 2 && words[0] == "#=GF" && words[1] == "ID") name = words[2];
    if (words.size() > 2 && words[0] == "#=GC" && words[1] == "RF") reference += words[2];
    if (words[0][0] == '#') continue;
    if (words.size() != 2)
      refuse("a row must be a name and its letters, but has ", words.size(), " words");
    const auto [place, is_new] = places.emplace(words[0], rows.size());
    if (is_new) rows.push_back({place->first, 0});
    rows.add_to(rows[place->second], words[1], lines.number());
  }
  if (rows.empty()) refuse("the alignment has no sequences");
  rows.check_even(width_of);
  const std::vector<bool> is_position = positions_of(rows, reference);
  return record_of(name, rows, [&](std::size_t at, char /*own*/) { return is_position[at]; });
}

io::Record read_aligned_fasta(io::LineReader& lines, std::string first) {
  Rows rows = rows_of_fasta(lines, std::move(first));
  const std::string& seed = rows.front().text;
  const bool could_be_a3m = std::any_of(seed.begin(), seed.end(), is_capital);
  if (could_be_a3m &&
      (rows.ragged_by(width_of) != nullptr || rows.ragged_by(a3m_width_of) == nullptr)) {
    rows.check_even(a3m_width_of);
    // With its insertions set aside, it is even. Then the first row's gaps go, as below.
    std::string kept =
        in_a3m(seed, [](std::size_t /*at*/, char own) { return is_capital(own) || own == '-'; });
    kept.erase(std::remove_if(kept.begin(), kept.end(), [](char own) { return own >= 'a'; }),
               kept.end());
    for (TextRow& row : rows) {
      std::size_t next = 0;
      row.text = in_a3m(row.text, [&](std::size_t /*at*/, char own) {
        return (is_capital(own) || own == '-') && kept[next++] != '-';
      });
    }
  } else {
    rows.check_even(width_of);
    const std::string kept = seed;
    for (TextRow& row : rows)
      row.text =
          in_a3m(row.text, [&](std::size_t at, char /*own*/) { return is_letter(kept[at]); });
  }
  io::Record record =
      record_of(rows.front().name, rows, [](std::size_t /*at*/, char own) { return own < 'a'; });
  record.letters.clear();
  std::copy_if(seed.begin(), seed.end(), std::back_inserter(record.letters), is_capital);
  return record;
}

}  // namespace softsw::search_detail
