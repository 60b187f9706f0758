#pragma once

// Who shares a tile: one warp, which takes its panels in turn, or on a GPU a team of warps, one for
// each panel. Each then runs some rows behind the neighbour whose links it needs.

#include "sweep/warp/warp.hpp"

namespace softsw::detail {

template <class Warp, bool HasSeveral>
struct TeamOf {
  template <class Work>
  SOFTSW_INLINE static void each(int count, Work work) {
    Warp::each(count, work);
  }

  template <class Test>
  SOFTSW_INLINE static bool any_of(int count, Test test) {
    return Warp::any_of(count, test);
  }

  SOFTSW_INLINE static void sync() { Warp::sync(); }

  /// Calls `take(step)` for a panel's steps in the order of the pass, while it returns true.
  template <Pass Way, class Take>
  SOFTSW_INLINE static bool each_step(int /*rows*/, int steps, Take take) {
    if constexpr (Way == Pass::forward) {
      for (int step = 0; step < steps; ++step) {
        if (!take(step)) return false;
      }
    } else {
      for (int step = steps - 1; step >= 0; --step) {
        if (!take(step)) return false;
      }
    }
    return true;
  }
};

/// Every warp of the team must make each of these calls.
template <class Warp>
struct TeamOf<Warp, true> {
  template <class Work>
  SOFTSW_INLINE static void each(int count, Work work) {
    // The last warp has the narrowest panel.
    const int first = (Warp::team_size() - 1 - Warp::in_team()) * Warp::width + Warp::thread();
    for (int k = first; k < count; k += Warp::team_size() * Warp::width) work(k);
    sync();
  }

  template <class Test>
  SOFTSW_INLINE static bool any_of(int count, Test test) {
    bool found = false;
    each(count, [&](int k) SOFTSW_LAMBDA { found |= bool(test(k)); });
    return any(found);
  }

  SOFTSW_INLINE static bool any(bool holds) {
    int* votes = Warp::template on_chip<int, max_team_warps, -3>();
    holds = Warp::any(holds);
    if (Warp::thread() == 0) votes[Warp::in_team()] = int(holds);
    sync();
    for (int warp = 0; warp < Warp::team_size(); ++warp) holds |= votes[warp] != 0;
    sync();
    return holds;
  }

  SOFTSW_INLINE static void sync() { Warp::sync_team(); }

  /// The steps go in rounds, between which the team waits. So no warp can stop early, and one that
  /// has no steps only waits.
  template <Pass Way, class Take>
  SOFTSW_INLINE static bool each_step(int rows, int steps, Take take) {
    const int last = Warp::team_size() - 1;
    const int delay = lag * (Way == Pass::forward ? Warp::in_team() : last - Warp::in_team());
    const int most_steps = rows + Warp::width - 1;
    const int end = most_steps + lag * last - delay;
    for (int time = -delay; time < end; time += round) {
      if constexpr (Way == Pass::forward) {
        const int stop = Warp::kept(smaller(time + round, steps));
        SOFTSW_UNROLL_TWICE
        for (int step = bigger(time, 0); step < stop; ++step) take(step);
      } else {
        const int stop = Warp::kept(bigger(most_steps - time - round, 0));
        SOFTSW_UNROLL_TWICE
        for (int step = smaller(most_steps - time, steps) - 1; step >= stop; --step) take(step);
      }
      sync();
    }
    return true;
  }

 private:
  static constexpr int round = 16;
  /// A row takes a step to cross each lane, and its link must be from an earlier round.
  static constexpr int lag = Warp::width + round;
};

}  // namespace softsw::detail
