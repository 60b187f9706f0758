#include "app/io/sequence_file.hpp"

#include "app/io/digest.hpp"
#include "base/text.hpp"

namespace softsw::io {

void Census::add(const Record& record) {
  ++records;
  positions += record.length;
  lengths.insert(record.length);
  const std::string heading = record.name + ' ' + std::to_string(record.length) + ' ';
  digest = io::digest(record.letters, io::digest(heading, digest));
  digested_bytes += std::int64_t(heading.size() + record.letters.size());
}

void Census::append_digest(std::uint32_t next, std::int64_t bytes) {
  digest = std::uint32_t(crc32_combine(digest, next, bytes));
  digested_bytes += bytes;
}

Tally Tally::of(SequenceReader reader) {
  Tally tally;
  while (const auto record = reader.next()) tally.census.add(*record);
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
}

SequenceFile SequenceFile::open(const std::string& path) {
  const InputFile file(path);
  return of(file, Tally::of(SequenceReader(file)));
}

SequenceFile SequenceFile::of(const InputFile& file, const Tally& tally) {
  const Findings& findings = tally.findings;
  SequenceFile opened{file, tally.census, {}};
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
    opened.warnings.push_back(detail::plain_text(file.name()) + ": line " + std::to_string(line) +
                              ": " + what);
  }
  return opened;
}

}  // namespace softsw::io
