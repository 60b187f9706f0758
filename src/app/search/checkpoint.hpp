#pragma once

#include "app/io/scratch_file.hpp"
#include "app/search/state.hpp"

#include <softsw/search.hpp>

#include <functional>
#include <string>
#include <string_view>

namespace softsw::search_detail {

/// A folder with a search's state, which is replaced whole, and with its rows, which grow. Whenever
/// a job dies, the state names only rows that are on the disk. Errors name the folder.
class Checkpoint {
 public:
  /// Makes the folder if need be, and keeps other jobs out of it. With no name, it holds only the
  /// rows, in temporary files.
  explicit Checkpoint(const std::string& folder);
  Checkpoint(const Checkpoint&) = delete;
  Checkpoint& operator=(const Checkpoint&) = delete;
  /// Removes a folder that has no state.
  ~Checkpoint();

  /// The state's text. It is empty if there is no state yet.
  [[nodiscard]] std::string load() const;
  void save(const State& state) const;

  /// Adds lines from `found_line` to the present block's.
  void add_found(State& state, std::string_view lines) const;
  /// Adds the block's rows, in order, to the finished ones, and counts them in the state.
  void finish_block(State& state, HitColumns columns) const;
  /// Gives the finished rows, in parts.
  void read_rows(const State& state, const std::function<void(std::string_view)>& take) const;

  /// The same for lines from `member_line`. Each comes back in order, as the query and the target
  /// that `found_line` was given, and its text without the newline.
  void add_members(State& state, std::string_view lines) const;
  void read_members(
      const State& state,
      const std::function<void(std::int64_t, std::int64_t, std::string_view)>& take) const;

  void add_profiles(State& state, std::string_view text) const;
  void read_profiles(const State& state, const std::function<void(std::string_view)>& take) const;

  void forget() const;

 private:
  std::string folder_;
  io::ScratchFile rows_;
  io::ScratchFile found_;
  io::ScratchFile members_;
  io::ScratchFile profiles_;
};

/// A pair's rows as one line, which sorts as text into the order of the output.
std::string found_line(const RankedPair& hit, std::string rows);

[[noreturn]] void refuse_checkpoint(const std::string& folder, const std::string& cause);

}  // namespace softsw::search_detail
