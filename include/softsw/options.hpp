#pragma once

#include <softsw/model.hpp>

#include <cstddef>
#include <limits>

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
  Model model = {};
  Schedule schedule = Schedule::automatic;
  /// The most bytes of workspace. A batch that needs more is done in pieces, with the same results.
  std::size_t memory_limit = std::numeric_limits<std::size_t>::max();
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
};

constexpr Operations operator|(Operations a, Operations b) {
  return Operations(unsigned(a) | unsigned(b));
}

}  // namespace softsw
