#pragma once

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

/// Which alignments count.
struct Model {
  Mode mode = Mode::local;
  Turns turns = Turns::both;
  TurnCost turn_cost = TurnCost::open;
  /// For the local mode only.
  End end = End::any;
  /// For the local mode only. 0 counts the empty alignment, and 2 needs End::match.
  int min_matches = 1;
};

/// The model of a published tool. An unknown name is an Error that lists the known ones.
Model preset(std::string_view name);

std::vector<std::string> preset_names();

}  // namespace softsw
