#pragma once

#include <softsw/model.hpp>

namespace softsw::detail {

/// Which of the alignments that reach a node may end there.
enum class Ending {
  any,
  match,
  /// With a match that is not the first.
  later_match,
  /// All of them, at the last node alone.
  corner,
};

/// A Model as the kernels need it.
struct Rules {
  Ending ending = Ending::any;
  /// 1 where a row and a column of nodes come before the matrix, so that a path can start in gaps.
  int border = 0;
  /// A node has one state, or three if a gap step depends on the step before.
  int states = 1;
  bool is_affine = false;
  bool counts_empty = false;
  bool frees_rows = false;
  bool frees_columns = false;
  bool turns_down = true;
  bool turns_across = true;
  bool turn_opens = true;

  static Rules of(const Model& model, bool is_affine) {
    const bool is_local = model.mode == Mode::local;
    Rules rules;
    if (model.end == End::match) {
      rules.ending = model.min_matches == 2 ? Ending::later_match : Ending::match;
    }
    if (!is_local) rules.ending = Ending::corner;
    rules.border = is_local ? 0 : 1;
    rules.states = is_affine || model.turns != Turns::both ? 3 : 1;
    rules.is_affine = is_affine;
    rules.counts_empty = is_local && model.min_matches == 0;
    rules.frees_rows = model.mode == Mode::fit || model.mode == Mode::overlap;
    rules.frees_columns = model.mode == Mode::overlap;
    rules.turns_down = model.turns != Turns::none;
    rules.turns_across = model.turns == Turns::both;
    rules.turn_opens = model.turn_cost == TurnCost::open;
    return rules;
  }
};

}  // namespace softsw::detail
