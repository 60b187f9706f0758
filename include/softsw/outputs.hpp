#pragma once

#include <softsw/arrays.hpp>
#include <softsw/matches.hpp>
#include <softsw/path.hpp>
#include <softsw/transitions.hpp>

#include <cstdint>

namespace softsw {

/// Each View broadcasts to pairs x rows x columns, and gets the sum over the axes that it
/// broadcasts. Give it the shape of the gap score, or `per_pair` for each pair's expected count.
template <class Real, class MemorySpace>
struct GapGradients {
  /// For linear gaps, the only one.
  Broadcast<Real, MemorySpace> open = {};
  Broadcast<Real, MemorySpace> extend = {};
};

/// The posterior at one cell of each row, such as those of a path, with no matrix to hold it all.
template <class Real, class MemorySpace>
struct Probes {
  /// Pairs x rows. A column outside the pair, such as -1, gives 0.
  StridedView<const std::int64_t**, MemorySpace> columns = {};
  StridedView<Real**, MemorySpace> posterior = {};
};

/// The cells whose posterior is at least `least`, with no matrix to hold the others. Each row has a
/// list, in the order of the columns, with room for `room_for_matches(least, columns)`.
template <class Real, class MemorySpace>
struct SparsePosterior {
  /// Pairs x rows: the length of each list.
  StridedView<std::int32_t**, MemorySpace> counts = {};
  /// Pairs x rows x the room.
  StridedView<std::int32_t***, MemorySpace> columns = {};
  StridedView<Real***, MemorySpace> probabilities = {};
  double least = usual_least_probability;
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
  /// One factor a pair for every output but `score`, such as a loss's derivative by that score.
  StridedView<const Real*, MemorySpace> weights = {};
  /// For Sequences: the expected count of each substitution, summed over the pairs.
  StridedView<Real**, MemorySpace> d_table = {};
  /// For Embeddings, in their shapes. One that pairs share gets the sum.
  Broadcast<Real, MemorySpace> d_queries = {};
  Broadcast<Real, MemorySpace> d_targets = {};
  Probes<Real, MemorySpace> probes = {};
  /// For the transitions that are given: their expected use, summed as in GapGradients.
  ByTransition<Broadcast<Real, MemorySpace>> d_transitions = {};
  /// For Profiles, in the shape of their table. One that pairs share gets the sum.
  Broadcast<Real, MemorySpace> d_profile = {};
  /// It cannot go with weights, or with a direction.
  SparsePosterior<Real, MemorySpace> sparse = {};
};

/// Where decoding writes.
template <class MemorySpace>
struct Paths {
  /// Pairs x the paths for each.
  StridedView<Path**, MemorySpace> paths = {};
  /// Pairs x paths x at least (rows + columns): 'M' for a match, 'D' for a column alone and 'I' for
  /// a row alone. It may be empty.
  StridedView<char***, MemorySpace> steps = {};
  /// Pairs x rows: the column that each pair's first path matches the row with, or -1. It may be
  /// empty.
  StridedView<std::int64_t**, MemorySpace> columns = {};
};

/// How far decoded paths can be trusted. An empty View means "skip it".
template <class Real, class MemorySpace>
struct Confidence {
  /// Pairs x rows: the posterior at Paths::columns, which must then be given.
  StridedView<Real**, MemorySpace> matches = {};
  StridedView<Real***, MemorySpace> posterior = {};
};

}  // namespace softsw
