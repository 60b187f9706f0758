#include "app/io/output_files.hpp"

#include "app/io/input_file.hpp"
#include "app/io/memory.hpp"
#include "base/text.hpp"

#include <fcntl.h>
#include <sys/stat.h>
#include <unistd.h>

#include <algorithm>
#include <cerrno>
#include <cstdio>
#include <filesystem>
#include <random>
#include <set>
#include <system_error>

namespace softsw::io {
namespace {

namespace fs = std::filesystem;

[[noreturn]] void refuse_write(const std::string& path, int error) {
  refuse(path, ": cannot write it: ", std::generic_category().message(error));
}

/// Follows links, so that a link is written through and not replaced.
fs::path place_of(const std::string& path) {
  std::error_code error;
  const fs::path place = fs::weakly_canonical(fs::absolute(path, error), error);
  return error ? fs::path(path) : place;
}

/// A rename is not on the disk until its folder is. Some file systems cannot sync one.
void sync_folder_of(const std::string& path) {
  const int folder = ::open(place_of(path).parent_path().c_str(), O_RDONLY | O_CLOEXEC);
  const int error = folder < 0 || fsync(folder) == 0 ? 0 : errno;
  if (folder >= 0) close(folder);
  if (error != 0 && error != EINVAL && error != ENOTSUP) refuse_write(path, error);
}

/// Gives a new file those of the one that it will replace. Where the group cannot be kept, the
/// group's rights are not handed to another.
void keep_permissions(const std::string& path, int descriptor) {
  struct stat old {};
  if (stat(path.c_str(), &old) != 0) return;
  const bool keeps_group = fchown(descriptor, old.st_uid, old.st_gid) == 0 ||
                           fchown(descriptor, uid_t(-1), old.st_gid) == 0;
  fchmod(descriptor, old.st_mode & (keeps_group ? 0777 : 0707));
}

bool is_stream(const std::string& path) {
  return OutputFiles::is_standard_output(path) || InputFile::is_stream(path);
}

}  // namespace

std::vector<std::string> not_standard_output(std::vector<std::string> paths) {
  if (std::count(paths.begin(), paths.end(), "-") == 0) return paths;
  refuse("-: standard output has the table, so an array or a plot needs a file");
}

OutputFiles::OutputFiles(const std::vector<std::string>& paths,
                         const std::vector<std::string>& inputs) {
  std::set<fs::path> taken;
  for (const std::string& input : inputs)
    taken.insert(place_of(input == "-" ? "/dev/stdin" : input));
  for (const std::string& path : paths) {
    if (is_stream(path)) continue;
    const fs::path place = place_of(path);
    std::error_code ignored;
    if (fs::is_directory(place, ignored)) refuse_write(path, EISDIR);
    if (access(place.parent_path().c_str(), W_OK | X_OK) != 0) refuse_write(path, errno);
    if (access(place.c_str(), W_OK) != 0 && errno != ENOENT) refuse_write(path, errno);
    if (!taken.insert(place).second) {
      refuse(path, ": it is named twice, and writing it would lose the other's data");
    }
  }
}

OutputFiles::~OutputFiles() {
  for (const auto& [path, pending] : pending_) {
    std::fclose(pending.file);
    if (!pending.temporary.empty()) std::remove(pending.temporary.c_str());
  }
}

void OutputFiles::check_room(const std::string& path, double bytes) {
  std::error_code error;
  const auto room = double(fs::space(place_of(path).parent_path(), error).available);
  if (error || is_stream(path) || bytes <= room) return;
  refuse(path, ": it would take ", gigabytes(bytes), ", and its disk has ", gigabytes(room),
         " free");
}

/// Where the file system allows, the file has no name yet, so that a killed process leaves nothing.
OutputFiles::Pending OutputFiles::open(const std::string& path) {
  Pending pending;
  int descriptor = -1;
  if (is_standard_output(path)) {
    descriptor = dup(STDOUT_FILENO);  // To open it anew would lose a shell's >>.
  } else if (is_stream(path)) {
    descriptor = ::open(path.c_str(), O_WRONLY | O_CLOEXEC);
  } else {
    const fs::path folder = place_of(path).parent_path();
    pending.temporary = folder / (".softsw-" + std::to_string(std::random_device()()));
#ifdef O_TMPFILE
    if (access("/proc/self/fd", X_OK) == 0) {
      descriptor = ::open(folder.c_str(), O_TMPFILE | O_WRONLY | O_CLOEXEC, 0666);
    }
#endif
    if (descriptor < 0) {
      descriptor = ::open(pending.temporary.c_str(), O_CREAT | O_EXCL | O_WRONLY | O_CLOEXEC, 0666);
    }
  }
  if (descriptor >= 0 && !pending.temporary.empty()) keep_permissions(path, descriptor);
  if (descriptor >= 0) pending.file = fdopen(descriptor, "wb");
  if (pending.file == nullptr) refuse_write(path, errno);
  return pending;
}

void OutputFiles::write(const std::string& path, std::string_view bytes) {
  if (pending_.count(path) == 0) pending_[path] = open(path);
  if (!bytes.empty() && std::fwrite(bytes.data(), bytes.size(), 1, pending_[path].file) != 1) {
    refuse_write(path, errno);
  }
}

void OutputFiles::commit() {
  for (const auto& [path, pending] : pending_) {
    if (std::fflush(pending.file) != 0) refuse_write(path, errno);
    if (pending.temporary.empty()) continue;
    const char* name = pending.temporary.c_str();
    const std::string handle = "/proc/self/fd/" + std::to_string(fileno(pending.file));
    if (fsync(fileno(pending.file)) != 0 ||
        (access(name, F_OK) != 0 &&
         linkat(AT_FDCWD, handle.c_str(), AT_FDCWD, name, AT_SYMLINK_FOLLOW) != 0)) {
      refuse_write(path, errno);
    }
  }
  for (const auto& [path, pending] : pending_) {
    if (pending.temporary.empty()) continue;
    if (std::rename(pending.temporary.c_str(), place_of(path).c_str()) != 0)
      refuse_write(path, errno);
    sync_folder_of(path);
  }
}

}  // namespace softsw::io
