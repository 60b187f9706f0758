#include "base/subnormals.hpp"
#include "sweep/warp/on_cpu.hpp"

namespace softsw::detail {

SOFTSW_CLIMB(template, wide)

namespace {

template <class Data>
void run_tile(const Data& data, const Tile& tile, const Scratch& scratch) {
  const FlushToZero mode(data.how.is_fast);
  if (climb<Tier::fast>(data, tile, scratch) || climb<Tier::plain>(data, tile, scratch)) return;
  climb<Tier::wide>(data, tile, scratch);
}

}  // namespace

void VectorWarp::run(const ForwardData& data, const Tile* tile, int /*count*/,
                     const Scratch& scratch) {
  run_tile(data, *tile, scratch);
}

void VectorWarp::run(const BackwardData& data, const Tile* tile, int /*count*/,
                     const Scratch& scratch) {
  run_tile(data, *tile, scratch);
}

bool VectorWarp::try_plain(const ForwardData& data, const Tile& tile, const Scratch& scratch) {
  return climb<Tier::plain>(data, tile, scratch);
}

bool VectorWarp::try_plain(const BackwardData& data, const Tile& tile, const Scratch& scratch) {
  return climb<Tier::plain>(data, tile, scratch);
}

WarpScratch scratch_of_vector_warp(const WarpNeed& need) {
  return need.states == 1 ? Ladder<false, 1>::scratch(need) : Ladder<false, 3>::scratch(need);
}

}  // namespace softsw::detail
