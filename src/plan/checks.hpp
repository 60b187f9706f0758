#pragma once

// Each of these throws an Error that names the cause, or returns.

#include "base/text.hpp"
#include "plan/strategy.hpp"

#include <softsw/model.hpp>
#include <softsw/shape.hpp>

#include <cstdint>

namespace softsw::detail {

void check_model(const Model& model);
void check_capacity(const Capacity& capacity, const Strategy& strategy);
void check_fits(const Capacity& shape, const Capacity& capacity);
void check_fits_band(std::int64_t length_difference, const Capacity& capacity);
void check_table(const Shape& extents);
void check_embeddings(const Shape& queries, const Shape& targets);
void check_span_cost(double cost);
void check_lengths(const Lengths& lengths, const Shape& shape);

void check_extents(const char* name, const Shape& extents, const Shape& wanted);
void check_broadcasts(const char* name, const Shape& extents, const Shape& shape);
/// No two elements of an output may share their memory.
void check_writable(const char* name, const Shape& extents, const Shape& strides);

void check_gap(double gap);
void check_temperature(double temperature);

}  // namespace softsw::detail
