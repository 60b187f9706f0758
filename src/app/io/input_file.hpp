#pragma once

#include <cstdint>
#include <cstdio>
#include <memory>
#include <string>

namespace softsw::io {

/// A file that can be read many times, by several readers at once. A pipe, or standard input
/// ("-"), is first copied to a temporary file that has no name.
class InputFile {
 public:
  /// The name of "-".
  static constexpr const char* standard_input = "standard input";

  /// Its Errors name the file.
  explicit InputFile(const std::string& path);

  /// Text that is in memory.
  InputFile(std::string name, std::string text);

  /// For messages.
  [[nodiscard]] const std::string& name() const { return name_; }

  /// In bytes, when it was opened.
  [[nodiscard]] std::int64_t size() const { return size_; }

  /// Up to `count` bytes: none only at the end. An Error names only the cause.
  [[nodiscard]] std::string read(std::int64_t offset, std::size_t count) const;

  /// Whether it can be read but once.
  static bool is_stream(const std::string& path);

 private:
  std::string name_;
  /// It has one of these two.
  std::shared_ptr<std::FILE> file_;
  std::shared_ptr<const std::string> text_;
  std::int64_t size_ = 0;
};

struct ByteRange {
  std::int64_t first;
  std::int64_t end;
};

}  // namespace softsw::io
