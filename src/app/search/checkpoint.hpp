#pragma once

#include "app/search/state.hpp"

#include <functional>
#include <optional>
#include <string>
#include <string_view>

namespace softsw::search_detail {

/// A folder with a search's state, which is replaced whole, and its finished rows, which grow.
/// Whenever a job dies, the state names only rows that are on the disk. Errors name the folder.
class Checkpoint {
 public:
  /// Makes the folder if need be, and keeps other jobs out of it. With no name, it is a temporary
  /// one that holds only the rows.
  explicit Checkpoint(const std::string& folder);
  Checkpoint(const Checkpoint&) = delete;
  Checkpoint& operator=(const Checkpoint&) = delete;
  /// Removes a folder that has no state.
  ~Checkpoint();

  /// Nothing if there is no state yet. Refuses that of another search.
  [[nodiscard]] std::optional<State> load(const Identity& identity) const;
  void save(const State& state) const;

  /// Adds a finished block's rows, and counts them in the state.
  void append_rows(State& state) const;
  /// Gives them all, in parts.
  void read_rows(const State& state, const std::function<void(std::string_view)>& take) const;

  void forget() const;

 private:
  bool is_temporary_;
  std::string folder_;
  std::string state_path_;
  std::string rows_path_;
  int rows_ = -1;
};

}  // namespace softsw::search_detail
