#include "app/search/collection.hpp"

#include "app/io/digest.hpp"
#include "base/text.hpp"

namespace softsw::search_detail {

Collection::Collection(const Database& database, const Ranks& ranks) : database_(database) {
  std::uint64_t own_digest = 0;
  ranks.together([&] {
    for (const std::string& path : {database.path, database.names.value_or("")}) {
      if (ranks.size() > 1 && io::InputFile::is_stream(path)) {
        refuse(path, ": every rank reads the input, so it must be a file, not a pipe");
      }
    }
    if (database.lengths) {
      own_digest = check_embeddings(ranks);
      return;
    }
    if (database.names)
      refuse(*database.names, ": names are for embeddings, which need lengths too");
    sequences_ = io::SequenceFile::open(database.path);
    census_ = sequences_->census;
  });
  for (const std::uint64_t digest : ranks.from_all(own_digest)) vectors_digest_ += digest;
}

std::uint64_t Collection::check_embeddings(const Ranks& ranks) {
  if (database_.names) names_.emplace(*database_.names);
  io::EmbeddingReader reader(database_, names_);
  features_ = reader.features();
  std::uint64_t sum = 0;
  while (auto record = reader.next()) {
    const bool is_own = census_.records % ranks.size() == ranks.rank();
    census_.add(*record);
    if (!is_own) continue;
    reader.load(*record);
    sum += io::digest(to_bytes(record->vectors), census_.digest);
  }
  return sum;
}

std::string Collection::fingerprint() const {
  std::string text = std::to_string(census_.records) + " records, " +
                     std::to_string(census_.positions) + " positions, ";
  if (features_ > 0) text += std::to_string(features_) + " features, ";
  return text + "checksum " + std::to_string(census_.digest + vectors_digest_);
}

Collection::Reader::Reader(const Collection& collection) : collection_(collection) {
  if (collection.sequences_) {
    sequences_.emplace(collection.sequences_->file);
  } else {
    embeddings_.emplace(collection.database_, collection.names_);
  }
}

io::Record Collection::Reader::next() {
  auto record = sequences_ ? sequences_->next() : embeddings_->next();
  if (record) seen_.add(*record);
  const io::Census& census = collection_.census_;
  if (!record || (seen_.records == census.records && seen_.digest != census.digest)) {
    refuse(collection_.database_.path, ": it changed during the search");
  }
  return std::move(*record);
}

void Collection::Reader::load(io::Record& record) {
  if (embeddings_ && record.vectors.empty()) embeddings_->load(record);
}

}  // namespace softsw::search_detail
