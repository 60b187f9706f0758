#pragma once

// Random sequences, and what a table of scores means for them.

#include <softsw/substitution.hpp>

#include <optional>
#include <string>
#include <vector>

namespace softsw::align {

/// How often each letter comes in unrelated sequences.
struct Background {
  /// The usual amino acids or bases, if the table has them.
  std::string letters;
  std::vector<double> shares;

  explicit Background(const SubstitutionTable& table);

  /// The mean of exp(score / T) between two random letters.
  [[nodiscard]] double mean_weight(const SubstitutionTable& table, double temperature = 1) const;
};

/// The score that stands for one nat of odds: the T at which a random match weighs 1 on average.
/// A table that is not of log-odds has none.
std::optional<double> unit_of(const SubstitutionTable& table);

}  // namespace softsw::align
