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

bool Call::has_direction() const {
  return std::any_of(std::begin(variable_names), std::end(variable_names),
                     [&](const auto& names) { return (direction.*names.array).given(); });
}

bool Call::has_gradients() const { return has_any(gradients) || probed.size() > 0; }

Operations Call::operations() const {
  if (has_direction()) return Operations::hessian_product;
  if (decoding && decoding->decoder == Decoder::accurate) return Operations::accurate_paths;
  return (decoding ? Operations::paths : Operations::score) |
         (has_gradients() ? Operations::gradients : Operations::score);
}

PairLengths Call::lengths_of(std::int64_t pair) const {
  if (shape.letters > 0) return pairing.lengths(pair);
  return lengths.given() ? lengths[pair] : PairLengths{shape.rows, shape.columns};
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
                    of.capacity.length_difference);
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
