#include "wavefront/lane_passes.hpp"

#include "passes/passes.hpp"
#include "wavefront/lane_crew.hpp"

namespace softsw::detail {

void backward_in_lanes(const Batch& batch, const Tile* tiles, int count, const Scratch& scratch) {
  const LaneCrew<register_lanes<double>> crew(batch, tiles, count);
  if (batch.rules.states == 1) {
    run_pass<Pass::backward, 1>(batch, crew, scratch);
  } else {
    run_pass<Pass::backward, 3>(batch, crew, scratch);
  }
}

}  // namespace softsw::detail
