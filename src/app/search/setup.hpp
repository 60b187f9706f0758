#pragma once

// What a search settles before it begins.

#include "app/align/aligner.hpp"
#include "app/search/collection.hpp"
#include "app/search/state.hpp"

#include <softsw/search.hpp>

namespace softsw::search_detail {

/// Checks a request, and gives it its `rank`. It then has an `evalue` just if it is ranked by that,
/// and a `top` just if its lists may be cut.
Search settled(Search request);

/// Whether it has a setting that only E-values can serve.
bool asks_for_evalues(const Search& request);

/// Refuses collections that do not go together, and a pair that would be too large. DNA is
/// searched on `usual_strand` unless the request has one.
align::Aligner aligner_for(const Search& request, const Collection& queries,
                           const Collection& targets, std::optional<Strand> usual_strand);

Identity identity_of(const Search& request, const align::Method& method, const Collection& queries,
                     const Collection& targets);

}  // namespace softsw::search_detail
