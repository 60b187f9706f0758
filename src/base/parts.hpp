#pragma once

#include "base/lanes.hpp"

namespace softsw::detail {

/// Calls `visit` on each scalar or vector inside an object, with the like part of each other one.
/// A class lists its members in `members`. One of the type `Whole` counts as a single part.
template <class Whole = void, class Visit, class First, class... Rest>
SOFTSW_INLINE void each_part(Visit visit, First& first, Rest&... rest) {
  if constexpr (std::is_class_v<First> && !std::is_same_v<std::remove_const_t<First>, Whole>) {
    First::members([&](auto&... member) SOFTSW_LAMBDA { each_part<Whole>(visit, member...); },
                   first, rest...);
  } else {
    visit(first, rest...);
  }
}

/// A member that some kinds of a class do without.
struct Nothing {
  template <class... Any>
  SOFTSW_INLINE static void members(const Any&... /*unused*/) {}
};

template <bool IsWanted, class T>
using OnlyIf = std::conditional_t<IsWanted, T, Nothing>;

/// `to = from`, without the bytes between the parts.
template <class T>
SOFTSW_INLINE void assign(T& to, const T& from) {
  each_part([](auto& part, const auto& given) SOFTSW_LAMBDA { part = given; }, to, from);
}

/// `select`, for a whole object.
template <class Condition, class T>
SOFTSW_INLINE T either(Condition condition, T a, const T& b) {
  each_part([&](auto& to, const auto& other) SOFTSW_LAMBDA { to = select(condition, to, other); },
            a, b);
  return a;
}

template <class Single, class InLanes>
SOFTSW_INLINE Single single_of(const InLanes& lanes, int lane) {
  Single single;
  each_part([&](auto& to, const auto& from) SOFTSW_LAMBDA { to = lane_of(from, lane); }, single,
            lanes);
  return single;
}

template <class InLanes, class Single>
SOFTSW_INLINE void set_single(InLanes& lanes, int lane, const Single& single) {
  each_part([&](auto& to, const auto& from) SOFTSW_LAMBDA { set_lane(to, lane, from); }, lanes,
            single);
}

/// The same object in every lane.
template <class InLanes, class Single>
SOFTSW_INLINE InLanes spread(const Single& single) {
  InLanes lanes;
  each_part([](auto& to, const auto& from)
                SOFTSW_LAMBDA { to = splat<std::remove_reference_t<decltype(to)>>(from); },
            lanes, single);
  return lanes;
}

}  // namespace softsw::detail
