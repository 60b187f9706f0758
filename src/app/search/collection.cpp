#include "app/search/collection.hpp"

#include "app/io/digest.hpp"
#include "base/text.hpp"

namespace softsw::search_detail {
namespace {

void check_for_pipes(const Database& database) {
  for (const std::string& path : {database.path, database.names.value_or("")}) {
    if (io::InputFile::is_stream(path))
      refuse(path, ": every rank reads the input, so it must be a file, not a pipe");
  }
}

}  // namespace

Collection::Collection(const Database& database, const io::RecordSet& opened, const Ranks& ranks,
                       std::string backend, Profiles profiles)
    : database_(database),
      backend_(std::move(backend)),
      sequences_(opened.sequences),
      proteins_(opened.proteins) {
  std::uint64_t own_digest = 0;
  std::optional<io::InputFile> file;
  ranks.together([&] {
    if (ranks.size() > 1) check_for_pipes(database);
    if (database.lengths || proteins_) {
      own_digest = check_embeddings(ranks);
      return;
    }
    file = letters_to_check(opened, profiles);
  });
  if (!ranks.any(!file)) sequences_ = open_together(*file, ranks, backend_);
  can_be_shared_ = file && sequences_;
  ranks.together([&] {
    if (file && !sequences_) sequences_ = io::SequenceFile::open(*file);
    if (sequences_) census_ = sequences_->census;
  });
  for (const std::uint64_t digest : ranks.from_all(own_digest)) vectors_digest_ += digest;
}

std::optional<io::InputFile> Collection::letters_to_check(const io::RecordSet& opened,
                                                          Profiles profiles) {
  if (database_.names)
    refuse(*database_.names, ": names are for embeddings, which need lengths too");
  std::optional<io::InputFile> file;
  if (!sequences_) file = opened.unread ? *opened.unread : io::InputFile(database_.path);
  if (profiles == Profiles::always ||
      (profiles == Profiles::by_format && file && ProfileReader::knows(*file))) {
    check_profiles(file ? *file : sequences_->file);
    file.reset();
  }
  return file;
}

void Collection::check_profiles(const io::InputFile& file) {
  io::SequenceFile letters{file, {}, {}};
  ProfileReader reader(file);
  while (const auto record = reader.next()) {
    letters.census.add(*record);
    for (const char letter : record->letters) ++letters.census.letters[std::uint8_t(letter)].count;
    vectors_digest_ = io::digest(to_bytes(record->profile->positions), vectors_digest_);
  }
  if (letters.census.records == 0) refuse(file.name(), ": it holds no alignment");
  sequences_ = std::move(letters);
  has_profiles_ = true;
}

std::uint64_t Collection::check_embeddings(const Ranks& ranks) {
  if (database_.names) names_.emplace(*database_.names);
  std::optional<io::EmbeddingReader> reader;
  if (!proteins_) reader.emplace(database_, names_);
  features_ = reader ? reader->features() : proteins_->features();
  std::uint64_t sum = 0;
  while (auto record = reader ? reader->next() : proteins_->record(census_.records)) {
    const bool is_own = census_.records % ranks.size() == ranks.rank();
    census_.add(*record);
    if (!is_own) continue;
    if (codebooks() != nullptr) {
      proteins_->load_codes(*record);
    } else {
      reader ? reader->load(*record) : proteins_->load(*record);
    }
    sum += io::digest(to_bytes(record->vectors) + to_bytes(record->codes), census_.digest);
  }
  if (codebooks() != nullptr && ranks.rank() == 0)
    sum += io::digest(to_bytes(codebooks()->vectors));
  return sum;
}

std::string Collection::fingerprint() const {
  std::string text = std::to_string(census_.records) + " records, " +
                     std::to_string(census_.positions) + " positions, ";
  if (features_ > 0) text += std::to_string(features_) + " features, ";
  return text + "checksum " + std::to_string(census_.digest + vectors_digest_);
}

Collection::Reader::Reader(const Collection& collection, bool are_targets)
    : collection_(collection), keeps_codes_(are_targets && collection.codebooks() != nullptr) {
  if (are_targets && collection.can_be_shared_) {
    index_.emplace(*collection.sequences_, collection.backend_);
  } else if (collection.has_profiles_) {
    profiles_.emplace(collection.sequences_->file);
  } else if (collection.sequences_) {
    sequences_ = collection.sequences_->reader();
  } else if (!collection.proteins_) {
    embeddings_.emplace(collection.database_, collection.names_);
  }
}

void Collection::Reader::look_ahead(std::int64_t bytes, const Ranks& ranks) {
  if (index_) index_->look_ahead(bytes, ranks);
}

io::Record Collection::Reader::next() {
  if (index_) return index_->next();
  std::optional<io::Record> record;
  if (sequences_) record = sequences_->next();
  if (profiles_) record = profiles_->next();
  if (embeddings_) record = embeddings_->next();
  if (collection_.proteins_) record = collection_.proteins_->record(seen_.records);
  if (record) seen_.add(*record);
  const io::Census& census = collection_.census_;
  if (!record || (seen_.records == census.records && seen_.digest != census.digest)) {
    refuse(collection_.database_.path, ": it changed during the search");
  }
  return std::move(*record);
}

void Collection::Reader::load(io::Record& record) {
  if (index_) index_->load(record);
  if (embeddings_ && record.vectors.empty()) embeddings_->load(record);
  if (!collection_.proteins_ || !record.vectors.empty() || !record.codes.empty()) return;
  keeps_codes_ ? collection_.proteins_->load_codes(record) : collection_.proteins_->load(record);
}

}  // namespace softsw::search_detail
