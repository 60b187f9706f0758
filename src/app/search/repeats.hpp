#pragma once

#include <softsw/substitution.hpp>

#include <optional>
#include <string>
#include <vector>

namespace softsw::search_detail {

/// Finds stretches of low complexity, which would match each other by chance.
///
/// The method is Frith's (2011). In a hidden Markov model, a letter is either random or a relative
/// of the one a few places before it. That covers tandem repeats, and stretches rich in few
/// letters.
class RepeatMasker {
 public:
  /// The table is in nats.
  explicit RepeatMasker(const SubstitutionTable& table);

  /// With the unknown letter wherever a repeat is more likely than not. Nothing if there is none.
  [[nodiscard]] std::optional<std::string> masked(const std::string& letters) const;

 private:
  SubstitutionTable table_;
  /// Of being relatives, for each two codes.
  std::vector<float> odds_;
};

}  // namespace softsw::search_detail
