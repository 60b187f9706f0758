#pragma once

// From aligned sequences to a profile. docs/profiles.md has the method.

#include "app/io/record.hpp"

#include <string>
#include <vector>

namespace softsw::search_detail {

/// A sequence that is aligned to a profile's positions.
struct Member {
  /// In A3M.
  std::string row;
  /// For each position, `certainty_of` its match. If it is empty, all are sure.
  std::string certainties = {};
};

/// A probability as a visible character.
char certainty_of(double probability);

/// Keeps an even sample of the members that it is given, however many those are.
class Family {
 public:
  static constexpr std::size_t most_members = 1024;

  void add(Member member);
  [[nodiscard]] const std::vector<Member>& members() const { return members_; }

 private:
  std::vector<Member> members_;
  std::int64_t given_ = 0;
  std::int64_t stride_ = 1;
};

/// Of an alignment with so many positions, which is trusted as it is.
io::Profile profile_of_alignment(const Family& family, std::int64_t positions);

/// Of a query and its hits. It has an `own_gain`.
io::Profile profile_of_hits(const io::Record& query, const std::vector<Member>& hits);

}  // namespace softsw::search_detail
