#include "plan/checks.hpp"

#include "model/names.hpp"
#include "model/rules.hpp"
#include "numbers/temperature.hpp"

#include <algorithm>
#include <utility>

namespace softsw::detail {
namespace {

Capacity shape_of_sequences(const Call& call) {
  const Shape& table = call.inputs.table.extents;
  if (table.rows == 0 || table.rows != table.columns) {
    refuse("the table is ", table.rows, " x ", table.columns, ", but must be square and not empty");
  }
  Capacity shape = call.pairing.checked_shape(call.query_codes.size(), call.target_codes.size());
  shape.letters = table.rows;
  return shape;
}

Capacity shape_of_profiles(const Call& call) {
  const Shape& table = call.inputs.profile.extents;
  if (table.columns == 0) refuse("the profile is ", table.rows, " x 0, but must have a letter");
  Capacity shape = call.pairing.checked_shape(0, call.target_codes.size());
  shape.letters = table.columns;
  shape.has_profiles = true;
  return shape;
}

Capacity shape_of_embeddings(const Variables& inputs) {
  if (!inputs.queries.given() || !inputs.targets.given())
    refuse("embeddings need an array of the queries and one of the targets");
  const Shape& queries = inputs.queries.extents;
  const Shape& targets = inputs.targets.extents;
  check_embeddings(queries, targets);
  Capacity shape(queries.pairs == 1 ? targets.pairs : queries.pairs, queries.rows, targets.rows);
  shape.features = queries.columns;
  return shape;
}

void check_fits(const Capacity& shape, const Capacity& capacity) {
  if (shape.pairs > capacity.pairs || shape.rows > capacity.rows ||
      shape.columns > capacity.columns) {
    refuse("the scores are ", text_of(shape), ", but the plan was made for at most ",
           text_of(capacity));
  }
  if (shape.letters > capacity.letters) {
    refuse("the table has ", shape.letters, " letters, but the plan's capacity has ",
           capacity.letters);
  }
  if (shape.has_profiles && !capacity.has_profiles)
    refuse("the source is profiles, but the plan's capacity has none: set its has_profiles");
  if (shape.features > capacity.features) {
    refuse("the embeddings have ", shape.features, " features, but the plan's capacity has ",
           capacity.features);
  }
}

/// What the extents of an array must be.
struct Extents {
  Shape full;
  /// Whether an extent of 1 will do too.
  bool broadcasts = false;
};

void check_extents(const char* article, const char* name, const Shape& extents,
                   const Extents& wanted) {
  const auto fits = [&](std::int64_t Shape::*axis) {
    return extents.*axis == wanted.full.*axis || (wanted.broadcasts && extents.*axis == 1);
  };
  if (fits(&Shape::pairs) && fits(&Shape::rows) && fits(&Shape::columns)) return;
  refuse(article, name, " has the shape ", text_of(extents),
         wanted.broadcasts ? ", which does not broadcast to " : ", but must be ",
         text_of(wanted.full));
}

/// For any array of the call but those of its source, which have given it its shape.
std::optional<Extents> extents_for(const Call& call, const Array* array) {
  const auto is = [array](const auto&... each) { return ((array == &each) || ...); };
  const auto [pairs, rows, columns] = Shape(call.shape);
  const Variables& in = call.inputs;
  const Variables& along = call.direction;
  const Variables& out = call.gradients;
  const std::int64_t paths = call.paths.extents.rows;
  const std::int64_t vectors = array->extents.pairs == 1 ? 1 : pairs;
  if (is(in.gap_open, in.gap_extend, along.scores, along.gap_open, along.gap_extend, out.gap_open,
         out.gap_extend))
    return Extents{call.shape, true};
  for (int which = 0; which < Transition::count; ++which) {
    if (is(in.transition(which), along.transition(which), out.transition(which)))
      return Extents{call.shape, true};
  }
  if (is(out.profile)) return Extents{{vectors, rows, call.shape.letters}};
  if (is(in.temperature, along.temperature, out.temperature)) return Extents{{pairs, 1, 1}, true};
  if (is(out.scores)) return Extents{call.shape};
  if (is(out.table)) return Extents{{1, call.shape.letters, call.shape.letters}};
  if (is(out.queries)) return Extents{{vectors, rows, call.shape.features}};
  if (is(out.targets)) return Extents{{vectors, columns, call.shape.features}};
  if (is(call.stored_lengths, call.copied_lengths, call.stored_pairs))
    return Extents{{pairs, 1, 2}};
  if (is(call.weights, call.score, call.plain_score)) return Extents{{pairs, 1, 1}};
  if (is(call.probed_columns, call.probed, call.match_counts, call.given_columns))
    return Extents{{pairs, rows, 1}};
  if (is(call.match_columns, call.match_probabilities))
    return Extents{{pairs, rows,
                    std::max(call.match_columns.extents.columns,
                             room_for_matches(call.least_probability, columns))}};
  if (is(call.given_extents)) return Extents{{pairs, 1, 3}};
  if (is(call.given_steps)) return Extents{{pairs, 1, array->extents.columns}};
  if (is(call.paths)) return Extents{{pairs, paths, 1}};
  if (is(call.steps))
    return Extents{{pairs, paths, std::max(array->extents.columns, rows + columns)}};
  return {};
}

void check_array(const Call& call, Array& array, const ArrayRole& role) {
  if (!array.given() || array.number) return;
  if (array.element != role.element)
    refuse("the array ", role.name, " has the wrong type: reals must have that of the scores");
  if (array.data == nullptr && array.size() > 0) refuse("the array ", role.name, " has no memory");
  if (const auto wanted = extents_for(call, &array))
    check_extents("the array ", role.name, array.extents, *wanted);
  for (const auto axis : {&Shape::pairs, &Shape::rows, &Shape::columns}) {
    if (role.is_output && array.extents.*axis > 1 && array.strides.*axis == 0)
      refuse("the array ", role.name, " has stride 0: an output cannot repeat an element");
    if (array.extents.*axis <= 1) array.strides.*axis = 0;
  }
  if (array.size() == 0) array = {array.element, nullptr, array.extents};
}

/// What the call gives or asks for must be there in its model and its source.
void check_variables(const Call& call) {
  const Variables& out = call.gradients;
  if (!call.inputs.table.given() && out.table.given())
    refuse("only sequences have a gradient for a table");
  if (!call.shape.has_profiles && out.profile.given())
    refuse("only profiles have a gradient for a profile");
  if (call.shape.features == 0 && (out.queries.given() || out.targets.given()))
    refuse("only embeddings have a gradient for queries or targets");
  const Variables& along = call.direction;
  if (along.table.given() || along.profile.given() || along.queries.given() ||
      along.targets.given())
    refuse("a direction moves the scores, and not a table or embeddings");
  if (call.inputs.gap_extend.given()) return;
  if (out.gap_extend.given())
    refuse("the gaps are linear, so there is no gradient for their extension");
  if (along.gap_extend.given()) refuse("the gaps are linear, so their direction cannot be affine");
}

void check_transitions(const Call& call) {
  for (int which = 0; which < Transition::count; ++which) {
    const char* name = transition_names[which].input;
    const Array& given = call.inputs.transition(which);
    if (given.given()) check_transition(which, given.number.value_or(0), call.options.model);
    if (!given.given() &&
        (call.direction.transition(which).given() || call.gradients.transition(which).given()))
      refuse("the transition ", name, " is not given, so it has no gradient and no direction");
  }
}

void check_parameters(const Call& call) {
  const auto [pairs, rows, columns] = Shape(call.shape);
  const bool has_steps = call.options.model.mode != Mode::local && pairs > 0 && rows + columns > 0;
  const auto check_filled = [&](Array Variables::*field) {
    for (const Variables* each : {&call.inputs, &call.direction}) {
      if (has_steps && (each->*field).given() && (each->*field).size() == 0)
        refuse("an array of gap scores or of their direction is empty, but the paths have gaps");
    }
  };
  for (const auto gap : {&Variables::gap_open, &Variables::gap_extend}) {
    check_gap((call.inputs.*gap).number.value_or(0));
    check_filled(gap);
  }
  for (int which = Transition::mi; which <= Transition::dd; ++which)
    check_filled(transition_names[which].array);
  check_transitions(call);
  check_temperature(call.inputs.temperature.number.value_or(1));
}

/// The backward pass reads its inputs again after it has begun to write.
void check_apart(const Call& call) {
  for (const VariableNames& written : variable_names) {
    const void* output = (call.gradients.*written.array).data;
    if (output == nullptr) continue;
    for (const VariableNames& read : variable_names) {
      if (output == (call.inputs.*read.array).data || output == (call.direction.*read.array).data)
        refuse("an output cannot overwrite an input");
    }
  }
}

void check_decoding(const Call& call) {
  if (call.decoding) {
    if (name_of(call.decoding->decoder, decoder_names).empty())
      refuse("there is no decoder number ", int(call.decoding->decoder));
    check_span_cost(call.decoding->span_cost);
    if (!call.paths.given() && call.has_gradients())
      refuse("the confidence comes with paths, and there is no room for any");
  }
  if (call.probed.given() && !call.probed_columns.given())
    refuse("the posterior at a column of each row needs the array of those columns");
}

void check_sparse(const Call& call) {
  const bool has_lists = call.match_columns.given() && call.match_probabilities.given();
  if (!call.match_counts.given() && !call.match_columns.given() &&
      !call.match_probabilities.given())
    return;
  if (!call.match_counts.given() || (!has_lists && call.shape.columns > 0))
    refuse("a sparse posterior needs its counts, its columns and its probabilities");
  if (call.weights.given() || call.has_direction() || call.has_given_paths() || call.decoding)
    refuse("a sparse posterior cannot go with weights, a direction or alignments");
  if (call.shape.columns > INT32_MAX) refuse("a sparse posterior has fewer than 2^31 columns");
}

void check_given_paths(const Call& call) {
  if (call.given_columns.given() && call.given_extents.given())
    refuse("known alignments are given both as columns and as paths");
  if (call.is_log_prob && !call.has_given_paths() && call.shape.pairs > 0)
    refuse("there is no known alignment to give the probability of");
  if (call.is_log_prob && call.inputs.temperature.number == 0.0)
    refuse("the temperature is 0, but must be positive for alignments to have probabilities");
  if (call.has_given_paths() && call.probed.given())
    refuse("the posterior cannot be probed beside known alignments");
}

void check_prepared(Operations prepared, Operations needed) {
  for (const auto& [operation, name] : {std::pair(Operations::paths, "paths"),
                                        std::pair(Operations::accurate_paths, "accurate_paths"),
                                        std::pair(Operations::gradients, "gradients"),
                                        std::pair(Operations::hessian_product, "hessian_product"),
                                        std::pair(Operations::transitions, "transitions")}) {
    if (has(needed, operation) && !has(prepared, operation))
      refuse("this plan has no room for the call: make it with Operations::", name);
  }
}

}  // namespace

Capacity shape_of(const Call& call) {
  const Variables& inputs = call.inputs;
  if (inputs.table.given()) return shape_of_sequences(call);
  if (inputs.profile.given()) return shape_of_profiles(call);
  if (inputs.scores.given()) return inputs.scores.extents;
  return shape_of_embeddings(inputs);
}

Call checked(Call call, const Capacity& capacity, Operations prepared) {
  call.shape = shape_of(call);
  check_fits(call.shape, capacity);
  if (call.lengths.given() && call.stored_lengths.given())
    refuse("the lengths are given both on the host and as a View");
  check_lengths(call.lengths, call.shape);
  for (std::int64_t pair = 0; call.shape.has_profiles && pair < call.lengths.size(); ++pair) {
    const std::int64_t letters = call.pairing.lengths(pair).columns;
    if (call.lengths[pair].columns > letters)
      refuse("pair ", pair, " has ", call.lengths[pair].columns,
             " columns, but its target has only ", letters, " letters");
  }
  if (Rules::of(call.options.model, false).band.is_bounded()) {
    call.shape.length_difference = call.length_difference();
    if (call.shape.length_difference > capacity.length_difference) {
      refuse("a pair's lengths may differ by ", call.shape.length_difference,
             ", which widens its band, but the plan's capacity has a length difference of ",
             capacity.length_difference);
    }
  }

  // An empty output is not wanted, and empty weights are none.
  for_each_array(call, [&](Array& array, const ArrayRole& role) {
    const bool may_be_left_out = role.is_output || &array == &call.weights;
    if (may_be_left_out && (array.size() == 0 || array.data == nullptr)) array = {};
  });
  if (!call.paths.given()) call.steps = {};
  if (!call.probed.given() && !call.paths.given()) call.probed_columns = {};
  check_variables(call);
  check_decoding(call);
  check_sparse(call);
  check_given_paths(call);
  for_each_array(call,
                 [&](Array& array, const ArrayRole& role) { check_array(call, array, role); });
  check_parameters(call);
  check_apart(call);
  check_prepared(prepared, call.operations());
  return call;
}

void check_embeddings(const Shape& queries, const Shape& targets) {
  if (queries.columns != targets.columns || queries.columns == 0) {
    refuse("the queries have ", queries.columns, " features and the targets ", targets.columns,
           ", but they must have the same number, and at least one");
  }
  if (queries.pairs != targets.pairs && queries.pairs != 1 && targets.pairs != 1) {
    refuse("there are ", queries.pairs, " queries and ", targets.pairs,
           " targets, but there must be as many of each, or one that serves all");
  }
}

void check_broadcasts(const char* name, const Shape& extents, const Shape& shape) {
  check_extents("the ", name, extents, {shape, true});
}

void check_model(const Model& model) {
  for_each_model_option([&](const auto& option) { option.check(model); });
  if (model.mode == Mode::local && model.free_ends != FreeEnds::none) {
    refuse("free ends need the mode global, fit or overlap: in the mode local, every end is free");
  }
  if (model.mode == Mode::local && model.min_matches == 2 && model.end != End::match) {
    refuse("min matches 2 needs alignments to end in a match: set the end to match");
  }
}

void check_lengths(const Lengths& lengths, const Shape& shape) {
  if (!lengths.given()) return;
  if (lengths.size() != shape.pairs) {
    refuse("the scores hold ", shape.pairs, " pairs, but there are lengths for ", lengths.size());
  }
  for (std::int64_t pair = 0; pair < shape.pairs; ++pair) {
    const auto [rows, columns] = lengths[pair];
    if (rows < 0 || columns < 0 || rows > shape.rows || columns > shape.columns) {
      refuse("pair ", pair, " has lengths ", rows, " x ", columns,
             ", which must lie between 0 x 0 and the padded ", shape.rows, " x ", shape.columns);
    }
  }
}

void check_span_cost(double cost) {
  if (!(cost >= 0 && cost <= 0.5)) refuse("the span cost must lie between 0 and 0.5, not ", cost);
}

void check_gap(double gap) {
  if (!(gap < Format<double>::infinity)) refuse("the gap score must be finite or -inf, not ", gap);
}

void check_transition(int which, double score, const Model& model) {
  const char* name = transition_names[which].input;
  if (which >= Transition::start && model.mode != Mode::local)
    refuse("the transition ", name,
           " needs the mode local: in the others, every path goes from corner to corner");
  if (!(score < Format<double>::infinity))
    refuse("the transition ", name, " must be finite or -inf, not ", score);
}

void check_temperature(double temperature) {
  if (temperature != 0 && !is_valid_temperature(temperature)) {
    refuse("the temperature must be 0, or lie between ", min_temperature, " and ", max_temperature,
           ", not ", temperature);
  }
}

}  // namespace softsw::detail

std::int64_t softsw::room_for_matches(double least_probability, std::int64_t columns) {
  if (!(least_probability > 0 && least_probability <= 1))
    refuse("the least probability must be over 0 and at most 1, not ", least_probability);
  // In the fast precision, the sum may be a little more.
  return std::int64_t(std::min(1.001 / least_probability, double(columns)));
}
