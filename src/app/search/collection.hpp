#pragma once

#include "app/io/embedding_reader.hpp"
#include "app/io/sequence_file.hpp"
#include "app/search/ranks.hpp"

#include <softsw/search.hpp>

#include <cstdint>
#include <optional>
#include <string>

namespace softsw::search_detail {

/// The queries or the targets, checked from end to end.
class Collection {
 public:
  /// Collective.
  Collection(const Database& database, const Ranks& ranks);

  /// Null for embeddings.
  [[nodiscard]] const io::SequenceFile* sequences() const {
    return sequences_ ? &*sequences_ : nullptr;
  }
  /// 0 for sequences.
  [[nodiscard]] std::int64_t features() const { return features_; }
  [[nodiscard]] const io::Census& census() const { return census_; }
  /// The same for the same records, however they were saved.
  [[nodiscard]] std::string fingerprint() const;

  /// Reads the records in order.
  class Reader {
   public:
    explicit Reader(const Collection& collection);

    /// Without any vectors.
    io::Record next();
    void load(io::Record& record);

   private:
    const Collection& collection_;
    std::optional<io::SequenceReader> sequences_;
    std::optional<io::EmbeddingReader> embeddings_;
    io::Census seen_;
  };

 private:
  /// The ranks take turns to check the vectors. Returns the sum of the digests of this one's.
  std::uint64_t check_embeddings(const Ranks& ranks);

  const Database& database_;
  std::optional<io::SequenceFile> sequences_;
  std::optional<io::InputFile> names_;
  io::Census census_;
  std::int64_t features_ = 0;
  std::uint64_t vectors_digest_ = 0;
};

}  // namespace softsw::search_detail
