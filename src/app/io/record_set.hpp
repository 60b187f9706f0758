#pragma once

#include "app/io/embedded_proteins.hpp"
#include "app/io/sequence_file.hpp"

#include <functional>
#include <memory>
#include <optional>

namespace softsw::io {

/// Queries or targets that have been opened: sequences, or else embedded proteins.
struct RecordSet {
  using Reader = std::function<Record()>;

  std::optional<SequenceFile> sequences;
  std::shared_ptr<const EmbeddedProteins> proteins = {};
  /// In place of both, for a search's queries: a file that may hold profiles, and is not yet read.
  std::optional<InputFile> unread = {};

  [[nodiscard]] const std::string& name() const {
    return unread ? unread->name() : sequences ? sequences->file.name() : proteins->name();
  }
  [[nodiscard]] const Census& census() const {
    return sequences ? sequences->census : proteins->census();
  }
  [[nodiscard]] std::int64_t features() const { return proteins ? proteins->features() : 0; }

  /// It gives the records in order, and must not be called past the last.
  [[nodiscard]] Reader reader() const {
    if (sequences) {
      return [file = std::make_shared<SequenceReader>(sequences->reader())] {
        return file->next_expected();
      };
    }
    return [all = proteins, nth = std::int64_t{0}]() mutable {
      Record record = all->record(nth++).value();
      all->load(record);
      return record;
    };
  }
};

}  // namespace softsw::io
