#pragma once

// Runs a pass on an executor's tiles in the call's arithmetic, trying the cheapest number first.

#include "tile/backward.hpp"
#include "tile/forward.hpp"
#include "tile/trace_tile.hpp"

namespace softsw::detail {

// Each returns false, having changed nothing, if the tiles need wider numbers.

template <class Number, int States, class Executor>
SOFTSW_OUTLINE bool try_pass(const ForwardData& data, const Executor& executor, Scratch scratch) {
  return Forward<Executor, Number, States>(data, executor, scratch).run();
}

template <class Number, int States, class Executor>
SOFTSW_OUTLINE bool try_pass(const BackwardData& data, const Executor& executor,
                             const Scratch& scratch) {
  return Backward<Executor, Number, States>(data, executor, scratch).run();
}

/// One lane of a Strip, for its tracebacks.
template <class InLanes, int States>
struct StripLane {
  using Number = typename InLanes::Single;

  const Strip<InLanes, States>& strip;
  int lane;
  int end_column;
  int first_row = strip.first;
  int first_column = 0;

  [[nodiscard]] SOFTSW_INLINE auto above(int i, int j) const {
    return single_of<Node<Number, States>>(strip.above(i, j), lane);
  }
  [[nodiscard]] SOFTSW_INLINE auto row_before(int i, int j) const {
    return single_of<Row<Number, States>>(strip.row_before(i, j), lane);
  }
};

template <class Number, int States, class Executor>
SOFTSW_OUTLINE void trace_tile(const BackwardData& data, const Executor& executor,
                               Scratch scratch) {
  Forward<Executor, Number, States> forward(data, executor, scratch);
  replay(executor, forward, scratch, [&](const Strip<Number, States>& strip) {
    for (int lane = 0; lane < executor.count(); ++lane) {
      const Tile& tile = executor.tile(lane);
      trace_nodes<typename Number::Single, States>(
          data, executor, tile, StripLane<Number, States>{strip, lane, tile.columns});
    }
    return true;
  });
}

template <int States, bool IsDual, class Data, class Executor>
SOFTSW_INLINE void run_in_double(const Data& data, const Executor& executor,
                                 const Scratch& scratch) {
  if constexpr (Executor::tries_plain) {
    if (try_pass<Plain<double, Executor::lanes, IsDual>, States>(data, executor, scratch)) return;
  }
  try_pass<Wide<double, Executor::lanes, IsDual>, States>(data, executor, scratch);
}

/// Single precision has twice the lanes, and is run by the SIMD executor itself.
template <int States, class Executor>
SOFTSW_INLINE void run_pass(const ForwardData& data, const Executor& executor,
                            const Scratch& scratch) {
  const Arithmetic arithmetic = data.how.arithmetic();
  if (arithmetic == Arithmetic::max_plus) {
    try_pass<MaxPlus<Executor::lanes>, States>(data, executor, scratch);
  } else if (arithmetic == Arithmetic::dual) {
    run_in_double<States, true>(data, executor, scratch);
  } else if (arithmetic == Arithmetic::double_precision) {
    run_in_double<States, false>(data, executor, scratch);
  }
}

template <int States, class Executor>
SOFTSW_INLINE void run_pass(const BackwardData& data, const Executor& executor,
                            const Scratch& scratch) {
  const Arithmetic arithmetic = data.how.arithmetic();
  if (arithmetic == Arithmetic::max_plus) {
    trace_tile<MaxPlus<Executor::lanes>, States>(data, executor, scratch);
  } else if (arithmetic == Arithmetic::dual) {
    run_in_double<States, true>(data, executor, scratch);
  } else if (data.how.decodes()) {
    trace_tile<Wide<double, Executor::lanes>, States>(data, executor, scratch);
  } else {
    run_in_double<States, false>(data, executor, scratch);
  }
}

}  // namespace softsw::detail
