#pragma once

// A plain FASTA file, parsed by all ranks and their threads together. Each takes a range of its
// bytes, from the start of a record.

#include "app/io/sequence_file.hpp"
#include "app/search/ranks.hpp"

#include <cstdint>
#include <deque>
#include <optional>

namespace softsw::search_detail {

/// Collective. Nothing if one rank alone would read it otherwise, or if it has a fault: then every
/// rank must read all of it.
std::optional<io::SequenceFile> open_together(const io::InputFile& file, const Ranks& ranks,
                                              const std::string& backend);

/// Tells every rank where the records lie and how long they are, so that each loads only its own. A
/// rank that is alone keeps them whole.
class RecordIndex {
 public:
  /// The file must be one that `open_together` gave.
  RecordIndex(const io::SequenceFile& file, std::string backend)
      : file_(file), backend_(std::move(backend)) {}

  /// Collective. Lists records until they have so many bytes, or the file ends.
  void look_ahead(std::int64_t bytes, const Ranks& ranks);

  [[nodiscard]] bool has_next() const { return !ahead_.empty(); }
  /// It may lack its name and letters.
  io::Record next();
  void load(io::Record& record) const;

 private:
  struct Entry {
    std::int64_t first_byte;
    std::int64_t length;
  };

  /// This rank's part of the bytes from `first` to those listed. A rank that is alone keeps the
  /// records, and returns none.
  std::vector<Entry> read_share(std::int64_t first, const Ranks& ranks, io::Census& census);

  const io::SequenceFile& file_;
  std::string backend_;
  std::deque<io::Record> ahead_;
  std::int64_t listed_bytes_ = 0;
  io::Census listed_;
};

}  // namespace softsw::search_detail
