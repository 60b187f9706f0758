#pragma once

// The likely cells of a posterior, for pairs whose whole matrices would be too large.

#include <cstdint>

namespace softsw {

inline constexpr double usual_least_probability = 0.01;

/// A cell, and the probability that its row is matched with its column.
struct Match {
  std::int64_t pair = 0;
  std::int64_t row = 0;
  std::int64_t column = 0;
  double probability = 0;
};

/// The most cells of one row that can reach that probability, since a row's sum to at most 1. An
/// Error refuses one that is not over 0 and up to 1.
std::int64_t room_for_matches(double least_probability, std::int64_t columns);

}  // namespace softsw
