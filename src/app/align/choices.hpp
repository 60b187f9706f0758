#pragma once

// What the command and Python share of the options of `align` and `search`.

#include "model/names.hpp"

#include <softsw/search.hpp>

#include <array>
#include <utility>

namespace softsw::align {

inline const detail::Names<Alphabet> alphabet_names{{"protein", Alphabet::protein},
                                                    {"nucleotide", Alphabet::nucleotide},
                                                    {"dna", Alphabet::nucleotide},
                                                    {"rna", Alphabet::nucleotide}};
inline const detail::Names<Decoder> path_names{{"accurate", Decoder::accurate},
                                               {"best", Decoder::best}};
inline const detail::Names<Rank> rank_names{{"evalue", Rank::evalue}, {"score", Rank::score}};

/// With one of a pair, the other would be ignored.
inline constexpr std::array<std::pair<const char*, const char*>, 10> exclusive_options{
    {{"matrix", "match"},
     {"matrix", "mismatch"},
     {"gap", "gap-open"},
     {"gap", "gap-extend"},
     {"hits", "span-cost"},
     {"score-only", "decode"},
     {"score-only", "span-cost"},
     {"score-only", "hits"},
     {"score-only", "matches"},
     {"score-only", "posterior"}}};

}  // namespace softsw::align
