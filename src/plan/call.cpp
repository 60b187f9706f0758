#include "plan/call.hpp"

#include "model/names.hpp"

#include <algorithm>
#include <iterator>

namespace softsw::detail {
namespace {

bool has_any(const Variables& variables) {
  return std::any_of(std::begin(variable_names), std::end(variable_names),
                     [&](const auto& names) { return (variables.*names.array).size() > 0; });
}

}  // namespace

std::int64_t Array::element_bytes() const {
  if (element == Element::path) return sizeof(Path);
  if (element == Element::float64 || element == Element::int64) return 8;
  return element == Element::float32 || element == Element::int32 ? 4 : 1;
}

void Array::narrow(std::int64_t Shape::*axis, std::int64_t first, std::int64_t count) {
  if (extents.*axis <= 1) return;
  if (data != nullptr) data = static_cast<char*>(data) + first * strides.*axis * element_bytes();
  extents.*axis = count;
}

Array extents_of_paths(const Array& paths) {
  constexpr std::int64_t word = sizeof(std::int64_t);
  static_assert(offsetof(Path, column_begin) == 2 * word && offsetof(Path, steps) == 4 * word);
  return {Element::int64,
          paths.data,
          {paths.extents.pairs, paths.extents.rows, 3},
          {paths.strides.pairs * std::int64_t{sizeof(Path)} / word, 0, 2}};
}

const Array& Variables::transition(int which) const { return this->*transition_names[which].array; }

Array& Variables::transition(int which) { return this->*transition_names[which].array; }

unsigned Variables::given_transitions() const {
  unsigned given = 0;
  for (int which = 0; which < Transition::count; ++which)
    given |= unsigned(transition(which).given()) << which;
  return given;
}

bool Call::has_direction() const {
  return std::any_of(std::begin(variable_names), std::end(variable_names),
                     [&](const auto& names) { return (direction.*names.array).given(); });
}

bool Call::has_gradients() const {
  return has_any(gradients) || probed.size() > 0 || match_counts.size() > 0;
}

Operations Call::operations() const {
  Operations of_model = warping != Warping::none ? warping_operation : Operations::score;
  if (inputs.given_transitions() != 0) of_model = Operations::transitions;
  if (has_direction()) return of_model | Operations::hessian_product;
  if (decoding && decoding->decoder == Decoder::accurate)
    return of_model | Operations::accurate_paths;
  return of_model | (decoding ? Operations::paths : Operations::score) |
         (has_gradients() ? Operations::gradients : Operations::score);
}

PairLengths Call::lengths_of(std::int64_t pair) const {
  if (lengths.given()) return lengths[pair];
  return shape.letters > 0 ? pairing.lengths(pair) : PairLengths{shape.rows, shape.columns};
}

std::int64_t Call::length_difference() const {
  if (stored_lengths.given()) return std::max(shape.rows, shape.columns);
  std::int64_t most = 0;
  for (std::int64_t pair = 0; pair < shape.pairs; ++pair) {
    const auto [rows, columns] = lengths_of(pair);
    most = std::max({most, rows - columns, columns - rows});
  }
  return most;
}

Call Call::piece(std::int64_t first, std::int64_t count) const {
  Call part = *this;
  for_each_array(part, [&](Array& array, const ArrayRole& /*role*/) {
    array.narrow(&Shape::pairs, first, count);
  });
  part.shape.pairs = count;
  if (lengths.given() && count > 0) part.lengths = {&lengths[first], count};
  if (shape.letters > 0) part.pairing = pairing.piece(first, count);
  if (part.decoding) part.decoding->first_pair += first;
  return part;
}

bool PlanSettings::resembles(const PlanSettings& other) const {
  const auto fixed = [](const PlanSettings& of) {
    return std::tie(of.is_double, of.operations, of.options.schedule, of.options.memory_limit,
                    of.options.precision, of.capacity.letters, of.capacity.features,
                    of.capacity.length_difference, of.capacity.has_profiles);
  };
  bool is_alike = fixed(*this) == fixed(other);
  for_each_model_option([&](const auto& option) {
    is_alike &= options.model.*option.field == other.options.model.*option.field;
  });
  return is_alike;
}

bool PlanSettings::covers(const PlanSettings& other) const {
  return resembles(other) && other.capacity.pairs <= capacity.pairs &&
         other.capacity.rows <= capacity.rows && other.capacity.columns <= capacity.columns;
}

}  // namespace softsw::detail
