#pragma once

// Where a hit lies in a pair that is too large to take whole.

#include "app/search/windows.hpp"

#include <optional>
#include <vector>

namespace softsw::search_detail {

/// They overlap by more than a weak alignment spans.
std::vector<Interval> blocks_along(std::int64_t length);

struct Location {
  /// The best path, and a margin.
  Window window;
  /// If the path may go on beyond what a matrix holds: where to follow it next.
  std::optional<Window> beyond = {};
};

enum class Growth { within_a_matrix, unlimited };

/// Finds each window's best path, and follows it through larger windows to its ends.
std::vector<Location> locate(const WindowAligner& aligner, std::vector<Window> windows,
                             Growth growth);

}  // namespace softsw::search_detail
