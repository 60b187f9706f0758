#pragma once

#include "app/search/ranks.hpp"
#include "app/search/setup.hpp"

#include <softsw/search.hpp>

#include <memory>
#include <optional>
#include <string>

namespace softsw::search_detail {

/// A search that has begun. Its calls are collective, and none may follow one that has thrown.
class Rounds {
 public:
  virtual ~Rounds() = default;

  /// Runs a round. There is a summary if that was the last, or if `should_stop` said so.
  virtual std::optional<SearchSummary> run_next() = 0;
  /// Brings the checkpoint up to date.
  virtual void save() = 0;
};

/// Collective. If there is a `table`, it gets what would go to the request's output.
std::unique_ptr<Rounds> begin(const Search& request, const Ranks& ranks, Opened opened = {},
                              std::string* table = nullptr);

/// Collective.
SearchSummary run(const Search& request, const Ranks& ranks);

}  // namespace softsw::search_detail
