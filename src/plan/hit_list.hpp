#pragma once

// The host's part in finding hits: what has been found, and where each one's confidence is taken.

#include "model/rules.hpp"
#include "sources/taken_cells.hpp"

#include <softsw/hits.hpp>

#include <cstdint>
#include <vector>

namespace softsw::detail {

/// The hits of one pair so far.
struct HitList {
  PairLengths lengths;
  std::vector<Hit> hits = {};
  /// In order.
  std::vector<TakenCell> taken = {};

  /// Returns false if the path has no match, and so no other can follow it.
  bool add(const Hit& hit);
};

/// A hit with a margin around it, as a pair of its own.
struct Window {
  PairLengths origin;
  PairLengths lengths;
  /// As Rules has it.
  Band band;

  Window(const Hit& hit, const Rules& rules, const PairLengths& whole);

  /// Whether so many of the list's first hits may have a match in it.
  [[nodiscard]] bool meets(const HitList& list, std::int64_t hits) const;
};

}  // namespace softsw::detail
