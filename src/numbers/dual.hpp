#pragma once

#include "base/lanes.hpp"
#include "numbers/format.hpp"

namespace softsw::detail {

/// A value and its derivative along one direction. As the mantissa of a weight, it turns the
/// gradient's sweeps into those of the Hessian-vector product.
template <class Real, int Count>
struct alignas(Count == 1 ? 8 : sizeof(Lanes<Real, Count>)) Dual {
  using Values = Lanes<Real, Count>;

  Values value;
  Values slope;

  template <class Visit, class... Self>
  SOFTSW_INLINE static void members(Visit visit, Self&... self) {
    visit(self.value...);
    visit(self.slope...);
  }

  SOFTSW_INLINE friend Dual operator+(const Dual& a, const Dual& b) {
    return {a.value + b.value, a.slope + b.slope};
  }

  SOFTSW_INLINE friend Dual operator*(const Dual& a, const Dual& b) {
    return {a.value * b.value, multiply_add(a.slope, b.value, a.value * b.slope)};
  }

  SOFTSW_INLINE friend Dual operator*(const Dual& a, Values factor) {
    return {a.value * factor, a.slope * factor};
  }

  SOFTSW_INLINE friend Dual multiply_add(const Dual& a, const Dual& b, const Dual& c) {
    return {
        detail::multiply_add(a.value, b.value, c.value),
        detail::multiply_add(a.slope, b.value, detail::multiply_add(a.value, b.slope, c.slope))};
  }
};

template <class Real, int Count, bool IsDual>
using MantissaOf = std::conditional_t<IsDual, Dual<Real, Count>, Lanes<Real, Count>>;

template <class T>
SOFTSW_INLINE T value_of(T value) {
  return value;
}

template <class Real, int Count>
SOFTSW_INLINE auto value_of(Dual<Real, Count> dual) {
  return dual.value;
}

/// It is 0 where the divisor has underflowed.
template <class Real, int Count>
SOFTSW_INLINE Dual<Real, Count> quotient(Dual<Real, Count> a, Dual<Real, Count> b) {
  using Values = Lanes<Real, Count>;
  const Values inverse =
      select(b.value >= power_of_two<Real>(1 - Format<Real>::bias), 1 / b.value, Values{});
  const Values value = a.value * inverse;
  return {value, multiply_add(-value, b.slope, a.slope) * inverse};
}

/// A mantissa with no slope.
template <class Mantissa, class Values>
SOFTSW_INLINE Mantissa constant(Values value) {
  if constexpr (std::is_class_v<Mantissa>) {
    return {value, Values{}};
  } else {
    return value;
  }
}

template <class Condition, class Real, int Count>
SOFTSW_INLINE Dual<Real, Count> select(Condition condition, Dual<Real, Count> a,
                                       Dual<Real, Count> b) {
  return {select(condition, a.value, b.value), select(condition, a.slope, b.slope)};
}

template <class Real, int Count>
SOFTSW_INLINE Dual<Real, Count> multiply_add(Dual<Real, Count> a,
                                             typename Dual<Real, Count>::Values factor,
                                             Dual<Real, Count> c) {
  return {multiply_add(a.value, factor, c.value), multiply_add(a.slope, factor, c.slope)};
}

template <class Real, int Count>
SOFTSW_INLINE Dual<Real, 1> lane_of(const Dual<Real, Count>& lanes, int lane) {
  return {lane_of(lanes.value, lane), lane_of(lanes.slope, lane)};
}

template <class Real, int Count>
SOFTSW_INLINE void set_lane(Dual<Real, Count>& lanes, int lane, Dual<Real, 1> single) {
  set_lane(lanes.value, lane, single.value);
  set_lane(lanes.slope, lane, single.slope);
}

}  // namespace softsw::detail
