#pragma once

// The passes on an executor's tiles, in one type of number.

#include "tile/backward.hpp"
#include "tile/forward.hpp"
#include "tile/trace_tile.hpp"

namespace softsw::detail {

// Each returns false, having changed nothing, if the tiles need wider numbers.

template <class Number, int States, class Executor>
SOFTSW_APART bool try_pass(const ForwardData& data, const Executor& executor, Scratch scratch) {
  return Forward<Executor, Number, States>(data, executor, scratch).run();
}

template <class Number, int States, class Executor>
SOFTSW_APART bool try_pass(const BackwardData& data, const Executor& executor,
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
SOFTSW_APART void trace_tile(const BackwardData& data, const Executor& executor, Scratch scratch) {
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

/// The backward pass in those numbers of the call's arithmetic that cannot fail.
template <int States, class Executor>
SOFTSW_INLINE void run_widest(const BackwardData& data, const Executor& executor,
                              const Scratch& scratch) {
  const Arithmetic arithmetic = data.how.of(executor.tile(0).pair).arithmetic();
  if (arithmetic == Arithmetic::max_plus) {
    trace_tile<MaxPlus<Executor::lanes>, States>(data, executor, scratch);
  } else if (arithmetic == Arithmetic::dual) {
    try_pass<Wide<double, Executor::lanes, true>, States>(data, executor, scratch);
  } else if (data.how.decodes()) {
    trace_tile<Wide<double, Executor::lanes>, States>(data, executor, scratch);
  } else {
    try_pass<Wide<double, Executor::lanes>, States>(data, executor, scratch);
  }
}

}  // namespace softsw::detail
