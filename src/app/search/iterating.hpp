#pragma once

// A search in iterations. All but the last only gather members: hits that are sure enough for the
// next profile. A block's profiles follow from its members alone, so a checkpoint keeps just those.

#include "app/align/aligner.hpp"
#include "app/search/checkpoint.hpp"
#include "app/search/context.hpp"

#include <string>
#include <vector>

namespace softsw::search_detail {

inline constexpr std::int64_t most_iterations = 100;

/// What scans that gather have in place of the search's own settings, on which their members must
/// not depend.
struct Gatherer {
  Search request;
  align::Aligner aligner;
  Evalues evalues;
  Context context;

  Gatherer(const Context& of_search, const ChanceScores& chance, const LengthSets& lengths);
  Gatherer(const Gatherer&) = delete;
  Gatherer& operator=(const Gatherer&) = delete;
};

/// For Checkpoint::add_members. It is empty for a hit that would add nothing to its query.
std::string member_line(const RankedPair& hit, std::int64_t iteration,
                        const align::RecordPair& pair, const align::Aligned& aligned);

/// A block's queries as its next scan takes them.
struct Grown {
  /// Empty before any iteration is done.
  std::vector<io::Record> queries;
  /// Whether each has gained no member in its last iteration, and so is done with gathering.
  std::vector<bool> rests;
};

/// Collective. From the members of the state's finished iterations. Only rank 0 has a checkpoint.
Grown grown(const std::vector<io::Record>& seeds, const State& state, const Checkpoint* checkpoint,
            const Context& context);

}  // namespace softsw::search_detail
