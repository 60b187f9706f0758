#pragma once

#include <cstdint>
#include <cstdio>
#include <memory>
#include <string>
#include <string_view>

namespace softsw::io {

/// A file that softsw writes for itself, and reads back. Its Errors name it.
class ScratchFile {
 public:
  /// Opens it, or makes it. What it holds stays.
  explicit ScratchFile(const std::string& path);

  /// It has no name, so nothing is left however the process ends. By default it is in TMPDIR.
  static ScratchFile unnamed(const std::string& folder = {});

  void write(std::int64_t offset, std::string_view bytes) const;
  /// Refuses a file that ends too soon.
  [[nodiscard]] std::string read(std::int64_t offset, std::int64_t count) const;
  void sync() const;
  void clear() const;
  void close() { file_.reset(); }

  [[nodiscard]] const std::string& name() const { return name_; }
  [[nodiscard]] const std::shared_ptr<std::FILE>& handle() const { return file_; }

 private:
  ScratchFile(std::string name, int descriptor);

  std::string name_;
  std::shared_ptr<std::FILE> file_;
};

}  // namespace softsw::io
