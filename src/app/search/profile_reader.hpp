#pragma once

#include "app/io/line_reader.hpp"
#include "app/io/record.hpp"

#include <optional>

namespace softsw::search_detail {

/// Reads HMMER 3 and Stockholm, or any other file as one alignment. Its Errors name the file, the
/// line and the cause.
class ProfileReader {
 public:
  explicit ProfileReader(const io::InputFile& file);

  /// Whether the file is in one of those two formats.
  static bool knows(const io::InputFile& file);

  /// Nothing at the end.
  std::optional<io::Record> next();

 private:
  /// The next line that is not blank, without its indentation.
  std::optional<std::string> next_start();

  std::string file_name_;
  io::LineReader lines_;
  std::int64_t count_ = 0;
};

}  // namespace softsw::search_detail
