#pragma once

#include "app/io/line_reader.hpp"
#include "app/io/npy.hpp"
#include "app/io/record.hpp"

#include <softsw/search.hpp>

#include <cstdint>
#include <optional>
#include <vector>

namespace softsw::io {

void check_finite(const Record& record, std::int64_t features);

/// Reads packed embeddings record by record. Its Errors name the file.
class EmbeddingReader {
 public:
  /// `names` is the database's file of them, if it has one.
  EmbeddingReader(const Database& database, const std::optional<InputFile>& names);

  [[nodiscard]] std::int64_t features() const { return vectors_.header().shape[1]; }

  /// Without its vectors. Nothing at the end.
  std::optional<Record> next();

  /// Reads a record's vectors, which must be finite.
  void load(Record& record);

 private:
  std::int64_t next_length();
  std::optional<std::string> next_name();
  void check_end();

  const Database& database_;
  NpyReader vectors_;
  NpyReader lengths_;
  std::optional<LineReader> names_;
  std::vector<double> lengths_ahead_;
  std::int64_t records_ = 0;
  std::int64_t positions_ = 0;
};

}  // namespace softsw::io
