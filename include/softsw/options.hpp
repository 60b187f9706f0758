#pragma once

namespace softsw {

/// How the work is cut into launches. On one back end, all schedules give the same bits.
enum class Schedule {
  /// Tiles, of a size chosen at each call to keep every lane and thread busy.
  automatic,
  /// One launch for each anti-diagonal of cells: the plain wavefront.
  diagonal,
  /// The launches of `diagonal`, recorded once and replayed.
  graph,
  /// One launch for each anti-diagonal of the largest tiles.
  tiled,
};

/// What stays fixed for the life of a plan.
struct Options {
  Schedule schedule = Schedule::automatic;
};

}  // namespace softsw
