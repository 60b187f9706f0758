#pragma once

#include "io/input_file.hpp"

#include <zlib.h>

#include <cstdint>
#include <string>

namespace softsw::io {

/// A file's bytes, unpacked if it is one or more gzip streams.
class Unpacker {
 public:
  explicit Unpacker(InputFile file);
  Unpacker(const Unpacker&) = delete;
  Unpacker& operator=(const Unpacker&) = delete;
  ~Unpacker();

  /// The next block: empty only at the end.
  std::string next();

 private:
  std::string next_raw();
  /// Whether there is another stream. Archivers may pad the last with zeros.
  bool seek_stream();
  bool refill();

  InputFile file_;
  std::int64_t offset_ = 0;
  bool is_packed_;
  bool is_in_stream_ = false;
  std::string packed_;
  z_stream stream_{};
};

}  // namespace softsw::io
