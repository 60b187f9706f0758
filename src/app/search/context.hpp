#pragma once

#include "app/align/aligner.hpp"
#include "app/search/collection.hpp"
#include "app/search/evalues.hpp"
#include "app/search/ranks.hpp"

#include <softsw/search.hpp>

namespace softsw::search_detail {

/// What all blocks of a search share.
struct Context {
  const Search& request;
  const Ranks& ranks;
  const Collection& queries;
  const Collection& targets;
  const align::Aligner& aligner;
  /// Null unless the search has E-values. For letters, the two are the same.
  const Judge* judge;
  const Evalues* evalues;
  /// The threads of a rank, as all ranks assume them.
  int threads;
};

}  // namespace softsw::search_detail
