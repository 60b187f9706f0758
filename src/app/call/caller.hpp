#pragma once

// From a back end's name to an Engine, for callers that have no Kokkos types.

#include "plan/call.hpp"

#include <softsw/hits.hpp>

#include <cstddef>
#include <cstdint>
#include <memory>
#include <optional>
#include <string>
#include <vector>

namespace softsw::jobs {

using detail::Array;
using detail::Call;
using detail::PlanSettings;

/// Where a call runs.
struct Device {
  /// Empty for the default.
  std::string backend = {};
  /// On a GPU: the stream in which the arrays are ready. Without one they are dense and on the
  /// host, and are copied there and back.
  std::optional<std::uintptr_t> stream = {};

  bool operator==(const Device& other) const {
    return backend == other.backend && stream == other.stream;
  }
};

/// Those of a plan for this call alone, within that capacity.
inline PlanSettings settings_for(const Call& call, const Capacity& capacity) {
  return {capacity, call.options, call.operations(), call.is_double};
}

std::size_t workspace_bytes(const Device& device, const PlanSettings& settings);

/// Owns a plan, and the room for a decoding's paths.
class Caller {
 public:
  static std::unique_ptr<Caller> make(const Device& device, const PlanSettings& settings);
  virtual ~Caller() = default;

  /// The call's arrays must outlive its runs. It has none for paths, and a decoding none for the
  /// probed columns.
  virtual void take(const Call& call, std::int64_t paths_per_pair) = 0;
  /// On a GPU, it only queues the work.
  virtual void run() = 0;
  virtual void wait() const = 0;
  /// Waits, brings outputs back to the host, and returns any alignments.
  virtual std::vector<Alignment> finish() = 0;
  /// Those of the call's inputs. It waits.
  [[nodiscard]] virtual std::vector<Hit> find_hits(const HitLimits& limits) const = 0;
  [[nodiscard]] virtual std::vector<Match> find_matches(double least) const = 0;
};

}  // namespace softsw::jobs
