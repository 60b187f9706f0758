#pragma once

// Each of these throws an Error that names the cause, or returns.

#include "base/text.hpp"
#include "plan/call.hpp"

namespace softsw::detail {

/// The one check of a call, for a plan of that capacity and those operations. In what it returns,
/// the shape is set, an axis that broadcasts has stride 0, and no output is empty.
Call checked(Call call, const Capacity& capacity, Operations prepared);

/// The shape that a call's source gives it. It checks the source.
Capacity shape_of(const Call& call);

// Parts of it, for a program that wants to refuse early.

void check_model(const Model& model);
void check_lengths(const Lengths& lengths, const Shape& shape);
void check_embeddings(const Shape& queries, const Shape& targets);
void check_broadcasts(const char* name, const Shape& extents, const Shape& shape);
void check_span_cost(double cost);
void check_gap(double gap);
void check_transition(int which, double score, const Model& model);
void check_temperature(double temperature);

inline std::string text_of(const Shape& shape) {
  return joined(shape.pairs, " x ", shape.rows, " x ", shape.columns);
}

}  // namespace softsw::detail
