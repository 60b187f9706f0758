#include "app/search/checkpoint.hpp"

#include "app/io/digest.hpp"
#include "app/io/errors.hpp"
#include "app/io/input_file.hpp"
#include "app/io/output_files.hpp"

#include <fcntl.h>
#include <sys/file.h>
#include <sys/stat.h>
#include <unistd.h>

#include <algorithm>
#include <filesystem>

namespace softsw::search_detail {
namespace {

constexpr std::int64_t part_bytes = 1 << 20;

std::string read_whole(const std::string& path) {
  const io::InputFile file(path);
  std::string text;
  for (std::string part; !(part = file.read(std::int64_t(text.size()), part_bytes)).empty();)
    text += part;
  return text;
}

std::string new_temporary_folder() {
  std::string path = std::filesystem::temp_directory_path() / "softsw-XXXXXX";
  io::about_file(path, [&] {
    if (mkdtemp(path.data()) == nullptr) io::refuse_with_errno("make");
  });
  return path;
}

}  // namespace

Checkpoint::Checkpoint(const std::string& folder)
    : is_temporary_(folder.empty()),
      folder_(is_temporary_ ? new_temporary_folder() : folder),
      state_path_(folder_ + "/softsw-state"),
      rows_path_(folder_ + "/softsw-rows") {
  io::about_file("the checkpoint " + folder_, [&] {
    if (mkdir(folder_.c_str(), 0777) != 0 && errno != EEXIST) io::refuse_with_errno("make");
    rows_ = open(rows_path_.c_str(), O_CREAT | O_RDWR | O_CLOEXEC, 0666);
    if (rows_ < 0) io::refuse_with_errno("write");
    // Some cluster file systems have no locks, and fail in other ways.
    if (flock(rows_, LOCK_EX | LOCK_NB) == 0 || errno != EWOULDBLOCK) return;
    close(rows_);
    refuse("another search is using it");
  });
}

Checkpoint::~Checkpoint() {
  const bool is_unused = access(state_path_.c_str(), F_OK) != 0 && errno == ENOENT;
  if (is_unused) unlink(rows_path_.c_str());
  close(rows_);
  if (is_unused) rmdir(folder_.c_str());
}

std::optional<State> Checkpoint::load(const Identity& identity) const {
  if (access(state_path_.c_str(), F_OK) != 0 && errno == ENOENT) return {};
  try {
    State state = parse_state(read_whole(state_path_));
    const std::string changed = difference(state.identity, identity);
    if (!changed.empty()) refuse("it was made with other ", changed);
    read_rows(state, [](std::string_view /*part*/) {});
    return state;
  } catch (const Error& error) {
    refuse("the checkpoint ", folder_, ": ", error.what(),
           ". Remove it to start afresh, or name another");
  }
}

void Checkpoint::save(const State& state) const {
  if (is_temporary_) return;
  io::OutputFiles files({state_path_}, {});
  files.write(state_path_, to_text(state));
  files.commit();
}

void Checkpoint::append_rows(State& state) const {
  std::string text;
  for (const std::string& rows : state.rows) text += rows.empty() ? "" : rows + '\n';
  std::replace(text.begin(), text.end(), row_separator, '\n');
  io::about_file(rows_path_, [&] {
    for (std::size_t done = 0; done < text.size();) {
      const ssize_t written =
          pwrite(rows_, &text[done], text.size() - done, state.row_bytes + std::int64_t(done));
      if (written < 0) io::refuse_with_errno("write");
      done += written;
    }
    if (fsync(rows_) != 0) io::refuse_with_errno("write");
  });
  state.row_bytes += std::int64_t(text.size());
  state.row_digest = io::digest(text, state.row_digest);
}

void Checkpoint::read_rows(const State& state,
                           const std::function<void(std::string_view)>& take) const {
  std::uint32_t digest = 0;
  for (std::int64_t done = 0; done < state.row_bytes; done += part_bytes) {
    std::string part(std::min(part_bytes, state.row_bytes - done), '\0');
    if (pread(rows_, part.data(), part.size(), done) != ssize_t(part.size()))
      refuse(rows_path_, " is cut short");
    digest = io::digest(part, digest);
    take(part);
  }
  if (digest != state.row_digest) refuse(rows_path_, " is damaged");
}

void Checkpoint::forget() const { unlink(state_path_.c_str()); }

}  // namespace softsw::search_detail
