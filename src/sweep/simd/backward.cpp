#include "sweep/simd/passes.hpp"

#include "sweep/simd/executor.hpp"
#include "tile/passes.hpp"

namespace softsw::detail {

void run_in_lanes(const BackwardData& data, const Tile* tiles, int count, const Scratch& scratch) {
  const SimdExecutor<register_lanes<double>> executor(tiles, count);
  data.pairs.rules.states == 1 ? run_pass<1>(data, executor, scratch)
                               : run_pass<3>(data, executor, scratch);
}

}  // namespace softsw::detail
