#include "app/search/profile_reader.hpp"

#include "app/search/alignment_text.hpp"
#include "app/search/hmmer_text.hpp"
#include "base/text.hpp"

#include <utility>

namespace softsw::search_detail {
namespace {

bool begins_stockholm(const std::string& line) { return line.rfind("# STOCKHOLM", 0) == 0; }
bool begins_hmmer(const std::string& line) {
  return line.rfind("HMMER3", 0) == 0 || line.rfind("HMMER2", 0) == 0;
}

}  // namespace

ProfileReader::ProfileReader(const io::InputFile& file) : file_name_(file.name()), lines_(file) {}

bool ProfileReader::knows(const io::InputFile& file) {
  try {
    const std::string first = ProfileReader(file).next_start().value_or("");
    return begins_stockholm(first) || begins_hmmer(first);
  } catch (const Error&) {  // The reader of sequences says what is wrong with it.
    return false;
  }
}

std::optional<std::string> ProfileReader::next_start() {
  for (std::string line; lines_.next(line);) {
    if (const auto first = line.find_first_not_of(" \t"); first != std::string::npos)
      return line.substr(first);
  }
  return {};
}

std::optional<io::Record> ProfileReader::next() {
  try {
    std::optional<std::string> first = next_start();
    if (!first) return {};
    if (++count_ > 1 && !begins_stockholm(*first) && !begins_hmmer(*first))
      refuse("after //, a model must begin with HMMER3/, and an alignment with # STOCKHOLM");
    io::Record record = begins_stockholm(*first) ? read_stockholm(lines_)
                        : begins_hmmer(*first)   ? read_hmmer(lines_, *first)
                                                 : read_aligned_fasta(lines_, std::move(*first));
    if (record.name.empty()) record.name = joined("alignment", count_);
    return record;
  } catch (const EarlierFault& fault) {
    refuse(file_name_, ": line ", fault.line, ": ", fault.cause);
  } catch (const Error& error) {
    refuse(file_name_, ": line ", lines_.number(), ": ", error.what());
  }
}

}  // namespace softsw::search_detail
