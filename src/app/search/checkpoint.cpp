#include "app/search/checkpoint.hpp"

#include "app/align/report.hpp"
#include "app/io/digest.hpp"
#include "app/io/errors.hpp"
#include "app/io/input_file.hpp"
#include "app/io/output_files.hpp"
#include "app/io/sorted_lines.hpp"

#include <sys/file.h>
#include <sys/stat.h>
#include <unistd.h>

#include <algorithm>
#include <array>
#include <cinttypes>
#include <cstring>

namespace softsw::search_detail {
namespace {

constexpr std::int64_t part_bytes = 1 << 20;
constexpr const char* state_name = "/softsw-state";
constexpr const char* rows_name = "/softsw-rows";
constexpr const char* found_name = "/softsw-found";
constexpr const char* members_name = "/softsw-members";
constexpr const char* profiles_name = "/softsw-profiles";
/// A found line begins with its query, its score and its target, in so many hexadecimal digits.
constexpr int query_digits = 8;
constexpr int key_digits = query_digits + 16 + 16;

std::string read_whole(const std::string& path) {
  const io::InputFile file(path);
  std::string text;
  for (std::string part; !(part = file.read(std::int64_t(text.size()), part_bytes)).empty();)
    text += part;
  return text;
}

/// The rows are as private as the output may be.
io::ScratchFile open_in(const std::string& folder, const char* name) {
  if (folder.empty()) return io::ScratchFile::unnamed();
  io::about_file("the checkpoint " + folder, [&] {
    if (mkdir(folder.c_str(), 0700) != 0 && errno != EEXIST) io::refuse_with_errno("make");
  });
  return io::ScratchFile(folder + name);
}

bool is_absent(const std::string& path) {
  return access(path.c_str(), F_OK) != 0 && errno == ENOENT;
}

void append(const io::ScratchFile& file, Written& written, std::string_view bytes) {
  file.write(written.bytes, bytes);
  written = {written.bytes + std::int64_t(bytes.size()), io::digest(bytes, written.digest)};
}

void read_checked(const io::ScratchFile& file, const Written& written,
                  const std::function<void(std::string_view)>& take) {
  std::uint32_t digest = 0;
  for (std::int64_t done = 0; done < written.bytes; done += part_bytes) {
    const std::string part = file.read(done, std::min(part_bytes, written.bytes - done));
    digest = io::digest(part, digest);
    if (take) take(part);
  }
  if (digest != written.digest) refuse(file.name(), " is damaged");
}

}  // namespace

std::string found_line(const RankedPair& hit, std::string rows) {
  // With these flips, doubles fall as their bits rise. The sum turns -0 into 0.
  const double score = hit.score + 0.0;
  std::uint64_t bits = 0;
  std::memcpy(&bits, &score, sizeof bits);
  if (score >= 0) bits ^= ~std::uint64_t{0} >> 1;
  std::array<char, key_digits + 1> key{};
  std::snprintf(key.data(), key.size(), "%08" PRIx32 "%016" PRIx64 "%016" PRIx64,
                std::uint32_t(hit.query), bits, std::uint64_t(hit.target));
  std::replace(rows.begin(), rows.end() - 1, '\n', row_separator);
  return key.data() + rows;
}

void refuse_checkpoint(const std::string& folder, const std::string& cause) {
  refuse("the checkpoint ", folder, ": ", cause, ". Remove it to start afresh, or name another");
}

Checkpoint::Checkpoint(const std::string& folder)
    : folder_(folder),
      rows_(open_in(folder, rows_name)),
      found_(open_in(folder, found_name)),
      members_(open_in(folder, members_name)),
      profiles_(open_in(folder, profiles_name)) {
  // Some cluster file systems have no locks, and fail in other ways.
  if (flock(fileno(rows_.handle().get()), LOCK_EX | LOCK_NB) != 0 && errno == EWOULDBLOCK)
    refuse("the checkpoint ", folder, ": another search is using it");
}

Checkpoint::~Checkpoint() {
  if (folder_.empty()) return;
  if (!is_absent(folder_ + state_name)) {
    // A child that was forked meanwhile has the file open too, and would keep the lock.
    flock(fileno(rows_.handle().get()), LOCK_UN);
    return;
  }
  for (io::ScratchFile* file : {&rows_, &found_, &members_, &profiles_}) {
    unlink(file->name().c_str());
    // NFS keeps an open file in its folder.
    file->close();
  }
  rmdir(folder_.c_str());
}

std::string Checkpoint::load() const {
  if (folder_.empty() || is_absent(folder_ + state_name)) return {};
  try {
    std::string text = read_whole(folder_ + state_name);
    const State state = parse_state(text);
    read_checked(rows_, state.rows, {});
    read_checked(found_, state.found, {});
    read_checked(members_, state.members, {});
    read_checked(profiles_, state.profiles, {});
    return text;
  } catch (const Error& error) {
    refuse_checkpoint(folder_, error.what());
  }
}

void Checkpoint::save(const State& state) const {
  if (!folder_.empty()) {
    rows_.sync();
    found_.sync();
    if (state.members.bytes > 0) members_.sync();
    if (state.profiles.bytes > 0) profiles_.sync();
    io::OutputFiles files({folder_ + state_name}, {});
    files.write(folder_ + state_name, to_text(state));
    files.commit();
  }
  if (state.found.bytes == 0) found_.clear();
  if (state.members.bytes == 0) members_.clear();
}

void Checkpoint::add_found(State& state, std::string_view lines) const {
  append(found_, state.found, lines);
}

void Checkpoint::finish_block(State& state, HitColumns columns) const {
  std::string text;
  std::string query;
  const auto flush = [&] {
    std::replace(text.begin(), text.end(), row_separator, '\n');
    state.rows_done += std::count(text.begin(), text.end(), '\n');
    append(rows_, state.rows, text);
    text.clear();
  };
  io::each_sorted_line(found_, state.found.bytes, folder_, [&](const std::string& line) {
    const std::size_t first = text.size();
    text.append(line, key_digits);
    if (columns == HitColumns::paf && line.compare(0, query_digits, query) != 0) {
      align::mark_primary(text, first);
      query = line.substr(0, query_digits);
    }
    if (std::int64_t(text.size()) >= part_bytes) flush();
  });
  flush();
}

void Checkpoint::read_rows(const State& state,
                           const std::function<void(std::string_view)>& take) const {
  read_checked(rows_, state.rows, take);
}

void Checkpoint::add_members(State& state, std::string_view lines) const {
  append(members_, state.members, lines);
}

void Checkpoint::read_members(
    const State& state,
    const std::function<void(std::int64_t, std::int64_t, std::string_view)>& take) const {
  io::each_sorted_line(members_, state.members.bytes, folder_, [&](const std::string& line) {
    take(std::stoll(line.substr(0, query_digits), nullptr, 16),
         std::stoll(line.substr(key_digits - 16, 16), nullptr, 16),
         std::string_view(line).substr(key_digits, line.size() - key_digits - 1));
  });
}

void Checkpoint::add_profiles(State& state, std::string_view text) const {
  append(profiles_, state.profiles, text);
}

void Checkpoint::read_profiles(const State& state,
                               const std::function<void(std::string_view)>& take) const {
  read_checked(profiles_, state.profiles, take);
}

void Checkpoint::forget() const {
  if (!folder_.empty()) unlink((folder_ + state_name).c_str());
}

}  // namespace softsw::search_detail
