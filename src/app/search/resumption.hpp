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

}  // namespace softsw::search_detail
