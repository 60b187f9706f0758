#pragma once

// Balanced scores, under which chance reaches a smooth score S with a probability that falls as
// exp(-S). docs/search.md has the condition.

#include "app/align/scoring.hpp"

#include <softsw/model.hpp>

namespace softsw::align {

/// The total weight of all gaps of one kind between two matches, in nats.
double gap_weight(const Scoring& scoring);

/// The letter that stands for any other: X or N.
char unknown_letter(Alphabet alphabet);

/// Those of proteins with no scoring flag.
Scoring usual_protein_scoring();

/// In nats, at T = 1. It refuses a model or scores that cannot be balanced.
Scoring choose_balanced_scoring(const ScoringChoices& choices, const Model& model,
                                const io::SequenceFile& queries, const io::SequenceFile& targets);

}  // namespace softsw::align
