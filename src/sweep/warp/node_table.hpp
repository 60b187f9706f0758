#pragma once

#include "sweep/warp/panel.hpp"

namespace softsw::detail {

/// What a forward sweep leaves for the way back.
enum class Keep {
  nothing,
  /// For each node, what its match extends. The posterior needs no more.
  diagonals,
  nodes,
};

/// A panel as it was after each step, from step -1. Like parts of all lanes lie side by side.
template <class Config>
class NodeTable {
  using Number = typename Config::Number;
  using Cell = typename Config::Cell;
  using Scale = typename Config::Scale;
  using Warp = typename Config::Warp;
  using Values = typename Config::Values;
  using Integers = typename Config::Integers;

  template <class T>
  static constexpr int bytes_of = std::is_empty_v<T> ? 0 : int(sizeof(T)) * Warp::threads;
  static constexpr int scale_bytes =
      is_block_float<Number> ? bytes_of<Scale> + bytes_of<Integers> : 0;
  /// In bytes. A GPU moves two floats at once.
  static constexpr int usual_part = Warp::threads == 1                                       ? 0
                                    : sizeof(typename Config::Real) == 4 && !Number::is_dual ? 4
                                                                                             : 8;

 public:
  /// Beside diagonals, the match weights are kept too. A full GPU is too short of bandwidth.
  static constexpr bool keeps_weights = !Config::in_registers || Config::has_team;
  /// Beside nodes, the scores are kept too. Dual weights would take two arrays to make again, so
  /// a CPU gets them back from the nodes.
  static constexpr bool keeps_scores =
      !Config::in_registers && is_fast<Number> && Number::is_dual && Config::states == 3;
  /// The node from the left is kept too if a change of scale may have come between.
  static constexpr bool keeps_entering = is_block_float<Number>;

  SOFTSW_INLINE NodeTable(std::byte* memory, Keep keep, const Panel& panel)
      : keep_(keep),
        per_lane_(Config::last_column(panel) + 1),
        step_bytes_(step_bytes(keep, per_lane_)),
        thread_(Warp::thread()),
        first_(memory == nullptr ? nullptr
                                 : Warp::kept(memory + step_bytes_ + thread_ * usual_part)) {}

  /// No narrower panel takes more, though it may have more lanes.
  SOFTSW_INLINE static std::int64_t bytes(Keep keep, const Panel& panel) {
    return std::int64_t{panel.rows + Warp::width} * step_bytes(keep, panel.per_lane);
  }

  [[nodiscard]] SOFTSW_INLINE Keep keeps() const { return keep_; }

  /// Where one object of each lane lies. `first` is this thread's, were all parts of the usual
  /// size.
  template <class T>
  struct Place {
    std::byte* first;
    int thread;

    SOFTSW_INLINE Place operator[](std::ptrdiff_t k) const {
      return {first + k * bytes_of<T>, thread};
    }

    SOFTSW_INLINE void store(const T& object) const {
      walk(
          object,
          [&](std::byte* parts, const auto& part)
              SOFTSW_LAMBDA { own<std::decay_t<decltype(part)>>(parts) = part; },
          Warp::threads);
    }

    SOFTSW_INLINE void prefetch() const {
      if constexpr (!Config::in_registers) {
        SOFTSW_UNROLL
        for (int line = 0; line < bytes_of<T>; line += 64) __builtin_prefetch(first + line, 0, 2);
      }
    }

    [[nodiscard]] SOFTSW_INLINE T load() const {
      T object;
      walk(
          object,
          [&](std::byte* parts, auto& part)
              SOFTSW_LAMBDA { part = own<std::decay_t<decltype(part)>>(parts); },
          Warp::threads);
      return object;
    }

    template <class Single>
    [[nodiscard]] SOFTSW_INLINE Single of_lane(int lane) const {
      Single object;
      walk(
          object,
          [&](std::byte* parts, auto& part) SOFTSW_LAMBDA {
            part =
                reinterpret_cast<std::decay_t<decltype(part)>*>(parts - thread * usual_part)[lane];
          },
          Warp::width);
      return object;
    }

