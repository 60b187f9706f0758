#include "app/io/sequence_file.hpp"

#include "app/io/digest.hpp"
#include "base/text.hpp"

#include <utility>

namespace softsw::io {
namespace {

/// Empty if two names only share the hash.
std::string repeated_name(const SequenceFile& sequences, std::uint64_t hash) {
  SequenceReader reader = sequences.reader();
  std::set<std::string> seen;
  while (const auto record = reader.next()) {
    if (NameSample::hash_of(record->name) == hash && !seen.insert(record->name).second)
      return record->name;
  }
  return {};
}

/// A digest has it before the letters.
void append_heading(const Record& record, std::string& text) {
  text.append(record.name).append(1, ' ').append(std::to_string(record.length)).append(1, ' ');
}

}  // namespace

std::int64_t Census::count_of(std::string_view wanted) const {
  std::int64_t count = 0;
  for (const char letter : wanted) count += letters[std::uint8_t(letter)].count;
  return count;
}

void Census::add(const Record& record) {
  ++records;
  positions += record.length;
  lengths.insert(record.length);
  std::string heading;
  append_heading(record, heading);
  digest = io::digest(record.letters, io::digest(heading, digest));
  digested_bytes += std::int64_t(heading.size() + record.letters.size());
}

void Census::append_digest(std::uint32_t next, std::int64_t bytes) {
  digest = std::uint32_t(crc32_combine(digest, next, bytes));
  digested_bytes += bytes;
}

void RecordDigest::add(const Record& record) {
  constexpr std::size_t enough = 1 << 15;
  append_heading(record, waiting_);
  if (waiting_.size() + record.letters.size() < enough) return void(waiting_ += record.letters);
  digest(waiting_);
  digest(record.letters);
  waiting_.clear();
}

void RecordDigest::digest(std::string_view bytes) {
  digest_ = io::digest(bytes, digest_);
  bytes_ += std::int64_t(bytes.size());
}

void RecordDigest::finish(Census& census) {
  digest(waiting_);
  census.append_digest(digest_, bytes_);
}

Tally Tally::of(SequenceReader reader) {
  Tally tally;
  RecordDigest digest;
  // The set of lengths is slow to search.
  std::vector<bool> is_listed(1 << 16);
  reader.count_letters();
  for (Record record; reader.read(record);) {
    const auto length = std::size_t(record.length);
    ++tally.census.records;
    tally.census.positions += record.length;
    if (length >= is_listed.size() || !is_listed[length])
      tally.census.lengths.insert(record.length);
    if (length < is_listed.size()) is_listed[length] = true;
    digest.add(record);
    tally.names.add(NameSample::hash_of(record.name));
  }
  digest.finish(tally.census);
  tally.findings = reader.findings();
  tally.lines = reader.lines();
  return tally;
}

void Tally::append(const Tally& next) {
  census.records += next.census.records;
  census.positions += next.census.positions;
  census.lengths.insert(next.census.lengths.begin(), next.census.lengths.end());
  census.append_digest(next.census.digest, next.census.digested_bytes);
  findings.append(next.findings, lines);
  lines += next.lines;
  for (const std::uint64_t hash : next.names.hashes) names.add(hash);
}

SequenceFile SequenceFile::open(const InputFile& file) {
  Tally tally = Tally::of(SequenceReader(file));
  if (!tally.findings.has_lettered_dots()) return of(file, std::move(tally));
  tally.census.letters = tally.findings.letters;
  const bool is_dna = 10 * tally.census.count_of("ACGTUN") > 9 * tally.census.positions;
  const char dot = is_dna ? 'N' : '*';
  return of(file, Tally::of(SequenceReader(file, dot)), dot);
}

SequenceFile SequenceFile::of(const InputFile& file, Tally tally, char dot) {
  const Findings& findings = tally.findings;
  SequenceFile opened{file, tally.census, {}, findings.is_alignment(), dot};
  const auto warn = [&](const auto&... parts) {
    opened.warnings.push_back(joined(detail::plain_text(file.name()), ": ", parts...));
  };
  if (tally.census.records == 0) refuse(file.name(), ": it holds no sequences");
  if (findings.strays > tally.census.positions) {
    refuse(file.name(), ": it has more digits and signs than letters, so it holds no sequences");
  }
  opened.census.letters = findings.letters;
  for (std::size_t nth = 0; nth < findings.oddities.size(); ++nth) {
    auto [line, what] = findings.oddities[nth];
    if (what.empty() || (Oddity(nth) == Oddity::dot && findings.is_alignment())) continue;
    if (Oddity(nth) == Oddity::stray && findings.strays > 1) {
      what += ", like " + std::to_string(findings.strays - 1) + " more in the file";
    }
    warn("line ", line, ": ", what);
  }
  if (tally.census.positions == 0) {
    warn("all its records are empty. A record's letters must be on the lines below its header");
  }
  if (const auto hash = tally.names.repeated()) {
    if (const std::string name = repeated_name(opened, *hash); !name.empty())
      warn("the name ", name, " comes more than once, so those records' rows look alike");
  }
  return opened;
}

}  // namespace softsw::io
