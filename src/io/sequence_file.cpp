#include "io/sequence_file.hpp"

#include "io/digest.hpp"

#include <softsw/error.hpp>

#include <algorithm>

namespace softsw::io {

void Census::add(const Record& record) {
  ++records;
  positions += record.length;
  longest = std::max(longest, record.length);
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
  census.letters = reader.letter_uses();
  return {file, census};
}

}  // namespace softsw::io
