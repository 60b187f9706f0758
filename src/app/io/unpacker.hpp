#pragma once

#include "app/io/input_file.hpp"

#include <cstdint>
#include <memory>
#include <string>

struct archive;

namespace softsw::io {

/// A file's bytes, unpacked if it is in gzip, bzip2, xz or zstd.
class Unpacker {
 public:
  explicit Unpacker(InputFile file);
  Unpacker(const Unpacker&) = delete;
  Unpacker& operator=(const Unpacker&) = delete;

  /// The next block: empty only at the end.
  std::string next();

 private:
  void check(std::int64_t status) const;

  InputFile file_;
  std::int64_t offset_ = 0;
  /// libarchive reads from it.
  std::string packed_;
  std::unique_ptr<archive, int (*)(archive*)> archive_;
  bool is_empty_ = false;
};

}  // namespace softsw::io
