#pragma once

#include "base/band.hpp"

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
  /// Whether gap steps score nothing along each edge of the nodes, and along any.
  bool frees_top = false;
  bool frees_bottom = false;
  bool frees_left = false;
  bool frees_right = false;
  bool has_free_ends = false;
  bool turns_down = true;
  bool turns_across = true;
  bool turn_opens = true;
  /// The band of a square pair.
  Band band;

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
    const bool frees_target = model.mode == Mode::fit || model.mode == Mode::overlap;
    const auto names = [&](FreeEnds end) { return (model.free_ends | end) == model.free_ends; };
    rules.frees_top = frees_target || names(FreeEnds::target_start);
    rules.frees_bottom = frees_target || names(FreeEnds::target_end);
    rules.frees_left = model.mode == Mode::overlap || names(FreeEnds::query_start);
    rules.frees_right = model.mode == Mode::overlap || names(FreeEnds::query_end);
    rules.has_free_ends = frees_target || model.free_ends != FreeEnds::none;
    if (model.band && *model.band < Band::far) rules.band = {-*model.band, *model.band};
    rules.turns_down = model.turns != Turns::none;
    rules.turns_across = model.turns == Turns::both;
    rules.turn_opens = model.turn_cost == TurnCost::open;
    return rules;
  }
};

}  // namespace softsw::detail
