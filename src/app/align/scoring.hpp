#pragma once

// From what a user chose, and what the files hold, to the scores of an alignment.

#include "app/io/sequence_file.hpp"

#include <softsw/model.hpp>
#include <softsw/scoring.hpp>

#include <optional>
#include <string>
#include <vector>

namespace softsw::align {

struct Scoring {
  /// None for embeddings.
  std::optional<SubstitutionTable> table;
  double gap_open = 0;
  /// None for linear gaps.
  std::optional<double> gap_extend;
  double temperature = 1;
  /// All of it, as the flags that would choose it.
  std::string flags = {};
  std::vector<std::string> warnings = {};
};

/// Refuses files of different alphabets, and letters that the table cannot score.
Scoring choose_scoring(const ScoringChoices& choices, Mode mode, const io::SequenceFile& queries,
                       const io::SequenceFile& targets);

/// Only those of `embed` have a known scale, and so default gap scores.
Scoring choose_embedding_scoring(const ScoringChoices& choices, bool are_from_embed);

}  // namespace softsw::align
