#pragma once

#include "numbers/format.hpp"

namespace softsw::detail {

/// What weights become at T = 0: a product adds scores, and a sum keeps the best. In float, a long
/// path's score would drift.
template <int Count = 1>
struct MaxPlus {
  using Real = double;
  using Values = Lanes<Real, Count>;
  using Single = MaxPlus<1>;
  using Stored = Single;
  using Total = Single;
  static constexpr int lanes = Count;
  static constexpr bool is_dual = false;
  static constexpr bool may_fail = false;

  Values score;

  template <class Visit, class... Self>
  SOFTSW_INLINE static void members(Visit visit, Self&... self) {
    visit(self.score...);
  }

  SOFTSW_INLINE static MaxPlus zero() { return {splat<Values>(-Format<Real>::infinity)}; }
  SOFTSW_INLINE static MaxPlus one() { return {Values{}}; }

  SOFTSW_INLINE static MaxPlus of(Values score) {
    return {select(score < Format<Real>::infinity, score, splat<Values>(Format<Real>::nan))};
  }

  SOFTSW_INLINE friend MaxPlus operator*(MaxPlus a, MaxPlus b) { return {a.score + b.score}; }

  SOFTSW_INLINE friend MaxPlus operator+(MaxPlus a, MaxPlus b) {
    return {bigger_or_nan(a.score, b.score)};
  }

  SOFTSW_INLINE friend MaxPlus sum_of(MaxPlus a, MaxPlus b, MaxPlus c) { return a + b + c; }
  SOFTSW_INLINE friend MaxPlus multiply_add(MaxPlus a, MaxPlus b, MaxPlus c) { return a * b + c; }

  [[nodiscard]] SOFTSW_INLINE MaxPlus normalised() const { return *this; }

  [[nodiscard]] SOFTSW_INLINE MaxPlus propagate_nan(MaxPlus other) const {
    return other.where(is_nan(other.score), *this);
  }

  template <class Condition>
  [[nodiscard]] SOFTSW_INLINE MaxPlus where(Condition condition, MaxPlus otherwise) const {
    return {select(condition, score, otherwise.score)};
  }

  [[nodiscard]] SOFTSW_INLINE Single lane(int index) const { return Single{lane_of(score, index)}; }
  SOFTSW_INLINE void set(int index, Single single) { set_lane(score, index, single.score); }
};

template <class Number>
inline constexpr bool is_max_plus = std::is_same_v<Number, MaxPlus<Number::lanes>>;

template <class To>
SOFTSW_INLINE To held_as(MaxPlus<> from) {
  return from;
}

SOFTSW_INLINE bool reaches(MaxPlus<> a, MaxPlus<> b) { return a.score >= b.score; }

}  // namespace softsw::detail
