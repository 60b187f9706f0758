#include "sweep/simd/passes.hpp"

#include "sweep/simd/executor.hpp"
#include "sweep/simd/few_tiles.hpp"
#include "tile/passes.hpp"

namespace softsw::detail {

void TilesInLanes::run(const BackwardData& data, const Tile* tiles, int count,
                       const Scratch& scratch) {
  const TilesForLanes rest(data, tiles, count, register_lanes<double>, 1, scratch);
  if (rest.count() == 0) return;
  const SimdExecutor<register_lanes<double>> executor(rest.tiles(), rest.count());
  data.pairs.rules.states == 1 ? run_pass<1>(data, executor, scratch)
                               : run_pass<3>(data, executor, scratch);
}

}  // namespace softsw::detail
