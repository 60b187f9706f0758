#include "app/search/shared_reading.hpp"

#include "app/io/errors.hpp"

#include <algorithm>
#include <iomanip>
#include <locale>
#include <sstream>
#include <utility>

namespace softsw::search_detail {
namespace {

[[noreturn]] void refuse_change(const io::InputFile& file) {
  refuse(file.name(), ": it changed during the search");
}

/// The first byte of the first record that starts at `offset` or later, or the file's size.
std::int64_t record_from(const io::InputFile& file, std::int64_t offset) {
  if (offset == 0) return 0;
  for (std::int64_t first = offset - 1;;) {
    const std::string block = file.read(first, 1 << 14);
    if (block.size() < 2) return file.size();
    if (const std::size_t at = block.find("\n>"); at != std::string::npos)
      return first + std::int64_t(at) + 1;
    first += std::int64_t(block.size()) - 1;
  }
}

/// The records that start in this rank's part of the bytes [first, end).
io::ByteRange share_of(const io::InputFile& file, std::int64_t first, std::int64_t end,
                       const Ranks& ranks) {
  const std::int64_t each = (end - first + ranks.size() - 1) / ranks.size();
  const auto start_of = [&](int rank) {
    return record_from(file, std::min(first + each * rank, end));
  };
  return {start_of(ranks.rank()), start_of(ranks.rank() + 1)};
}

/// Calls `visit` on each of a tally's numbers and texts, in one order for writing and reading.
template <class Visit>
void each_field(io::Tally& tally, Visit visit) {
  auto& [census, findings, lines, names] = tally;
  for (std::int64_t* count :
       {&lines, &census.records, &census.positions, &census.digested_bytes, &findings.records,
        &findings.strays, &findings.unnamed, &findings.columns, &findings.match_columns,
        &findings.dashes, &findings.dots, &findings.dot_runs, &findings.lower_case}) {
    visit(*count);
  }
  visit(census.digest);
  for (io::LetterUse& use : findings.letters) {
    visit(use.count);
    visit(use.first_line);
  }
  for (io::Findings::Note& note : findings.oddities) {
    visit(note.line);
    auto text = std::quoted(note.what);
    visit(text);
  }
}

std::string to_text(io::Tally tally) {
  std::ostringstream text;
  text.imbue(std::locale::classic());
  each_field(tally, [&](const auto& field) { text << field << ' '; });
  for (const std::int64_t length : tally.census.lengths) text << length << ' ';
  return text.str() + ';' + to_bytes(tally.names.hashes);
}

io::Tally parse_tally(const std::string& given) {
  std::istringstream text(given);
  text.imbue(std::locale::classic());
  io::Tally tally;
  each_field(tally, [&](auto& field) { text >> field; });
  for (std::int64_t length = 0; text >> length;) tally.census.lengths.insert(length);
  text.clear();
  tally.names.hashes = from_bytes<std::uint64_t>(given.substr(std::size_t(text.tellg()) + 1));
  return tally;
}

}  // namespace

std::optional<io::SequenceFile> open_together(const io::InputFile& file, const Ranks& ranks) {
  if (ranks.any(ranks.from_all(file.size()).front() != file.size())) return {};
  std::string text;
  ranks.together([&] {
    try {
      const std::string start = file.read(0, 2);
      if (start.size() < 2 || start[0] != '>' || start[1] == '\0') return;
      const auto own = io::Tally::of({file, share_of(file, 0, file.size(), ranks)});
      // A record with no name is named by its number, which a rank does not know.
      if (own.findings.unnamed == 0) text = to_text(own);
    } catch (const Error&) {
      text.clear();
    }
  });
  if (ranks.any(text.empty())) return {};

  io::Tally all;
  ranks.collect(text, [&](const std::string& received) { all.append(parse_tally(received)); });
  ranks.on_first([&] { text = to_text(all); });
  ranks.broadcast(text, 0);
  std::optional<io::SequenceFile> opened;
  ranks.together([&] {
    all = parse_tally(text);
    if (!all.findings.has_lettered_dots()) opened = io::SequenceFile::of(file, std::move(all));
  });
  return opened;
}

void RecordIndex::look_ahead(std::int64_t bytes, const Ranks& ranks) {
  const io::InputFile& file = file_.file;
  while (listed_bytes_ < file.size() &&
         (ahead_.empty() || listed_bytes_ - ahead_.front().first_byte < bytes)) {
    const std::int64_t first =
        std::exchange(listed_bytes_, std::min(listed_bytes_ + bytes, file.size()));
    std::vector<Entry> own;
    io::Census census;
    ranks.together([&] {
      io::SequenceReader reader(file, share_of(file, first, listed_bytes_, ranks));
      while (const auto record = reader.next()) {
        own.push_back({record->first_position, record->length});
        census.add(*record);
      }
    });
    std::string all;
    ranks.collect(to_bytes(own), [&](const std::string& received) { all += received; });
    ranks.broadcast(all, 0);
    const auto digests =
        ranks.from_all(std::array<std::int64_t, 2>{census.digest, census.digested_bytes});
    ranks.together([&] {
      for (const Entry& entry : from_bytes<Entry>(all)) ahead_.push_back(entry);
      for (const auto& [digest, size] : digests) listed_.append_digest(std::uint32_t(digest), size);
      if (listed_bytes_ == file.size() && listed_.digest != file_.census.digest)
        refuse_change(file);
    });
  }
}

io::Record RecordIndex::next() {
  if (ahead_.empty()) refuse_change(file_.file);
  const auto [first_byte, length] = ahead_.front();
  ahead_.pop_front();
  return {{}, {}, {}, length, first_byte};
}

void RecordIndex::load(io::Record& record) const {
  if (!record.name.empty()) return;
  auto whole = io::SequenceReader(file_.file, {record.first_position, file_.file.size()}).next();
  if (!whole || whole->length != record.length) refuse_change(file_.file);
  record = std::move(*whole);
}

}  // namespace softsw::search_detail
