#pragma once

// What Python's `embed` gives. docs/embeddings.md describes it.

#include "app/io/sequence_file.hpp"

#include <cstdint>
#include <functional>
#include <optional>
#include <string>
#include <vector>

namespace softsw::io {

class EmbeddedProteins {
 public:
  /// Gives `count` values from the `first` on, of an array of positions x features.
  using Values = std::function<std::vector<float>(std::int64_t first, std::int64_t count)>;

  /// `name` is for messages. With no `names`, the proteins are numbered from 0.
  EmbeddedProteins(std::string name, bool are_queries, std::vector<std::string> names,
                   std::vector<std::string> letters, std::int64_t features, Values values);

  /// The files that `path` stands for, as their prefix or as the .npy file, which comes first.
  /// None if it stands for no such files.
  static std::vector<std::string> files_of(const std::string& path);
  static EmbeddedProteins open(const std::string& path, bool are_queries);

  [[nodiscard]] const std::string& name() const { return name_; }
  [[nodiscard]] std::int64_t features() const { return features_; }
  [[nodiscard]] const Census& census() const { return census_; }
  [[nodiscard]] const std::vector<std::string>& letters() const { return letters_; }
  [[nodiscard]] std::string name_of(std::int64_t nth) const;

  /// It is named by its number, and has neither letters nor vectors. Nothing past the end.
  [[nodiscard]] std::optional<Record> record(std::int64_t nth) const;
  /// Reads a record's vectors, with the last feature of this side.
  void load(Record& record) const;

 private:
  std::string name_;
  bool are_queries_;
  std::vector<std::string> names_;
  std::vector<std::string> letters_;
  std::int64_t features_;
  Values values_;
  std::vector<std::int64_t> starts_;
  Census census_;
};

}  // namespace softsw::io
