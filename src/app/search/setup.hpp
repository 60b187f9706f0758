#pragma once

// What a search settles before it begins.

#include "app/align/aligner.hpp"
#include "app/search/collection.hpp"
#include "app/search/state.hpp"

#include <softsw/search.hpp>

namespace softsw::search_detail {

/// The greatest E-value that is kept, if the search has those.
std::optional<double> evalue_of(const Search& request);

void check_request(const Search& request);

/// Refuses collections that do not go together, and a pair that would be too large.
align::Aligner aligner_for(const Search& request, const Collection& queries,
                           const Collection& targets);

Identity identity_of(const Search& request, const align::Scoring& scoring,
                     const Collection& queries, const Collection& targets);

}  // namespace softsw::search_detail
