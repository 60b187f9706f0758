#pragma once

#include "wavefront/tiling.hpp"

#include <Kokkos_Core.hpp>

#include <cstdint>
#include <string>

namespace softsw::detail {

/// The one driver: a sequential loop over anti-diagonals [first, end) of tiles, with one
/// parallel_for over the batch inside. The sweep supplies its kernel; `launch` runs or records it.
template <class Sweep, class Launch>
void run_wavefront(const Tiling& tiling, const Sweep& sweep, std::int64_t first, std::int64_t end,
                   Launch launch) {
  for (std::int64_t index = first; index < end; ++index) {
    const auto [policy, kernel] = sweep.on(tiling.diagonal(index));
    launch(Sweep::label(), policy, kernel);
  }
}

/// Runs all the diagonals now.
template <class Sweep>
void run_wavefront(const Tiling& tiling, const Sweep& sweep) {
  run_wavefront(tiling, sweep, 0, tiling.diagonals(),
                [](const std::string& label, const auto& policy, const auto& kernel) {
                  Kokkos::parallel_for(label, policy, kernel);
                });
}

}  // namespace softsw::detail
