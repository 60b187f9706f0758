#include "app/io/input_file.hpp"

#include "app/io/errors.hpp"

#include <unistd.h>
#include <zlib.h>

#include <cstdlib>
#include <filesystem>
#include <vector>

namespace softsw::io {
namespace {

std::shared_ptr<std::FILE> own(std::FILE* file, const std::string& action) {
  if (file == nullptr) refuse_with_errno(action);
  return {file, [](std::FILE* owned) { std::fclose(owned); }};
}

std::shared_ptr<std::FILE> copy_of(std::FILE* stream) {
  const char* chosen = std::getenv("TMPDIR");
  const std::string folder = chosen != nullptr && *chosen != '\0' ? chosen : "/tmp";
  const std::string action = "keep a copy in " + folder + " (TMPDIR) of";
  std::string path = folder + "/softsw-XXXXXX";
  const int descriptor = mkstemp(path.data());
  if (descriptor < 0) refuse_with_errno(action);
  unlink(path.c_str());
  auto copy = own(fdopen(descriptor, "w+b"), action);
  std::vector<char> block(1 << 16);
  while (const std::size_t count = std::fread(block.data(), 1, block.size(), stream)) {
    if (std::fwrite(block.data(), 1, count, copy.get()) != count) refuse_with_errno(action);
  }
  if (std::ferror(stream) != 0) refuse_with_errno("read");
  if (std::fflush(copy.get()) != 0) refuse_with_errno(action);
  return copy;
}

/// libarchive does not look at gzip's checksums, and would give a damaged file's wrong letters.
void check_gzip(std::FILE* file) {
  lseek(fileno(file), 0, SEEK_SET);
  const std::unique_ptr<gzFile_s, decltype(&gzclose)> packed(gzdopen(dup(fileno(file)), "rb"),
                                                             gzclose);
  if (!packed) refuse_with_errno("read");
  std::vector<char> block(1 << 16);
  while (gzread(packed.get(), block.data(), block.size()) > 0) continue;
  int status = Z_OK;
  gzerror(packed.get(), &status);
  if (status == Z_OK) return;
  refuse("the gzip data is ", (status == Z_BUF_ERROR ? "cut short" : "damaged"), ", by byte ",
         gzoffset(packed.get()));
}

}  // namespace

InputFile::InputFile(const std::string& path) : name_(path == "-" ? "standard input" : path) {
  file_ = about_file(name_, [&] {
    if (path == "-") return copy_of(stdin);
    std::error_code ignored;
    // Such as /dev/zero, which would fill the disk.
    const bool is_device = std::filesystem::is_character_file(path, ignored);
    auto file = own(std::fopen(path.c_str(), "rb"), "open");
    const bool is_copied = is_device ? isatty(fileno(file.get())) != 0 : is_stream(path);
    return is_copied ? copy_of(file.get()) : file;
  });
  size_ = lseek(fileno(file_.get()), 0, SEEK_END);
  about_file(name_, [&] {
    if (read(0, 2) == "\x1f\x8b") check_gzip(file_.get());
  });
}

std::string InputFile::read(std::int64_t offset, std::size_t count) const {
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
