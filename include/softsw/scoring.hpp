#pragma once

#include <softsw/path.hpp>
#include <softsw/substitution.hpp>

#include <optional>
#include <string>

namespace softsw {

/// How to score sequences from files. What is left out gets the default for their alphabet.
struct ScoringChoices {
  std::optional<Alphabet> alphabet;
  /// A built-in table's name, or a file in NCBI's format.
  std::optional<std::string> matrix;
  std::optional<double> match;
  std::optional<double> mismatch;
  /// For linear gaps, in place of the next two.
  std::optional<double> gap;
  std::optional<double> gap_open;
  std::optional<double> gap_extend;
  std::optional<double> temperature;
};

}  // namespace softsw