   private:
    template <class Part>
    [[nodiscard]] SOFTSW_INLINE Part& own(std::byte* parts) const {
      constexpr int further = Warp::threads == 1 ? 0 : int(sizeof(Part)) - usual_part;
      return *reinterpret_cast<Part*>(parts + thread * further);
    }

    template <class Object, class Visit>
    SOFTSW_INLINE void walk(Object& object, Visit visit, int count) const {
      std::byte* next = first;
      each_part<Dual<float, 1>>(
          [&](auto& part) SOFTSW_LAMBDA {
            visit(next, part);
            next += sizeof part * count;
          },
          object);
    }
  };

  /// Scales seldom change, so they are kept only for step -1, the last step, and each step before
  /// a change. `change` is the latest step so far that began with one, or -1.
  SOFTSW_INLINE void keep_scale(int step, const Scale& own, int change) const {
    if (keep_ == Keep::nothing) return;
    scale(step).store(own);
    Place<Integers>{scale(step)[1].first, thread_}.store(Integers{} + change);
  }

  /// What a lane has before its first column.
  SOFTSW_INLINE void keep_entering(int step, const Number& diagonal, const Cell& left) const {
    if (keep_ != Keep::nodes) return;
    diagonals(step).store(diagonal);
    if (keeps_entering) entering(step).store(left);
  }

  [[nodiscard]] SOFTSW_INLINE Place<Scale> scale(int step) const { return {at(step), thread_}; }

  [[nodiscard]] SOFTSW_INLINE int last_change(int step) const {
    return int(lane_of(Place<Integers>{scale(step)[1].first, thread_}.load(), 0));
  }

  /// With the nodes, only that of a lane's first column is kept.
  [[nodiscard]] SOFTSW_INLINE Place<Number> diagonals(int step) const {
    return {at(step) + scale_bytes, thread_};
  }

  [[nodiscard]] SOFTSW_INLINE Place<Cell> nodes(int step) const {
    return {diagonals(step)[1].first, thread_};
  }

  /// The node from the left, in the lane's own scale.
  [[nodiscard]] SOFTSW_INLINE Place<Cell> entering(int step) const {
    return nodes(step)[per_lane_];
  }

  [[nodiscard]] SOFTSW_INLINE Place<Values> scores(int step) const {
    return {entering(step)[1].first, thread_};
  }

  /// A table of nodes outgrows a CPU's cache.
  SOFTSW_INLINE void prefetch(int step, std::ptrdiff_t k) const {
    nodes(step)[k].prefetch();
    if (keeps_scores) scores(step)[k].prefetch();
  }

  [[nodiscard]] SOFTSW_INLINE Place<Number> weight_places(int step) const {
    return diagonals(step)[per_lane_];
  }

  /// For a CPU.
  [[nodiscard]] SOFTSW_INLINE Number* weights(int step) const {
    return reinterpret_cast<Number*>(weight_places(step).first);
  }

 private:
  SOFTSW_INLINE static int step_bytes(Keep keep, int per_lane) {
    const int numbers =
        keep == Keep::nodes
            ? 1 + (per_lane + (keeps_entering ? 1 : 0)) * Config::states
            : per_lane + (keeps_weights ? bigger(per_lane, +Config::square_side) : 0);
    const int scores = keep == Keep::nodes && keeps_scores ? per_lane : 0;
    return scale_bytes + numbers * bytes_of<Number> + scores * bytes_of<Values>;
  }

  [[nodiscard]] SOFTSW_INLINE std::byte* at(int step) const {
    if constexpr (Config::in_registers) {
      return Warp::advanced(first_, step, step_bytes_);
    } else {
      return first_ + std::ptrdiff_t{step * step_bytes_};
    }
  }

  Keep keep_;
  int per_lane_;
  int step_bytes_;
  int thread_;
  /// This thread's place at step 0.
  std::byte* first_;
};

}  // namespace softsw::detail
