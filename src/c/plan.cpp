#include "c/plan.hpp"

#include "app/call/option_words.hpp"
#include "plan/checks.hpp"
#include "plan/kernel_data.hpp"

#include <algorithm>
#include <cstdlib>
#include <utility>

namespace softsw::jobs {
namespace {

using detail::Element;

bool is_among(const std::string& name, std::initializer_list<const char*> names) {
  return std::find(names.begin(), names.end(), name) != names.end();
}

bool is_list_of_codes(const std::string& name) {
  return is_among(name, {"query_codes", "target_codes"});
}

/// Which of pairs, rows and columns the axes of an array are. As a rule they are the last.
std::vector<std::int64_t Shape::*> axes_of(const std::string& name, int rank) {
  const bool is_by_pair =
      is_among(name, {"score", "weights", "temperature", "d_temperature", "temperature_direction"});
  if (rank == 1 && is_by_pair) return {&Shape::pairs};
  if (rank == 2 && is_among(name, {"lengths", "pairs"})) return {&Shape::pairs, &Shape::columns};
  if (rank == 2 && is_among(name, {"columns", "probed", "match_counts", "given_columns"}))
    return {&Shape::pairs, &Shape::rows};
  const std::vector<std::int64_t Shape::*> all{&Shape::pairs, &Shape::rows, &Shape::columns};
  return {all.end() - rank, all.end()};
}

Array array_of(const std::string& name, const softsw_array& given) {
  static_assert(SOFTSW_FLOAT32 == int(Element::float32) && SOFTSW_INT64 == int(Element::int64));
  if (given.type < SOFTSW_FLOAT32 || given.type > SOFTSW_INT64)
    refuse("the array ", name, " has the type ", given.type, ", which is none of softsw.h's");
  if (given.rank < 0 || given.rank > 3)
    refuse("the array ", name, " has ", given.rank, " axes, but may have 0 to 3");
  Array array{Element(given.type), given.data, {1, 1, 1}};
  const bool is_dense =
      std::all_of(given.strides, given.strides + given.rank, [](auto each) { return each == 0; });
  const auto axes = axes_of(name, given.rank);
  double elements = 1;
  for (int nth = given.rank - 1; nth >= 0; --nth) {
    const std::int64_t extent = array.extents.*axes[nth] = given.extents[nth];
    const std::int64_t stride = is_dense ? std::int64_t(elements) : given.strides[nth];
    elements *= std::max(double(extent), 1.0);
    if (extent < 0 || std::max(elements, std::abs(double(stride) * double(extent))) > 0x1p48)
      refuse("the array ", name, " cannot have the extent ", extent, " and the stride ", stride);
    array.strides.*axes[nth] = stride;
  }
  if (array.data == nullptr && array.size() > 0) refuse("the array ", name, " has no memory");
  if (reinterpret_cast<std::uintptr_t>(array.data) % array.element_bytes() != 0)
    refuse("the array ", name, " is not aligned for its type");
  const bool is_list =
      is_list_of_codes(name) || is_among(name, {"query_offsets", "target_offsets"});
  if (is_list && (given.rank != 1 || (array.size() > 1 && array.strides.columns != 1)))
    refuse("the array ", name, " must be dense, with one axis");
  return array;
}

Array& slot_of(Call& call, const std::string& name) {
  Array* slot = nullptr;
  detail::for_each_array(call, [&](Array& each, const detail::ArrayRole& role) {
    if (name == role.name) slot = &each;
  });
  if (slot == nullptr || is_among(name, {"copied_lengths", "plain_score", "given_extents",
                                         "given_steps", "paths", "steps", "tile_counts"}))
    refuse("a plan has nothing named '", name, "'");
  return *slot;
}

/// From integers of either width, as pairs x 1 x 2.
template <class Two>
std::vector<Two> twos_of(const char* name, const Array& array) {
  if (array.element != Element::int32 && array.element != Element::int64)
    refuse("the array ", name, " must hold integers of 32 or 64 bits");
  if (array.extents.rows != 1 || array.extents.columns != 2)
    refuse("the array ", name, " must have two values for each pair");
  const detail::StoredLengths integers = detail::integers_of(array);
  std::vector<Two> twos;
  for (std::int64_t pair = 0; pair < array.extents.pairs; ++pair)
    twos.push_back({integers.at(pair, 0), integers.at(pair, 1)});
  return twos;
}

HostList<std::int64_t> offsets_of(const char* name, const Array& array) {
  if (array.element != Element::int64) refuse("the source needs ", name, ", as 64-bit integers");
  return {static_cast<const std::int64_t*>(array.data), array.size()};
}

/// The one that decides the type of every real.
const Array& source_of(const detail::Variables& inputs) {
  const std::array all{&inputs.scores, &inputs.table, &inputs.profile, &inputs.queries};
  const auto is_given = [](const Array* array) { return array->given(); };
  if (const auto count = std::count_if(all.begin(), all.end(), is_given); count != 1)
    refuse("a plan needs one of scores, table, profile and queries, and this one has ", count);
  const Array& source = **std::find_if(all.begin(), all.end(), is_given);
  if (source.element != Element::float32 && source.element != Element::float64)
    refuse("the source of the scores must hold floats of 32 or 64 bits");
  return source;
}

}  // namespace
}  // namespace softsw::jobs

