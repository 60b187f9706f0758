// Gives each parser any bytes. It may accept them or throw an Error, and nothing else.

#include "app/io/batch_files.hpp"
#include "app/io/digest.hpp"
#include "app/io/npy.hpp"
#include "app/io/sequence_file.hpp"
#include "app/search/state.hpp"
#include "base/text.hpp"

#include <softsw/error.hpp>
#include <softsw/substitution.hpp>

#include <sys/mman.h>
#include <unistd.h>

#include <cstdlib>
#include <string>

namespace {

void require(bool holds) {
  if (!holds) std::abort();
}

std::string file_with(const std::string& bytes) {
  static const int file = memfd_create("input", 0);
  require(ftruncate(file, 0) == 0 &&
          pwrite(file, bytes.data(), bytes.size(), 0) == ssize_t(bytes.size()));
  return "/proc/self/fd/" + std::to_string(file);
}

void read_sequences(const std::string& bytes) {
  softsw::io::SequenceReader reader = softsw::io::SequenceFile::open(file_with(bytes)).reader();
  while (const auto record = reader.next()) {
    require(!record->name.empty() && record->name == softsw::detail::plain_text(record->name));
    require(record->letters.find_first_not_of("ABCDEFGHIJKLMNOPQRSTUVWXYZ*") == std::string::npos);
  }
}

void read_array(const std::string& bytes) {
  const std::string path = file_with(bytes);
  softsw::io::NpyReader reader(path);
  const auto& shape = reader.header().shape;
  if (shape.size() == 1 && shape[0] > 0) reader.read_range<double>(shape[0] - 1, 1);
  softsw::io::read_batch(path, {});
}

void read_table(const std::string& bytes) {
  const auto table = softsw::SubstitutionTable::parse(bytes);
  for (const char letter : bytes) require(table.code(letter) < int(table.letters().size()));
}

/// With a checksum that fits, or nothing would get past it.
void read_state(const std::string& bytes) {
  using softsw::search_detail::parse_state;
  const std::string body = "softsw-checkpoint 1\n" + bytes + "\n";
  parse_state(
      to_text(parse_state(body + "checksum " + std::to_string(softsw::io::digest(body)) + "\n")));
}

}  // namespace

/// The first byte chooses the parser.
extern "C" int LLVMFuzzerTestOneInput(const char* data, std::size_t size) {
  if (size == 0) return 0;
  const std::string bytes(data + 1, size - 1);
  try {
    if (data[0] == 's') read_sequences(bytes);
    if (data[0] == 'n') read_array(bytes);
    if (data[0] == 't') read_table(bytes);
    if (data[0] == 'c') read_state(bytes);
  } catch (const softsw::Error& error) {
    require(error.what() == softsw::detail::plain_text(error.what()));
  }
  return 0;
}
