#pragma once

#include <array>
#include <cstdint>
#include <string>
#include <string_view>
#include <vector>

namespace softsw {

enum class Alphabet {
  protein,
  /// DNA and RNA alike.
  nucleotide,
};

/// The score of each letter of a query against each letter of a target, on the host.
class SubstitutionTable {
 public:
  /// One of NCBI's, such as "BLOSUM62", in any case. An Error lists the known names.
  static SubstitutionTable built_in(std::string_view name);
  static std::vector<std::string> built_in_names();

  /// Reads NCBI's format, or that as CSV. An Error names the line.
  static SubstitutionTable parse(std::string_view text);

  /// An ambiguous letter scores the mean of what it stands for.
  static SubstitutionTable match_mismatch(Alphabet alphabet, double match, double mismatch);

  [[nodiscard]] Alphabet alphabet() const { return alphabet_; }
  /// A letter's code is its place in here.
  [[nodiscard]] const std::string& letters() const { return letters_; }
  /// Row by row, with the query's letters down the side.
  [[nodiscard]] const std::vector<double>& scores() const { return scores_; }
  [[nodiscard]] double score(int query, int target) const {
    return scores_[query * letters_.size() + target];
  }

  /// A letter's code in either case, or -1. Among nucleotides, U and T serve for each other. Any
  /// other letter of the alphabet that the table lacks is taken for unknown: X, or N.
  [[nodiscard]] int code(char letter) const { return codes_[std::uint8_t(letter)]; }

  /// Adds a sequence's codes to `codes`. A letter that has none is an Error, and nothing is added.
  void encode(std::string_view sequence, std::vector<std::uint8_t>& codes) const;

 private:
  SubstitutionTable(std::string letters, std::vector<double> scores);

  std::string letters_;
  std::vector<double> scores_;
  Alphabet alphabet_;
  std::array<std::int16_t, 256> codes_{};
};

}  // namespace softsw
