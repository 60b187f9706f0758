#pragma once

#include "plan/choice.hpp"
#include "sweep/strip/bundles.hpp"
#include "sweep/strip/on_cpu.hpp"

namespace softsw::detail {

/// The memory for the strip sweep, and on a CPU for a list of the pairs that it leaves to the
/// tiles.
struct StripWorkspace {
  Span* spans;
  std::int64_t span_room;
  float* scores;
  ProfileRow* profile;
  // On a CPU.
  PairIndex* left_pairs;
  PairLengths* left_lengths;
  float* left_scores;
  ExecutorScratch scratch;
  // On a GPU.
  StoredLink* links;
  std::int64_t link_room;
  std::size_t bytes;

  /// With no memory, it only counts.
  StripWorkspace(std::byte* memory, const Backend& backend, const Capacity& capacity) {
    const std::int64_t pairs = capacity.pairs;
    const std::int64_t listed = backend.is_gpu ? 0 : pairs;
    // The two sides of a grid have at most one sequence more than it has pairs.
    span_room = (backend.is_gpu ? 2 : 1) * pairs + 1;
    link_room = backend.is_gpu ? link_room_for(pairs, capacity.columns) : 0;
    scratch = {nullptr, smaller(backend.threads, listed),
               VectorSweep::scratch_bytes(bigger(capacity.rows, capacity.columns))};
    Partition parts{memory};
    parts.take(profile, capacity.has_profiles ? capacity.rows + 1 : 0);
    parts.take(left_lengths, capacity.has_profiles ? listed : 0);
    parts.take(spans, span_room);
    parts.take(scores, pairs);
    parts.take(left_pairs, listed);
    parts.take(left_scores, listed);
    parts.take(links, link_room);
    parts.take(scratch.data, scratch.executors * scratch.bytes_each);
    bytes = parts.bytes;
  }
};

}  // namespace softsw::detail
