#pragma once

// A warp: lanes that take each step together, and pass values to their neighbours. On a GPU they
// are threads, each with scalars. On a CPU they are the lanes of one thread's vectors.

#include "base/parts.hpp"
#include "base/transpose.hpp"
#include "sweep/warp/kernel_table.hpp"

#include <cstddef>

namespace softsw::detail {

/// `Count` lanes of a vector.
template <int Count>
struct Warp {
  static constexpr int width = Count;
  static constexpr int threads = 1;

  static constexpr int thread() { return 0; }
  static constexpr void sync() {}
  static constexpr void keep_branch() {}

  template <class Condition>
  SOFTSW_INLINE static bool any(Condition condition) {
    return any_lane(condition);
  }

  /// Each lane gets the value of the lane `By` further on. Where there is none, it keeps its own.
  template <int By, class Vector>
  SOFTSW_INLINE static Vector shifted(Vector value) {
    return shifted<By>(value, std::make_integer_sequence<int, Count>());
  }

  template <class T>
  static constexpr T kept(T value) {
    return value;
  }

  /// Runs `work(is_active)`, which must leave the other lanes as they are. `is_all` says that none
  /// of those matters.
  template <class Condition, class Work>
  SOFTSW_INLINE static void only(Condition is_active, bool is_all, Work work) {
    is_all ? work(true) : work(is_active);
  }

  /// The sum of `value_of(k)` over the lanes that this thread has, and then over all threads.
  template <class ValueOf>
  SOFTSW_INLINE static auto sum(ValueOf value_of) {
    auto total = value_of(0);
    for (int k = 1; k < Count; ++k) total = total + value_of(k);
    return total;
  }

 private:
  template <int By, class Vector, int... Lane>
  SOFTSW_INLINE static Vector shifted(Vector value, std::integer_sequence<int, Lane...> /*all*/) {
    return shuffle<(Lane + By < 0 || Lane + By >= Count ? Lane : Lane + By)...>(value, value);
  }
};

/// Threads, of which each is a lane. cuda_warp.hpp and hip_warp.hpp define it.
template <>
struct Warp<1>;

/// What is the same for any maker's threads. `Own` adds `thread`, `any`, `shifted`, `on_chip`,
/// `sync` for a warp that is a whole team, `sync_lanes` for one of several, and for those
/// `in_team`, `team_size` and `sync_team`. It may replace the hints to the compiler.
template <class Own, int Width>
struct WarpOfThreads {
  static constexpr int width = Width;
  static constexpr int threads = Width;

  /// Within a branch that all lanes take or skip, which the compiler would turn into selects.
  SOFTSW_INLINE static void keep_branch() {}

  /// The same value, which the compiler then keeps, and does not work out again at each step.
  template <class T>
  SOFTSW_INLINE static T kept(T value) {
    return value;
  }

  template <class T>
  SOFTSW_INLINE static T* advanced(T* first, int index, int stride = 1) {
    return first + std::ptrdiff_t{index} * stride;
  }

  /// For an array that no thread writes.
  template <class T>
  SOFTSW_INLINE static T read_only(const T& value) {
    return value;
  }

  template <class Work>
  SOFTSW_INLINE static void only(bool is_active, bool /*is_all*/, Work work) {
    if (is_active) work(true);
  }

  /// Only the first thread gets it.
  template <int Distance = 1, class ValueOf>
  SOFTSW_INLINE static auto sum(ValueOf value_of) {
    if constexpr (Distance == Width) {
      return value_of(0);
    } else {
      const auto own = sum<2 * Distance>(value_of);
      auto other = own;
      each_part([](auto& part) { part = Own::template shifted<Distance>(part); }, other);
      return own + other;
    }
  }
};

/// What follows from the above, for objects of several parts.
template <int Count>
struct WarpOf : Warp<Count> {
  using Base = Warp<Count>;

  /// The warp's lane that is the kth of this thread.
  SOFTSW_INLINE static int lane(int k) { return Base::thread() * Count + k; }

  template <class Integers>
  SOFTSW_INLINE static Integers lanes() {
    Integers indices{};
    for (int k = 0; k < Count; ++k) set_lane(indices, k, lane(k));
    return indices;
  }

  template <int By, class T>
  SOFTSW_INLINE static T from_lane(T object) {
    each_part([](auto& part) SOFTSW_LAMBDA { part = Base::template shifted<By>(part); }, object);
    return object;
  }

  /// Calls work(0) ... work(count - 1) in any order, and waits for them all.
  template <class Work>
  SOFTSW_INLINE static void each(int count, Work work) {
    for (int k = Base::thread(); k < count; k += Base::threads) work(k);
    Base::sync();
  }

  /// Whether any test(k) holds.
  template <class Test>
  SOFTSW_INLINE static bool any_of(int count, Test test) {
    bool found = false;
    each(count, [&](int k) SOFTSW_LAMBDA { found |= bool(test(k)); });
    return Base::any(found);
  }
};

}  // namespace softsw::detail
