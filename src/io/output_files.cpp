#include "io/output_files.hpp"

#include <softsw/error.hpp>

#include <unistd.h>

#include <cerrno>
#include <cstdio>
#include <filesystem>
#include <set>
#include <system_error>

namespace softsw::io {
namespace {

namespace fs = std::filesystem;

[[noreturn]] void refuse_write(const std::string& path, int error) {
  throw Error(path + ": cannot write it: " + std::generic_category().message(error));
}

/// Follows links, so that a link is written through and not replaced.
fs::path place_of(const std::string& path) {
  std::error_code error;
  const fs::path place = fs::weakly_canonical(fs::absolute(path, error), error);
  return error ? fs::path(path) : place;
}

bool is_stream(const std::string& path) {
  std::error_code ignored;
  return fs::is_other(path, ignored);
}

}  // namespace

OutputFiles::OutputFiles(const std::vector<std::string>& paths,
                         const std::vector<std::string>& inputs) {
  std::set<fs::path> taken;
  for (const std::string& input : inputs) taken.insert(place_of(input));
  for (const std::string& path : paths) {
    if (is_stream(path)) continue;
    const fs::path place = place_of(path);
    std::error_code ignored;
    if (fs::is_directory(place, ignored)) refuse_write(path, EISDIR);
    if (access(place.parent_path().c_str(), W_OK | X_OK) != 0) refuse_write(path, errno);
    if (access(place.c_str(), W_OK) != 0 && errno != ENOENT) refuse_write(path, errno);
    if (!taken.insert(place).second) {
      throw Error(path + ": it is named twice, and writing it would lose the other's data");
    }
  }
}

OutputFiles::~OutputFiles() {
  for (const Pending& file : pending_) std::remove(file.temporary.c_str());
}

void OutputFiles::write(const std::string& path, const std::vector<std::string_view>& parts) {
  std::string target = path;
  if (!is_stream(path)) {
    const fs::path place = place_of(path);
    const auto name = ".softsw-" + std::to_string(getpid()) + "-" + std::to_string(pending_.size());
    target = place.parent_path() / name;
    pending_.push_back({target, place});
  }
  std::FILE* file = std::fopen(target.c_str(), "wb");
  if (file == nullptr) refuse_write(path, errno);
  int error = 0;
  for (const std::string_view part : parts) {
    if (!part.empty() && std::fwrite(part.data(), 1, part.size(), file) != part.size())
      error = errno;
  }
  if (std::fclose(file) != 0) error = errno;
  if (error != 0) refuse_write(path, error);
}

void OutputFiles::commit() {
  for (; !pending_.empty(); pending_.pop_back()) {
    const auto& [temporary, place] = pending_.back();
    if (std::rename(temporary.c_str(), place.c_str()) != 0) refuse_write(place, errno);
  }
}

}  // namespace softsw::io
