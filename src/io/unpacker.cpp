#include "io/unpacker.hpp"

#include <softsw/error.hpp>

#include <new>
#include <utility>

namespace softsw::io {
namespace {

constexpr std::size_t block_bytes = 1 << 16;
constexpr int gzip_window = 16 + MAX_WBITS;

}  // namespace

Unpacker::Unpacker(InputFile file)
    : file_(std::move(file)), is_packed_(file_.read(0, 2) == "\x1f\x8b") {
  if (is_packed_ && inflateInit2(&stream_, gzip_window) != Z_OK) throw std::bad_alloc();
}

Unpacker::~Unpacker() {
  if (is_packed_) inflateEnd(&stream_);
}

std::string Unpacker::next_raw() {
  std::string block = file_.read(offset_, block_bytes);
  offset_ += std::int64_t(block.size());
  return block;
}

bool Unpacker::refill() {
  if (stream_.avail_in > 0) return true;
  packed_ = next_raw();
  stream_.next_in = reinterpret_cast<Bytef*>(packed_.data());
  stream_.avail_in = uInt(packed_.size());
  return !packed_.empty();
}

bool Unpacker::seek_stream() {
  for (; refill() && *stream_.next_in == 0; --stream_.avail_in) ++stream_.next_in;
  is_in_stream_ = stream_.avail_in > 0;
  inflateReset(&stream_);
  return is_in_stream_;
}

std::string Unpacker::next() {
  if (!is_packed_) return next_raw();
  std::string block(block_bytes, '\0');
  stream_.next_out = reinterpret_cast<Bytef*>(block.data());
  stream_.avail_out = uInt(block.size());
  while (stream_.avail_out == block.size() && (is_in_stream_ || seek_stream())) {
    refill();
    const int status = inflate(&stream_, Z_NO_FLUSH);
    if (status == Z_BUF_ERROR) throw Error("the gzip data is cut short");
    if (status != Z_OK && status != Z_STREAM_END) {
      throw Error(std::string("the gzip data is damaged: ") +
                  (stream_.msg != nullptr ? stream_.msg : zError(status)));
    }
    is_in_stream_ = status == Z_OK;
  }
  block.resize(block.size() - stream_.avail_out);
  return block;
}

}  // namespace softsw::io
