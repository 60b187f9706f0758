#pragma once

#include "app/io/embedding_reader.hpp"
#include "app/io/record_set.hpp"
#include "app/search/profile_reader.hpp"
#include "app/search/shared_reading.hpp"

#include <softsw/search.hpp>

#include <cstdint>
#include <optional>
#include <string>

namespace softsw::search_detail {

/// The queries or the targets, checked from end to end.
class Collection {
 public:
  /// Whether a file is read as profiles.
  enum class Profiles { never, by_format, always };

  /// Collective. Unless `opened` has the records, it opens the database's files, on the host's
  /// threads for that back end.
  Collection(const Database& database, const io::RecordSet& opened, const Ranks& ranks,
             std::string backend, Profiles profiles = Profiles::never);

  [[nodiscard]] bool has_profiles() const { return has_profiles_; }
  /// Null for embeddings. For profiles, it tells of their letters.
  [[nodiscard]] const io::SequenceFile* sequences() const {
    return sequences_ ? &*sequences_ : nullptr;
  }
  /// Null unless they come from `embed`.
  [[nodiscard]] const io::EmbeddedProteins* proteins() const { return proteins_.get(); }
  /// Null unless they are compact.
  [[nodiscard]] const io::Codebooks* codebooks() const {
    return proteins_ ? proteins_->codebooks() : nullptr;
  }
  /// 0 for sequences.
  [[nodiscard]] std::int64_t features() const { return features_; }
  [[nodiscard]] const io::Census& census() const { return census_; }
  /// The same for the same records, however they were saved.
  [[nodiscard]] std::string fingerprint() const;

  /// Reads the records in order.
  class Reader {
   public:
    /// The ranks read targets together, and each gets the letters of only those that it loads.
    /// Compact ones keep their codes.
    Reader(const Collection& collection, bool are_targets);

    /// Collective. Then there is a next record, unless the file has ended.
    void look_ahead(std::int64_t bytes, const Ranks& ranks);
    [[nodiscard]] bool has_next() const { return !index_ || index_->has_next(); }
    /// It may be no more than its length, until it is loaded.
    io::Record next();
    void load(io::Record& record);

   private:
    const Collection& collection_;
    bool keeps_codes_;
    std::optional<RecordIndex> index_;
    std::optional<io::SequenceReader> sequences_;
    std::optional<ProfileReader> profiles_;
    std::optional<io::EmbeddingReader> embeddings_;
    io::Census seen_;
  };

 private:
  /// The ranks take turns to check the vectors. Returns the sum of the digests of this one's.
  std::uint64_t check_embeddings(const Ranks& ranks);

  /// Gives the file of sequences, unless it was checked already. One of profiles is checked here.
  std::optional<io::InputFile> letters_to_check(const io::RecordSet& opened, Profiles profiles);
  void check_profiles(const io::InputFile& file);

  const Database& database_;
  std::string backend_;
  std::optional<io::SequenceFile> sequences_;
  std::shared_ptr<const io::EmbeddedProteins> proteins_;
  bool can_be_shared_ = false;
  bool has_profiles_ = false;
  std::optional<io::InputFile> names_;
  io::Census census_;
  std::int64_t features_ = 0;
  /// Or of the profiles.
  std::uint64_t vectors_digest_ = 0;
};

}  // namespace softsw::search_detail
