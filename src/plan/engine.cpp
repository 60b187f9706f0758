#include "plan/engine.hpp"

#include "plan/backends.hpp"
#include "wavefront/cell_sweep.hpp"
#include "wavefront/lane_sweep.hpp"
#include "wavefront/recording.hpp"
#include "wavefront/team_sweep.hpp"
#include "wavefront/wavefront.hpp"

#include <exception>
#include <string>

namespace softsw::detail {
namespace {

template <class MemorySpace>
Kokkos::View<std::byte*, MemorySpace> allocate(std::size_t bytes) {
  try {
    return Kokkos::View<std::byte*, MemorySpace>(
        Kokkos::view_alloc(Kokkos::WithoutInitializing, std::string("softsw::workspace")), bytes);
  } catch (const std::exception&) {
    throw Error("not enough memory for a workspace of " + std::to_string(bytes) + " bytes");
  }
}

}  // namespace

template <class Real, class ExecutionSpace>
Engine<Real, ExecutionSpace>::Engine(const ExecutionSpace& instance, const Shape& capacity,
                                     const Strategy& strategy)
    : instance_(instance),
      strategy_(strategy),
      memory_(allocate<MemorySpace>(Workspace<Real>(nullptr, capacity, strategy).bytes())),
      workspace_(memory_.data(), capacity, strategy) {
  if (!runs_on_host<ExecutionSpace>) sent_lengths_.assign(capacity.pairs, {-1, -1});
  if (strategy.method == Method::recorded_cells && capacity.pairs > 0) {
    recording_ = std::make_unique<Recording<ExecutionSpace>>(
        instance, Tiling(strategy.largest, {capacity.rows, capacity.columns}),
        CellSweep<Real, ExecutionSpace>{instance, workspace_.batch, capacity.pairs});
  }
}

template <class Real, class ExecutionSpace>
Engine<Real, ExecutionSpace>::~Engine() {
  instance_.fence();
}

template <class Real, class ExecutionSpace>
PairLengths Engine<Real, ExecutionSpace>::store_lengths(const Lengths& lengths,
                                                        const Shape& shape) {
  constexpr bool on_host = runs_on_host<ExecutionSpace>;
  PairLengths* stored = on_host ? workspace_.lengths : sent_lengths_.data();
  PairLengths longest;
  bool must_send = false;
  for (std::int64_t pair = 0; pair < shape.pairs; ++pair) {
    const auto next = lengths.given() ? lengths[pair] : PairLengths{shape.rows, shape.columns};
    must_send |=
        !on_host && (stored[pair].rows != next.rows || stored[pair].columns != next.columns);
    stored[pair] = next;
    longest = {bigger(longest.rows, next.rows), bigger(longest.columns, next.columns)};
  }
  if constexpr (!on_host) {
    // CUDA has staged pageable memory when the copy returns, so the next call may overwrite it.
    if (must_send) {
      Kokkos::deep_copy(instance_,
                        Kokkos::View<PairLengths*, MemorySpace>(workspace_.lengths, shape.pairs),
                        Kokkos::View<PairLengths*, Kokkos::HostSpace>(stored, shape.pairs));
    }
  }
  return longest;
}

template <class Real, class ExecutionSpace>
void Engine<Real, ExecutionSpace>::run(const Matrices<Real, MemorySpace>& matrices,
                                       const Parameters<Real, MemorySpace>& parameters,
                                       const Outputs<Real, MemorySpace>& outputs) {
  if (outputs.score.extent(0) == 0) return;
  const Shape shape = shape_of(matrices.scores);
  const PairLengths longest = store_lengths(matrices.lengths, shape);
  const Batch<Real> batch{shape.pairs,
                          workspace_.lengths,
                          MatrixSource<Real>(matrices.scores),
                          KernelParameter<Real>(parameters.gap.open()),
                          KernelParameter<Real>(parameters.temperature),
                          workspace_.frontier,
                          {outputs.score.data(), std::int64_t(outputs.score.stride(0)), 0}};

  if (strategy_.is_by_cell()) {
    const CellSweep<Real, ExecutionSpace> sweep{instance_, workspace_.batch, shape.pairs};
    const Tiling tiling(strategy_.largest, longest);
    sweep.store(batch);
    if (recording_) {
      recording_->replay(tiling.diagonals());
    } else {
      run_wavefront(tiling, sweep);
    }
  } else if (strategy_.method == Method::teams) {
    const TeamSweep<Real, ExecutionSpace> sweep{instance_, batch};
    const TileSize size{smaller(strategy_.largest.rows, sweep.max_rows()),
                        strategy_.largest.columns};
    run_wavefront(Tiling(size, longest), sweep);
  } else if constexpr (runs_on_host<ExecutionSpace>) {
    const std::int64_t lanes = std::int64_t{register_lanes<Real>} * instance_.concurrency();
    const TileSize size = choose_lane_tile(strategy_, {batch.lengths, batch.pairs}, longest, lanes);
    run_wavefront(Tiling(size, longest),
                  LaneSweep<Real, ExecutionSpace>{instance_, batch, workspace_.tiles});
  }
}

#define SOFTSW_INSTANTIATE(Space, name) \
  template class Engine<float, Space>;  \
  template class Engine<double, Space>;
SOFTSW_FOR_EACH_BACKEND(SOFTSW_INSTANTIATE)

}  // namespace softsw::detail
