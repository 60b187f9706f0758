#pragma once

// How a stored state fits the search that takes it up, whichever release stored it.

#include "app/search/state.hpp"

#include <softsw/search.hpp>

#include <optional>
#include <string>
#include <vector>

namespace softsw::search_detail {

class Resumption {
 public:
  /// Drops the work that today's results could not go on from. The request must be settled.
  Resumption(State stored, const Search& request);

  /// A table goes on in the columns that it has begun with.
  [[nodiscard]] HitColumns columns() const { return columns_; }
  [[nodiscard]] std::optional<Strand> usual_strand() const;

  /// Embedded proteins used to be searched for `top` + 1 hits with their own, which was then
  /// dropped. If the state is of such a search, this makes the request so, and returns its `top` as
  /// it was.
  std::optional<std::int64_t> keep_self_hits(Search& request) const;

  /// Refuses the state of another search.
  [[nodiscard]] State state_for(const Identity& identity);

  /// What a user should be told of all this.
  [[nodiscard]] const std::vector<std::string>& notes() const { return notes_; }

 private:
  [[nodiscard]] bool has_work() const { return state_.queries_done + state_.block_queries > 0; }
  [[nodiscard]] bool has(const std::string& label, const std::string& value) const;
  /// Takes today's value of a setting, or its absence, in place of the stored one.
  void adopt(const Identity& identity, const std::string& label);

  State state_;
  HitColumns columns_;
  bool has_evalues_;
  bool names_strand_;
  std::vector<std::string> notes_;
};

/// Cuts the rows of such a search.
class SelfHitFilter {
 public:
  explicit SelfHitFilter(std::int64_t top) : top_(top) {}

  /// It must be given the rows in order.
  bool keeps(const std::string& row);

 private:
  std::int64_t top_;
  std::string query_;
  std::string target_;
  std::int64_t targets_ = 0;
};

}  // namespace softsw::search_detail
