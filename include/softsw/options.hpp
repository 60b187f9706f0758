#pragma once

#include <softsw/model.hpp>

#include <cstddef>
#include <limits>

namespace softsw {

/// How the work is cut into launches. On one back end, all schedules give the same exact bits.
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

/// How floats are rounded. Doubles and paths are the same in both.
enum class Precision {
  /// A pair's bits depend only on the pair, the build and the back end.
  exact,
  /// Derivatives too are computed in float, wherever that has the range. They are less accurate,
  /// and a pair's bits may depend on the schedule and on the shape of the call.
  fast,
};

/// What stays fixed for the life of a plan.
struct Options {
  Model model = {};
  Schedule schedule = Schedule::automatic;
  /// The most bytes of workspace. A batch that needs more is done in pieces.
  std::size_t memory_limit = std::numeric_limits<std::size_t>::max();
  Precision precision = Precision::fast;
};

/// What a plan must have room for, beside scores. Combine them with `|`.
enum class Operations : unsigned {
  score = 0,
  /// The posterior, and the derivatives by the gap scores and the temperature.
  gradients = 1,
  hessian_product = 2,
  /// The best path, and samples.
  paths = 4,
  /// The path of maximum expected accuracy, for which the workspace holds a posterior.
  accurate_paths = 8,
  /// Any of the others, with Parameters::transitions.
  transitions = 16,
};

constexpr Operations operator|(Operations a, Operations b) {
  return Operations(unsigned(a) | unsigned(b));
}

}  // namespace softsw
