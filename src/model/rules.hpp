#pragma once

#include "base/band.hpp"
#include "model/transitions.hpp"

#include <softsw/model.hpp>

namespace softsw::detail {

/// Paths from the first cell to the last, on which each cell that is visited earns its score.
enum class Warping : std::uint8_t {
  none,
  /// With all three steps. The scores are costs, so the least counts most.
  dtw,
  /// With no step across.
  monotonic,
};

/// A Model as the kernels need it.
struct Rules {
  Ending ending = Ending::any;
  /// 1 where a row and a column of nodes come before the matrix, so that a path can start in gaps.
  int border = 0;
  /// A node has one state, three if a gap step depends on the step before, or `general_states`.
  int states = 1;
  bool is_affine = false;
  bool counts_empty = false;
  /// Whether gap steps score nothing along each edge of the nodes, and along any.
  bool frees_top = false;
  bool frees_bottom = false;
  bool frees_left = false;
  bool frees_right = false;
  bool has_free_ends = false;
  Warping warping = Warping::none;
  Payments pays;
  /// The band of a square pair.
  Band band;

  /// What the scores are multiplied by on their way in, and the result on its way out.
  [[nodiscard]] SOFTSW_INLINE int sign() const { return warping == Warping::dtw ? -1 : 1; }

  /// `transitions` has a bit for each that is given.
  static Rules of(const Model& model, bool is_affine, unsigned transitions = 0) {
    const bool is_local = model.mode == Mode::local;
    Rules rules;
    if (model.end == End::match) {
      rules.ending = model.min_matches == 2 ? Ending::later_match : Ending::match;
    }
    if (!is_local) rules.ending = Ending::corner;
    rules.border = is_local ? 0 : 1;
    rules.states = is_affine || model.turns != Turns::both ? 3 : 1;
    if (transitions != 0) rules.states = general_states;
    rules.is_affine = is_affine;
    rules.pays = {model, is_affine, transitions};
    rules.counts_empty = is_local && model.min_matches == 0;
    const bool frees_target = model.mode == Mode::fit || model.mode == Mode::overlap;
    const auto names = [&](FreeEnds end) { return (model.free_ends | end) == model.free_ends; };
    rules.frees_top = frees_target || names(FreeEnds::target_start);
    rules.frees_bottom = frees_target || names(FreeEnds::target_end);
    rules.frees_left = model.mode == Mode::overlap || names(FreeEnds::query_start);
    rules.frees_right = model.mode == Mode::overlap || names(FreeEnds::query_end);
    rules.has_free_ends = frees_target || model.free_ends != FreeEnds::none;
    if (model.band && *model.band < Band::far) rules.band = {-*model.band, *model.band};
    return rules;
  }
};

}  // namespace softsw::detail
