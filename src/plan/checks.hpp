#pragma once

// Each of these throws an Error that names the cause, or returns.

#include "plan/strategy.hpp"

#include <softsw/arrays.hpp>
#include <softsw/inputs.hpp>

#include <cstdint>

namespace softsw::detail {

void check_capacity(const Shape& capacity, const Strategy& strategy);
void check_fits(const Shape& shape, const Shape& capacity);
void check_lengths(const Lengths& lengths, const Shape& shape);
void check_score_output(std::int64_t extent, std::int64_t stride, std::int64_t pairs);

template <class Real>
void check_gap(Real gap);

template <class Real>
void check_temperature(Real temperature);

}  // namespace softsw::detail
