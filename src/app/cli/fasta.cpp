#include "app/cli/commands.hpp"
#include "app/cli/messages.hpp"
#include "app/io/sequence_file.hpp"

namespace softsw::cli {

int run_fasta(const FastaFlags& flags, const Settings& /*settings*/) {
  const auto sequences = io::SequenceFile::open(flags.path);
  print_warnings(sequences.warnings);
  io::SequenceReader reader = sequences.reader();
  while (const auto record = reader.next())
    std::cout << '>' << record->name << '\n' << record->letters << '\n';
  return 0;
}

}  // namespace softsw::cli
