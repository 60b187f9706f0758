#pragma once

// The reverse strand is aligned as the query's reverse complement, against the target as it is.

#include "app/align/aligner.hpp"

#include <functional>

namespace softsw::align {

inline bool has_strands(const Scoring& scoring) {
  return scoring.table && scoring.table->alphabet() == Alphabet::nucleotide;
}

/// With ambiguity codes. A becomes U in a record that has U and no T.
io::Record reverse_complement(const io::Record& record);

/// A pair's query on the strands of its hits.
class AlignedQuery {
 public:
  AlignedQuery(const RecordPair& pair, const Aligned& aligned) : given_(*pair.query) {
    const auto is_reverse = [](const StrandHit& hit) { return hit.is_reverse; };
    if (std::any_of(aligned.hits.begin(), aligned.hits.end(), is_reverse))
      other_ = reverse_complement(given_);
  }

  [[nodiscard]] const io::Record& of(const StrandHit& hit) const {
    return hit.is_reverse ? other_ : given_;
  }

 private:
  const io::Record& given_;
  io::Record other_;
};

using AlignAsGiven = std::function<std::vector<Aligned>(const std::vector<RecordPair>&, Detail)>;

std::vector<Aligned> run_on_strands(const Method& method, const std::vector<RecordPair>& pairs,
                                    Detail detail, const AlignAsGiven& align);

}  // namespace softsw::align