using softsw::refuse;
namespace detail = softsw::detail;
namespace jobs = softsw::jobs;

softsw_plan::softsw_plan(int device) : place_{device} {
  if (device < SOFTSW_HOST) refuse("there is no device number ", device);
  jobs::at_place(place_, false, [] {});
  // It comes after the start of Kokkos and CUDA, and so runs before their own end.
  [[maybe_unused]] static const int registered = std::atexit(jobs::shut_down);
}

void softsw_plan::set_stream(std::uintptr_t stream) {
  if (place_.gpu < 0 && stream != 0) refuse("a plan for the host has no stream");
  place_.stream = stream;
}

void softsw_plan::set_option(const std::string& name, const std::string& value) {
  const std::vector<std::string> known = jobs::option_names();
  if (std::find(known.begin(), known.end(), name) == known.end())
    refuse("there is no option named '", name, "'");
  jobs::set_option(call_.options, name, value);
}

void softsw_plan::set_number(const std::string& name, double value) {
  if (name == "least_probability") {
    softsw::room_for_matches(value, 1);
    call_.least_probability = value;
    return;
  }
  for (const auto& [array, input, direction, gradient] : detail::variable_names) {
    const bool is_source =
        jobs::is_among(input, {"scores", "table", "queries", "targets", "profile"});
    if ((name == input && !is_source) || name == direction) {
      jobs::slot_of(call_, name) = jobs::Array::of_number(value);
      return;
    }
  }
  refuse("'", name, "' is no parameter and no direction, and so cannot be a number");
}

void softsw_plan::set_array(const std::string& name, const softsw_array* array) {
  jobs::Array& slot = lists_.count(name) != 0 ? lists_[name] : jobs::slot_of(call_, name);
  slot = array != nullptr ? jobs::array_of(name, *array) : jobs::Array();
}

template <class Use>
void softsw_plan::with_checked(jobs::Call call, Use use) const {
  detail::Variables& in = call.inputs;
  call.is_double = jobs::source_of(in).element == detail::Element::float64;
  if (!in.gap_open.given()) in.gap_open = jobs::Array::of_number(0);
  if (!in.temperature.given()) in.temperature = jobs::Array::of_number(1);

  std::vector<softsw::PairIndex> pairs;
  if (in.table.given() || in.profile.given()) {
    call.pairing.target_offsets = jobs::offsets_of("target_offsets", lists_.at("target_offsets"));
    if (in.profile.given()) call.pairing.profiles = in.profile.extents;
  }
  if (in.table.given()) {
    if (in.table.extents.pairs != 1) refuse("the table must be letters x letters");
    if (call.stored_lengths.given()) refuse("sequences have their lengths from their offsets");
    call.pairing.query_offsets = jobs::offsets_of("query_offsets", lists_.at("query_offsets"));
  }
  if (const jobs::Array& given = lists_.at("pairs"); given.given()) {
    if (!in.table.given()) refuse("only sequences take a list of pairs");
    call.pairing.pairs = pairs = jobs::twos_of<softsw::PairIndex>("pairs", given);
  }
  std::vector<softsw::PairLengths> lengths;
  if (call.stored_lengths.given() && place_.gpu < 0) {
    call.lengths = lengths =
        jobs::twos_of<softsw::PairLengths>("lengths", std::exchange(call.stored_lengths, {}));
  }

  detail::check_model(call.options.model);
  // Nothing may read an array before its type and its extents are known to be right.
  const softsw::Capacity shape =
      detail::checked(call, detail::shape_of(call), call.operations()).shape;
  call.shape = shape;
  const double cells = double(shape.pairs) * double(shape.rows) * double(shape.columns);
  jobs::at_place(place_, shape.features == 0 && jobs::is_brief(cells), [&] { use(call); });
}

void softsw_plan::run() const {
  jobs::Call call = call_;
  call.is_log_prob = call.has_given_paths();
  if (call.is_log_prob && call.has_direction()) refuse("known alignments take no direction");
  with_checked(call, [&](const jobs::Call& checked) { jobs::queue(checked, place_, this); });
}

void softsw_plan::decode(const softsw::Decoding& decoding, std::int64_t count) {
  if (count < 1 || count > INT32_MAX) refuse("each pair cannot have ", count, " alignments");
  jobs::Call call{false, call_.options};
  call.inputs = call_.inputs;
  call.stored_lengths = call_.stored_lengths;
  call.query_codes = call_.query_codes;
  call.target_codes = call_.target_codes;
  call.decoding = decoding;
  with_checked(call, [&](const jobs::Call& checked) {
    const auto [pairs, rows, columns] = softsw::Shape(checked.shape);
    if (double(pairs) * double(count) * double(rows + columns + 1) > 0x1p48)
      refuse("there is no room for ", count, " alignments of each of ", pairs, " pairs");
    const auto caller = jobs::own_caller(checked, place_);
    caller->take(checked, count);
    caller->run();
    alignments_ = caller->finish();
    alignments_per_pair_ = count;
  });
}

const softsw::Alignment& softsw_plan::alignment(std::int64_t pair, std::int64_t nth) const {
  if (nth < 0 || nth >= alignments_per_pair_ || pair < 0 ||
      pair >= std::int64_t(alignments_.size()) / alignments_per_pair_)
    refuse("the last decoding has no alignment ", nth, " of pair ", pair);
  return alignments_[pair * alignments_per_pair_ + nth];
}
