#pragma once

#include "app/io/host_batch.hpp"

#include <vector>

namespace softsw::perf {

/// What one would write first: threads over pairs, and scalar expf and logf in each cell.
/// Timed beside the library, it makes figures from different machines comparable.
void yardstick(const io::HostBatch<float>& batch, float gap, float temperature,
               std::vector<float>& scores);

/// Only reads each score once, on all threads: the memory's roofline.
std::uint32_t read_scores(const io::HostBatch<float>& batch);

}  // namespace softsw::perf
