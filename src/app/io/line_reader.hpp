#pragma once

#include "app/io/input_file.hpp"

#include <cstdint>
#include <memory>
#include <string>
#include <string_view>

namespace softsw::io {

class Unpacker;

/// Reads text however it was saved: packed or not, as UTF-8 or as UTF-16 with a byte-order mark,
/// and with any line ending. Its Errors name the cause; the caller adds the file and the line.
class LineReader {
 public:
  static constexpr std::int64_t max_line_bytes = 1'000'000'000;

  explicit LineReader(const InputFile& file);
  /// For a part of a file that is neither packed nor in UTF-16.
  LineReader(InputFile file, const ByteRange& part);
  LineReader(LineReader&& other) noexcept;
  LineReader& operator=(LineReader&& other) noexcept;
  ~LineReader();

  /// Returns false at the end.
  bool next(std::string& line);

  /// The next line, if it is plain to see that it has only capital letters, as most of a sequence
  /// file's have. Otherwise it is empty, and the line is still to be read.
  std::string_view next_of_capitals();

  /// Refuses a file whose packing turns out damaged. No line can be read after it.
  void check_rest();

  /// Of the line that was last read, or that could not be, from 1.
  [[nodiscard]] std::int64_t number() const { return number_; }

  /// In a part of a file: where the line that was last read begins.
  [[nodiscard]] std::int64_t first_byte() const { return first_byte_; }

 private:
  std::string next_block();
  bool refill();
  void look_at_start(std::string_view start);
  std::string from_utf16(const std::string& block);

  /// Null for a part of a file.
  std::unique_ptr<Unpacker> bytes_;
  InputFile file_;
  ByteRange unread_{};
  std::int64_t first_byte_ = 0;
  /// Null unless the text is in UTF-16.
  std::shared_ptr<void> decoder_;
  /// The start of a character that the last block cut in two.
  std::string undecoded_;
  std::string text_;
  std::size_t position_ = 0;
  std::int64_t number_ = 0;
  bool has_begun_ = false;
  bool follows_return_ = false;
};

}  // namespace softsw::io
