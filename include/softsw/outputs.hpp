#pragma once

#include <softsw/arrays.hpp>
#include <softsw/path.hpp>

namespace softsw {

/// Each View broadcasts to pairs x rows x columns, and gets the sum over the axes that it
/// broadcasts. Give it the shape of the gap score, or `per_pair` for each pair's expected count.
template <class Real, class MemorySpace>
struct GapGradients {
  /// For linear gaps, the only one.
  Broadcast<Real, MemorySpace> open = {};
  Broadcast<Real, MemorySpace> extend = {};
};

/// Where a call writes. An empty View means "skip it".
template <class Real, class MemorySpace>
struct Outputs {
  /// One smooth alignment score a pair.
  StridedView<Real*, MemorySpace> score = {};
  /// The derivative by each match's score: the probability of that match. It is 0 in the padding.
  StridedView<Real***, MemorySpace> posterior = {};
  GapGradients<Real, MemorySpace> d_gap = {};
  /// The entropy in nats: one a pair, or their sum if there is room for just one.
  StridedView<Real*, MemorySpace> d_temperature = {};
  /// One factor a pair for all of the above but `score`, such as a loss's derivative by that score.
  StridedView<const Real*, MemorySpace> weights = {};
};

/// Where decoding writes.
template <class MemorySpace>
struct Paths {
  /// Pairs x the paths for each.
  StridedView<Path**, MemorySpace> paths = {};
  /// Pairs x paths x at least (rows + columns): 'M' for a match, 'D' for a column alone and 'I' for
  /// a row alone. It may be empty.
  StridedView<char***, MemorySpace> steps = {};
};

}  // namespace softsw
