#pragma once

#include "base/scratch.hpp"
#include "sweep/kernel.hpp"

namespace softsw::detail {

/// So many tiles go to one thread of a CPU at once.
int group_size(Executor executor, const Computation& how);

/// The one fallback loop of a CPU: it takes a group of tiles through the kernels until all are
/// done.
template <class Data>
void run_group(const Kernels& kernels, const Data& data, const Tile* tiles, int count,
               const Scratch& scratch, const TileCounts& counts);

}  // namespace softsw::detail
