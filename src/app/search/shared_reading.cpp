#include "app/search/shared_reading.hpp"

#include "app/call/session.hpp"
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

/// Of some whole records, those that start in the nth of so many parts of their bytes.
io::ByteRange part_of(const io::InputFile& file, const io::ByteRange& bytes, std::int64_t nth,
                      std::int64_t parts) {
  const std::int64_t each = (bytes.end - bytes.first + parts - 1) / parts;
  const auto start_of = [&](std::int64_t part) {
    if (part == 0) return bytes.first;
    return bytes.first + each * part >= bytes.end ? bytes.end
                                                  : record_from(file, bytes.first + each * part);
  };
  return {start_of(nth), start_of(nth + 1)};
}

/// Gives `read(reader)` for each thread's part of this rank's part of some bytes.
template <class Read>
auto read_parts(const io::InputFile& file, const io::ByteRange& bytes, const Ranks& ranks,
                const std::string& backend, Read read) {
  constexpr std::int64_t least_bytes = 1 << 18;
  const io::ByteRange own = part_of(file, bytes, ranks.rank(), ranks.size());
  const int threads = jobs::backend_threads(jobs::host_backend_for(backend));
  const std::int64_t parts =
      std::clamp<std::int64_t>((own.end - own.first) / least_bytes, 1, threads);
  std::vector<std::invoke_result_t<Read, io::SequenceReader>> results(parts);
  jobs::each_on_host(backend, parts, [&](std::size_t nth) {
    results[nth] = read(io::SequenceReader(file, part_of(file, own, std::int64_t(nth), parts)));
  });
  return results;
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

std::optional<io::SequenceFile> open_together(const io::InputFile& file, const Ranks& ranks,
                                              const std::string& backend) {
  if (ranks.any(ranks.from_all(file.size()).front() != file.size())) return {};
  std::string text;
  ranks.together([&] {
    try {
      const std::string start = file.read(0, 2);
      if (start.size() < 2 || start[0] != '>' || start[1] == '\0') return;
      io::Tally own;
      for (const io::Tally& part :
           read_parts(file, {0, file.size()}, ranks, backend, io::Tally::of))
        own.append(part);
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

auto RecordIndex::read_share(std::int64_t first, const Ranks& ranks, io::Census& census)
    -> std::vector<Entry> {
  const auto read = [&](io::SequenceReader reader) {
    std::pair<std::vector<io::Record>, io::RecordDigest> part;
    while (auto record = reader.next())
      part.second.add(part.first.emplace_back(std::move(*record)));
    return part;
  };
  std::vector<Entry> own;
  for (auto& [records, digest] :
       read_parts(file_.file, {first, listed_bytes_}, ranks, backend_, read)) {
    digest.finish(census);
    if (ranks.size() == 1) {
      std::move(records.begin(), records.end(), std::back_inserter(ahead_));
    } else {
      for (const io::Record& record : records)
        own.push_back({record.first_position, record.length});
    }
  }
  return own;
}

void RecordIndex::look_ahead(std::int64_t bytes, const Ranks& ranks) {
  const io::InputFile& file = file_.file;
  while (listed_bytes_ < file.size() &&
         (ahead_.empty() || listed_bytes_ - ahead_.front().first_position < bytes)) {
    std::int64_t end = 0;
    ranks.on_first([&] {
      end = std::min(record_from(file, std::min(listed_bytes_ + bytes, file.size())), file.size());
    });
    const std::int64_t first = std::exchange(listed_bytes_, ranks.from_all(end).front());
    std::vector<Entry> own;
    io::Census census;
    ranks.together([&] { own = read_share(first, ranks, census); });
    std::string all;
    ranks.collect(to_bytes(own), [&](const std::string& received) { all += received; });
    ranks.broadcast(all, 0);
    const auto digests =
        ranks.from_all(std::array<std::int64_t, 2>{census.digest, census.digested_bytes});
    ranks.together([&] {
      for (const auto& [first_byte, length] : from_bytes<Entry>(all))
        ahead_.push_back({{}, {}, {}, length, first_byte});
      for (const auto& [digest, size] : digests) listed_.append_digest(std::uint32_t(digest), size);
      if (listed_bytes_ == file.size() && listed_.digest != file_.census.digest)
        refuse_change(file);
    });
  }
}

io::Record RecordIndex::next() {
  if (ahead_.empty()) refuse_change(file_.file);
  io::Record record = std::move(ahead_.front());
  ahead_.pop_front();
  return record;
}

void RecordIndex::load(io::Record& record) const {
  if (!record.name.empty()) return;
  auto whole = io::SequenceReader(file_.file, {record.first_position, file_.file.size()}).next();
  if (!whole || whole->length != record.length) refuse_change(file_.file);
  record = std::move(*whole);
}

}  // namespace softsw::search_detail
