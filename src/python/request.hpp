#pragma once

// The one operation behind NumPy, PyTorch and JAX. softsw/_operation.py describes its arrays.

#include "app/call/call.hpp"

#include <array>
#include <cstddef>
#include <optional>
#include <vector>

namespace softsw::python {

/// The places of a request's arrays.
namespace slot {
constexpr std::size_t first = 0;
constexpr std::size_t second = 1;
constexpr std::size_t open = 2;
constexpr std::size_t extend = 3;
constexpr std::size_t temperature = 4;
constexpr std::size_t lengths = 5;
constexpr std::size_t weights = 6;
/// Add an input's place to this, or to `gradient`.
constexpr std::size_t direction = 7;
constexpr std::size_t score = 12;
constexpr std::size_t gradient = 13;
constexpr std::size_t count = 18;
}  // namespace slot

/// The first axis of each array has one entry for each pair, or one for all.
struct Request {
  Options options = {};
  std::array<std::optional<jobs::Array>, slot::count> arrays = {};
  bool is_double = false;
  /// Whether the second array holds letters, and the first their table.
  bool has_codes = false;
  bool lengths_have_64_bits = false;
  bool lengths_are_on_gpu = false;
  /// -1 for the CPU.
  int gpu = -1;
  std::uintptr_t stream = 0;
};

/// A GPU only queues the work, unless it must read temperatures by pair or sequences' lengths.
void evaluate(const Request& request);

std::vector<Alignment> decode(const Request& request, const Decoding& decoding,
                              std::int64_t paths_per_pair);

std::vector<Hit> find_hits(const Request& request, const HitLimits& limits);

}  // namespace softsw::python
