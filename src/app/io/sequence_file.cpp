#include "app/io/sequence_file.hpp"

#include "app/io/digest.hpp"
#include "base/plain_text.hpp"

#include <softsw/error.hpp>

namespace softsw::io {

void Census::add(const Record& record) {
  ++records;
  positions += record.length;
  lengths.insert(record.length);
  digest = io::digest(record.letters,
                      io::digest(record.name + ' ' + std::to_string(record.length) + ' ', digest));
}

SequenceFile SequenceFile::open(const std::string& path) {
  const InputFile file(path);
  SequenceReader reader(file);
  Census census;
  while (const auto record = reader.next()) census.add(*record);
  if (census.records == 0) throw Error(file.name() + ": it holds no sequences");
  const Findings& findings = reader.findings();
  if (findings.strays > census.positions) {
    throw Error(file.name() +
                ": it has more digits and signs than letters, so it holds no sequences");
  }
  census.letters = findings.letters;
  std::vector<std::string> warnings;
  for (auto [kind, what] : findings.oddities) {
    if (kind == Oddity::dot && findings.is_alignment()) continue;
    if (kind == Oddity::stray && findings.strays > 1) {
      what += ", like " + std::to_string(findings.strays - 1) + " more in the file";
    }
    warnings.push_back(detail::plain_text(file.name()) + ": " + what);
  }
  return {file, census, warnings};
}

}  // namespace softsw::io
