#pragma once

#include "base/text.hpp"

#include <zlib.h>

#include <functional>
#include <new>
#include <string>
#include <utility>

namespace softsw::io {

/// Unpacks gzip. libarchive would ignore its checksums, and give a damaged file's wrong letters.
class Gunzip {
 public:
  /// `read` gives the next packed bytes, and none at the end.
  explicit Gunzip(std::function<std::string()> read) : read_(std::move(read)) {
    constexpr int with_gzip_header = 16;
    if (inflateInit2(&stream_, MAX_WBITS + with_gzip_header) != Z_OK) throw std::bad_alloc();
  }
  Gunzip(const Gunzip&) = delete;
  Gunzip& operator=(const Gunzip&) = delete;
  ~Gunzip() { inflateEnd(&stream_); }

  static bool begins(const std::string& bytes) { return bytes.rfind("\x1f\x8b", 0) == 0; }

  /// So many bytes: fewer only at the end.
  std::string next(std::size_t count) {
    std::string block(count, '\0');
    stream_.next_out = reinterpret_cast<Bytef*>(block.data());
    stream_.avail_out = uInt(count);
    while (stream_.avail_out > 0 && has_input()) {
      const int status = inflate(&stream_, Z_NO_FLUSH);
      if (status != Z_OK && status != Z_STREAM_END) refuse_data("damaged");
      // Files that were joined have a member each.
      if (status == Z_STREAM_END) inflateReset(&stream_);
    }
    block.resize(count - stream_.avail_out);
    return block;
  }

 private:
  [[noreturn]] void refuse_data(const char* fault) const {
    refuse("the gzip data is ", fault, ", by byte ", bytes_read_ - stream_.avail_in);
  }

  bool has_input() {
    const bool is_in_member = stream_.total_in > 0;
    for (;; --stream_.avail_in, ++stream_.next_in) {
      if (stream_.avail_in == 0) {
        packed_ = read_();
        bytes_read_ += packed_.size();
        stream_.next_in = reinterpret_cast<Bytef*>(packed_.data());
        stream_.avail_in = uInt(packed_.size());
      }
      if (packed_.empty() && is_in_member) refuse_data("cut short");
      // Archivers pad with zeros.
      if (packed_.empty() || is_in_member || *stream_.next_in != 0) return !packed_.empty();
    }
  }

  std::function<std::string()> read_;
  std::string packed_;
  std::size_t bytes_read_ = 0;
  z_stream stream_{};
};

}  // namespace softsw::io
