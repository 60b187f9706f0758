#include "app/io/scratch_file.hpp"

#include "app/io/errors.hpp"

#include <fcntl.h>
#include <unistd.h>

#include <cstdlib>
#include <utility>

namespace softsw::io {
namespace {

void check(bool is_done, const std::string& name, const char* action) {
  if (!is_done) about_file(name, [&] { refuse_with_errno(action); });
}

}  // namespace

ScratchFile::ScratchFile(std::string name, int descriptor) : name_(std::move(name)) {
  std::FILE* file = descriptor < 0 ? nullptr : fdopen(descriptor, "r+b");
  check(file != nullptr, name_, "write");
  file_ = {file, [](std::FILE* owned) { std::fclose(owned); }};
}

ScratchFile::ScratchFile(const std::string& path)
    : ScratchFile(path, open(path.c_str(), O_CREAT | O_RDWR | O_CLOEXEC, 0666)) {}

ScratchFile ScratchFile::unnamed(const std::string& folder) {
  const char* chosen = std::getenv("TMPDIR");
  const std::string usual = chosen != nullptr && *chosen != '\0' ? chosen : "/tmp";
  const std::string name = "a temporary file in " + (folder.empty() ? usual + " (TMPDIR)" : folder);
  std::string path = (folder.empty() ? usual : folder) + "/softsw-XXXXXX";
  const int descriptor = mkstemp(path.data());
  if (descriptor >= 0) unlink(path.c_str());
  return {name, descriptor};
}

void ScratchFile::write(std::int64_t offset, std::string_view bytes) const {
  while (!bytes.empty()) {
    const ssize_t written = pwrite(fileno(file_.get()), bytes.data(), bytes.size(), offset);
    check(written >= 0, name_, "write");
    bytes.remove_prefix(written);
    offset += written;
  }
}

std::string ScratchFile::read(std::int64_t offset, std::int64_t count) const {
  std::string bytes(count, '\0');
  const ssize_t received = pread(fileno(file_.get()), bytes.data(), bytes.size(), offset);
  check(received >= 0, name_, "read");
  if (received != count) refuse(name_, " is cut short");
  return bytes;
}

void ScratchFile::sync() const { check(fsync(fileno(file_.get())) == 0, name_, "write"); }

void ScratchFile::clear() const { check(ftruncate(fileno(file_.get()), 0) == 0, name_, "write"); }

}  // namespace softsw::io
