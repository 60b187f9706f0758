#include "sweep/simd/passes.hpp"

#include "sweep/simd/executor.hpp"
#include "tile/passes.hpp"

namespace softsw::detail {
namespace {

template <int States>
bool try_backward(const Kernel& kernel, const BackwardData& data, const TileGroup& tiles,
                  const Scratch& scratch) {
  constexpr int lanes = register_lanes<double>;
  const SimdExecutor<lanes> executor(tiles.list, tiles.count);
  switch (kernel.number) {
    case NumberType::block_double:
      return try_pass<BlockFloat<double, lanes>, States>(data, executor, scratch);
    case NumberType::block_dual:
      return try_pass<BlockFloat<double, lanes, true>, States>(data, executor, scratch);
    default:
      run_widest<States>(data, executor, scratch);
      return true;
  }
}

}  // namespace

void run_in_lanes(const Kernel& kernel, const BackwardData& data, TileGroup& tiles,
                  const Scratch& scratch) {
  const auto run = data.pairs.rules.states == 1 ? try_backward<1> : try_backward<3>;
  if (run(kernel, data, tiles, scratch)) tiles.count = 0;
}

}  // namespace softsw::detail
