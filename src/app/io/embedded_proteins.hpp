#pragma once

// What Python's `embed` gives. docs/embeddings.md describes it.

#include "app/io/codebooks.hpp"
#include "app/io/sequence_file.hpp"

#include <cstdint>
#include <functional>
#include <optional>
#include <string>
#include <vector>

namespace softsw::io {

class EmbeddedProteins {
 public:
  /// Gives `count` values from the `first` on, of an array of positions x features, or of codes.
  using Values = std::function<std::vector<float>(std::int64_t first, std::int64_t count)>;

  /// `name` is for messages. With no `names`, the proteins are numbered from 0. The codebooks have
  /// no vectors unless the values are codes, and never the last feature's.
  EmbeddedProteins(std::string name, std::string model, bool are_queries,
                   std::vector<std::string> names, std::vector<std::string> letters,
                   Codebooks codebooks, Values values);

  /// The files that `path` stands for, as their prefix or as the .npy file, which comes first.
  /// None if it stands for no such files.
  static std::vector<std::string> files_of(const std::string& path);
  static EmbeddedProteins open(const std::string& path, bool are_queries);

  [[nodiscard]] const std::string& name() const { return name_; }
  /// Text that has the name or the folder of its language model in it.
  [[nodiscard]] const std::string& model() const { return model_; }
  [[nodiscard]] std::int64_t features() const { return codebooks_.features; }
  /// Null unless it is compact.
  [[nodiscard]] const Codebooks* codebooks() const {
    return codebooks_.vectors.empty() ? nullptr : &codebooks_;
  }
  [[nodiscard]] const Census& census() const { return census_; }
  [[nodiscard]] const std::vector<std::string>& letters() const { return letters_; }
  [[nodiscard]] std::string name_of(std::int64_t nth) const;

  /// It is named by its number, and has neither letters nor vectors. Nothing past the end.
  [[nodiscard]] std::optional<Record> record(std::int64_t nth) const;
  /// One of those as a sequence, with its own name.
  [[nodiscard]] Record lettered(const Record& record) const;
  /// Reads a record's vectors, with the last feature of this side.
  void load(Record& record) const;
  /// Reads its codes alone, if it is compact.
  void load_codes(Record& record) const;

 private:
  std::string name_;
  std::string model_;
  bool are_queries_;
  std::vector<std::string> names_;
  std::vector<std::string> letters_;
  Codebooks codebooks_;
  Values values_;
  std::vector<std::int64_t> starts_;
  Census census_;
};

}  // namespace softsw::io
