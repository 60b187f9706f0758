#pragma once

// What a search settles before it begins.

#include "app/align/aligner.hpp"
#include "app/search/collection.hpp"
#include "app/search/state.hpp"

#include <softsw/search.hpp>

namespace softsw::search_detail {

/// What a caller has opened already. The request's paths then only name these.
struct Opened {
  io::RecordSet queries;
  io::RecordSet targets;
};

/// Opens each side that is the files of `embed`, and gives it the path of its array.
void open_proteins(Search& request, Opened& opened);

/// Checks a request, and gives it its `rank`. It then has an `evalue` just if it is ranked by that,
/// and a `top` just if its lists may be cut.
Search settled(Search request, const Opened& opened);

/// A Search cannot tell a model that a user named from its default, and only the first is ranked by
/// score. `is_given` takes an option's name, with dashes.
void rank_named_model(Search& request, const std::function<bool(const std::string&)>& is_given);

/// Whether any query is a profile, or may come to be one.
inline bool uses_profiles(const Search& request, const Collection& queries) {
  return queries.has_profiles() || request.iterations > 1 || request.save_profile;
}

/// Refuses collections that do not go together, and a pair that would be too large. DNA is
/// searched on `usual_strand` unless the request has one.
align::Aligner aligner_for(const Search& request, const Collection& queries,
                           const Collection& targets, std::optional<Strand> usual_strand);

Identity identity_of(const Search& request, const align::Method& method, const Collection& queries,
                     const Collection& targets);

}  // namespace softsw::search_detail
