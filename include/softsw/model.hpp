#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

namespace softsw {

enum class Mode {
  /// An alignment starts with a match in any cell.
  local,
  /// From corner to corner.
  global,
  /// The whole query inside the target: global, with gaps free along the first and last row.
  fit,
  /// Global, with gaps free along all four edges.
  overlap,
};

/// Whether one kind of gap may follow the other at once.
enum class Turns {
  both,
  /// Only a step down the rows (I) after a step across the columns (D).
  one,
  none,
};

/// What the step after a turn scores.
enum class TurnCost { open, extend };

/// The last step of a local alignment.
enum class End { any, match };

/// The ends of a sequence that may hang over the other at no cost. Combine them with `|`.
enum class FreeEnds : unsigned {
  none = 0,
  query_start = 1,
  query_end = 2,
  target_start = 4,
  target_end = 8,
};

constexpr FreeEnds operator|(FreeEnds a, FreeEnds b) { return FreeEnds(unsigned(a) | unsigned(b)); }

/// Which alignments count.
struct Model {
  Mode mode = Mode::local;
  Turns turns = Turns::both;
  TurnCost turn_cost = TurnCost::open;
  /// For the local mode only.
  End end = End::any;
  /// For the local mode only. 0 counts the empty alignment, and 2 needs End::match.
  int min_matches = 1;
  /// Beside those of the mode, which must not be local.
  FreeEnds free_ends = FreeEnds::none;
  /// How far a path may stray beyond the diagonals through the pair's two corners.
  std::optional<std::int64_t> band = {};
};

/// The model of a published tool. An unknown name is an Error that lists the known ones.
Model preset(std::string_view name);

std::vector<std::string> preset_names();

}  // namespace softsw
