#pragma once

// From what a user chose, and what the files hold, to the scores of an alignment.

#include "io/sequence_file.hpp"

#include <softsw/substitution.hpp>

#include <optional>
#include <string>
#include <vector>

namespace softsw::align {

struct Choices {
  std::optional<Alphabet> alphabet;
  /// A built-in table's name, or a file.
  std::optional<std::string> matrix;
  std::optional<double> match;
  std::optional<double> mismatch;
  /// For linear gaps.
  std::optional<double> gap;
  std::optional<double> gap_open;
  std::optional<double> gap_extend;
  std::optional<double> temperature;
};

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
Scoring choose_scoring(const Choices& choices, const io::SequenceFile& queries,
                       const io::SequenceFile& targets);

}  // namespace softsw::align
