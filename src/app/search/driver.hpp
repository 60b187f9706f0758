#pragma once

#include "app/search/ranks.hpp"

#include <softsw/search.hpp>

namespace softsw::search_detail {

/// Collective.
SearchSummary run(const Search& request, const Ranks& ranks);

}  // namespace softsw::search_detail
