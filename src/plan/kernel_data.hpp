#pragma once

// A checked call in the form that a kernel's arguments have room for.

#include "plan/call.hpp"
#include "sweep/kernel.hpp"

namespace softsw::detail {

inline ArrayRef reals_of(const Array& array, double otherwise = 0) {
  return {array.data, array.strides, array.number.value_or(otherwise),
          array.element != Element::float32};
}

template <class T>
Strided<T> elements_of(const Array& array) {
  return {static_cast<T*>(array.data), array.strides};
}

inline Rules rules_of(const Call& call) {
  Rules rules = Rules::of(call.options.model, call.inputs.gap_extend.given(),
                          call.inputs.given_transitions());
  rules.warping = call.warping;
  return rules;
}

/// The array of each transition, where the gap scores fill in for those that have none. One that
/// is forbidden gets that number.
inline Each<ArrayRef> filled_in(const Variables& variables, const Payments& pays,
                                double forbidden = 0) {
  Each<ArrayRef> all{};
  for (int which = 0; which < Transition::count; ++which) {
    ArrayRef& own = all.of[which];
    if (pays[which] == Pays::own) own = reals_of(variables.transition(which));
    if (pays[which] == Pays::open) own = reals_of(variables.gap_open);
    if (pays[which] == Pays::extend) own = reals_of(variables.gap_extend);
    if (pays[which] == Pays::forbidden) own.number = forbidden;
  }
  return all;
}

inline Computation computation_of(const Call& call) {
  Goal goal = call.has_gradients() ? Goal::gradients : Goal::score;
  if (call.has_direction()) goal = Goal::hessian_product;
  if (call.decoding) {
    const Decoder decoder = call.decoding->decoder;
    goal = decoder == Decoder::best       ? Goal::best_path
           : decoder == Decoder::accurate ? Goal::accurate_path
                                          : Goal::samples;
  }
  return {goal,
          call.is_double,
          reals_of(call.inputs.temperature, 1),
          false,
          goal == Goal::gradients && call.gradients.temperature.given(),
          call.inputs.given_transitions() != 0 || call.warping != Warping::none};
}

inline StoredLengths integers_of(const Array& array) {
  return {array.data, array.strides.pairs, array.strides.columns, array.element == Element::int64};
}

inline Array array_of_lengths(const Lengths& lengths) {
  static_assert(sizeof(PairLengths) == 2 * sizeof(std::int64_t));
  return lengths.size() > 0 ? Array::dense(&lengths[0].rows, {lengths.size(), 1, 2}) : Array();
}

inline TileCounts counts_of(const Call& call) {
  return {static_cast<std::int64_t*>(call.tile_counts.data)};
}

/// Sets all of `data` that is the caller's. The rest is the workspace's.
inline void add_arrays(BackwardData& data, const Call& call) {
  const auto extension = [](const Variables& of) {
    return reals_of(of.gap_extend.given() ? of.gap_extend : of.gap_open);
  };
  data.pairs.shape = call.shape;

  KernelInputs& in = data.inputs;
  const Array& table = call.shape.has_profiles ? call.inputs.profile : call.inputs.table;
  in.matches.array = reals_of(call.shape.letters > 0 ? table : call.inputs.scores);
  in.matches.letters.are_profiles = call.shape.has_profiles;
  in.matches.letters.queries = static_cast<const std::uint8_t*>(call.query_codes.data);
  in.matches.letters.targets = static_cast<const std::uint8_t*>(call.target_codes.data);
  in.matches.letters.count = int(call.shape.letters);
  in.open = reals_of(call.inputs.gap_open);
  in.extend = extension(call.inputs);
  in.direction = {reals_of(call.direction.scores), reals_of(call.direction.gap_open),
                  extension(call.direction)};
  in.temperature_direction = reals_of(call.direction.temperature);

  data.forward.score = reals_of(call.score);
  if (call.has_direction()) data.forward.plain_score = reals_of(call.plain_score);
  Gradients& out = data.gradients;
  out.weights = reals_of(call.weights, 1);
  out.matches.posterior = reals_of(call.gradients.scores);
  out.matches.probes = {elements_of<const std::int64_t>(call.probed_columns),
                        reals_of(call.probed)};
  out.matches.sparse = {elements_of<std::int32_t>(call.match_counts),
                        elements_of<std::int32_t>(call.match_columns),
                        reals_of(call.match_probabilities), call.least_probability,
                        call.match_columns.extents.columns};
  if (call.gradients.table.given() || call.gradients.profile.given())
    out.matches.letters = in.matches.letters;
  out.open = reals_of(call.gradients.gap_open);
  out.extend = reals_of(call.gradients.gap_extend);
  out.counts_columns = out.open.strides.columns != 0 || out.extend.strides.columns != 0;
  if (const Rules& rules = data.pairs.rules; rules.states == general_states) {
    in.transitions = filled_in(call.inputs, rules.pays, -Format<double>::infinity);
    // A linear direction moves both of the affine gap scores.
    Variables direction = call.direction;
    if (!direction.gap_extend.given()) direction.gap_extend = direction.gap_open;
    in.transition_directions = filled_in(direction, rules.pays);
    out.transitions = filled_in(call.gradients, rules.pays);
    for (const ArrayRef& each : out.transitions.of) out.counts_columns |= each.strides.columns != 0;
  }

  if (!call.decoding) return;
  in.span_cost = call.decoding->span_cost;
  Tracebacks& paths = data.tracebacks;
  paths.seed = call.decoding->seed;
  paths.first_pair = call.decoding->first_pair;
  paths.paths = elements_of<Path>(call.paths);
  paths.steps = elements_of<char>(call.steps);
  paths.columns = elements_of<std::int64_t>(call.probed_columns);
}

}  // namespace softsw::detail
