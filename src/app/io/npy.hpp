#pragma once

#include "app/io/npy_header.hpp"

#include <cstddef>
#include <cstdint>
#include <cstdio>
#include <memory>
#include <string>
#include <vector>

namespace softsw::io {

/// Reads one array of real numbers from a .npy file or pipe. Its Errors name the cause; the caller
/// adds the file's name.
class NpyReader {
 public:
  /// Reads the header.
  explicit NpyReader(const std::string& path);

  [[nodiscard]] const NpyHeader& header() const { return header_; }

  /// Reads the values, as float or double and in C order. Call it once.
  template <class Real>
  std::vector<Real> read_values();

  /// Some of the values, in the order of the file, which must not be a pipe.
  template <class Real>
  std::vector<Real> read_range(std::int64_t first, std::int64_t count);

 private:
  struct Closer {
    void operator()(std::FILE* file) const { std::fclose(file); }
  };

  /// Up to `count` bytes: fewer only at the end of the file.
  std::string read_bytes(std::size_t count);
  std::string read_header_text();
  [[noreturn]] void refuse_size(std::int64_t data_bytes) const;

  std::unique_ptr<std::FILE, Closer> file_;
  NpyHeader header_;
  std::int64_t count_ = 0;
  std::int64_t data_offset_ = 0;
};

}  // namespace softsw::io
