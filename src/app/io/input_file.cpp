#include "app/io/input_file.hpp"

#include "app/io/errors.hpp"
#include "app/io/scratch_file.hpp"

#include <unistd.h>

#include <algorithm>
#include <filesystem>
#include <utility>
#include <vector>

namespace softsw::io {
namespace {

std::shared_ptr<std::FILE> copy_of(std::FILE* stream) {
  const ScratchFile copy = ScratchFile::unnamed();
  std::vector<char> block(1 << 16);
  std::int64_t copied = 0;
  while (const std::size_t count = std::fread(block.data(), 1, block.size(), stream)) {
    copy.write(copied, {block.data(), count});
    copied += std::int64_t(count);
  }
  if (std::ferror(stream) != 0) refuse_with_errno("read");
  return copy.handle();
}

/// BGZF is gzip in blocks, each whole in itself, so only an empty last one shows that none is lost.
void check_bgzf(const InputFile& file) {
  constexpr std::int64_t empty_block_bytes = 28;
  std::int64_t bytes = 0;
  for (std::int64_t first = 0; first < file.size(); first += bytes) {
    const std::string header = file.read(first, 18);
    if (header.size() < 18 || header[3] != 4 || header.substr(12, 2) != "BC") return;
    bytes = 1 + std::uint8_t(header[16]) + 256 * std::uint8_t(header[17]);
  }
  if (bytes > empty_block_bytes) refuse("the BGZF data is cut short: its end marker is missing");
}

}  // namespace

InputFile::InputFile(const std::string& path) : name_(path == "-" ? standard_input : path) {
  file_ = about_file(name_, [&] {
    if (path == "-") return copy_of(stdin);
    std::error_code ignored;
    // Such as /dev/zero, which would fill the disk.
    const bool is_device = std::filesystem::is_character_file(path, ignored);
    std::FILE* opened = std::fopen(path.c_str(), "rb");
    if (opened == nullptr) refuse_with_errno("open");
    const std::shared_ptr<std::FILE> file(opened, [](std::FILE* owned) { std::fclose(owned); });
    const bool is_copied = is_device ? isatty(fileno(file.get())) != 0 : is_stream(path);
    return is_copied ? copy_of(file.get()) : file;
  });
  size_ = lseek(fileno(file_.get()), 0, SEEK_END);
  about_file(name_, [&] {
    if (read(0, 2) == "\x1f\x8b") check_bgzf(*this);
  });
}

InputFile::InputFile(std::string name, std::string text)
    : name_(std::move(name)),
      text_(std::make_shared<const std::string>(std::move(text))),
      size_(std::int64_t(text_->size())) {}

std::string InputFile::read(std::int64_t offset, std::size_t count) const {
  if (text_) return text_->substr(std::min(offset, size_), count);
  std::string bytes(count, '\0');
  const ssize_t received = pread(fileno(file_.get()), bytes.data(), count, offset);
  if (received < 0) refuse_with_errno("read");
  bytes.resize(received);
  return bytes;
}

bool InputFile::is_stream(const std::string& path) {
  std::error_code ignored;
  return path == "-" || std::filesystem::is_other(path, ignored);
}

}  // namespace softsw::io
