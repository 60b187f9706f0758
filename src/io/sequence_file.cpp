#include "io/sequence_file.hpp"

#include <softsw/error.hpp>

#include <algorithm>

namespace softsw::io {

SequenceFile SequenceFile::open(const std::string& path) {
  const InputFile file(path);
  SequenceReader reader(file);
  Census census;
  while (const auto record = reader.next()) {
    ++census.records;
    census.positions += record->length;
    census.longest = std::max(census.longest, record->length);
  }
  if (census.records == 0) throw Error(file.name() + ": it holds no sequences");
  census.letters = reader.letter_uses();
  return {file, census};
}

}  // namespace softsw::io
