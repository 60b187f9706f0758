#pragma once

// The one description of a call: its arrays by name, and its options. An output that is given is
// wanted. The typed front end, the command, Python and XLA all fill it in, `checked` in checks.hpp
// checks it, and an Engine runs it. It is free of Kokkos and of templates.

#include "sources/pairing.hpp"

#include <softsw/options.hpp>
#include <softsw/path.hpp>

#include <cstdint>
#include <optional>
#include <type_traits>
#include <vector>

namespace softsw::detail {

struct Choice;

enum class Element { none, float32, float64, uint8, int32, int64, step, path };

template <class T>
inline constexpr Element element_of = std::is_same_v<T, float>          ? Element::float32
                                      : std::is_same_v<T, double>       ? Element::float64
                                      : std::is_same_v<T, std::uint8_t> ? Element::uint8
                                      : std::is_same_v<T, char>         ? Element::step
                                      : std::is_same_v<T, Path>         ? Element::path
                                      : sizeof(T) == 4                  ? Element::int32
                                                                        : Element::int64;

/// Borrowed memory as pairs x rows x columns, in which an axis of extent 1 may stand for all.
struct Array {
  Element element = Element::none;
  void* data = nullptr;
  Shape extents = {};
  /// They count elements.
  Shape strides = {};
  /// For a parameter or a direction, in place of memory.
  std::optional<double> number = {};

  static Array of_number(double value) { return {Element::float64, nullptr, {1, 1, 1}, {}, value}; }

  template <class T>
  static Array strided(const T* data, const Shape& extents, const Shape& strides) {
    return {element_of<T>, const_cast<T*>(data), extents, strides};
  }

  static Array dense(Element element, void* data, const Shape& extents) {
    return {element, data, extents, {extents.rows * extents.columns, extents.columns, 1}};
  }

  template <class T>
  static Array dense(const T* data, const Shape& extents) {
    return dense(element_of<T>, const_cast<T*>(data), extents);
  }

  [[nodiscard]] bool given() const { return element != Element::none; }
  [[nodiscard]] std::int64_t size() const { return extents.pairs * extents.rows * extents.columns; }
  [[nodiscard]] std::int64_t element_bytes() const;

  /// Keeps `count` entries from `first` along an axis, unless it broadcasts there.
  void narrow(std::int64_t Shape::*axis, std::int64_t first, std::int64_t count);
};

/// What a score depends on, and so has a gradient by.
struct Variables {
  /// Pairs x rows x columns. With any source, its gradient is the posterior.
  Array scores = {};
  /// For sequences: 1 x letters x letters.
  Array table = {};
  /// For embeddings: pairs x rows x features, and pairs x columns x features.
  Array queries = {};
  Array targets = {};
  /// They broadcast to the scores. Gaps are linear unless the inputs have `gap_extend`.
  Array gap_open = {};
  Array gap_extend = {};
  /// One for the call. Its gradient may have one for each pair.
  Array temperature = {};
};

struct Call {
  bool is_double = false;
  Options options = {};

  /// They have one source: the scores, a table, or embeddings.
  Variables inputs = {};
  /// On the host; or as pairs x 1 x 2 integers, which only the kernels read.
  Lengths lengths = {};
  Array stored_lengths = {};
  /// A copy of the host's where the kernels can read it, which spares a GPU a launch.
  Array copied_lengths = {};
  /// For sequences. The codes are dense, and 1 x 1 x their number. Stored lengths shorten those of
  /// the pairing, whose sequences must then all be as long.
  Array query_codes = {};
  Array target_codes = {};
  Pairing pairing = {};
  /// Beside stored lengths, and like them: which of those sequences each pair has.
  Array stored_pairs = {};
  /// Pairs x 1 x 1: a factor for each pair's gradients.
  Array weights = {};
  /// If it has any array, each output is the derivative along it of what it would else be.
  Variables direction = {};

  /// Pairs x 1 x 1.
  Array score = {};
  /// The same, beside a direction and its outputs: the score itself.
  Array plain_score = {};
  Variables gradients = {};
  /// Both are pairs x rows x 1: a column for each row, and the posterior there. A decoding writes
  /// the columns, which are those of each pair's first path.
  Array probed_columns = {};
  Array probed = {};

  std::optional<Decoding> decoding = {};
  /// Pairs x paths x 1, and pairs x paths x at least (rows + columns).
  Array paths = {};
  Array steps = {};

  /// For those who ask which code ran. The counts are dense, as executors x number types, and are
  /// added to.
  std::vector<Choice>* choices = nullptr;
  Array tile_counts = {};

  /// What `checked` has found the shape to be.
  Capacity shape = {};

  [[nodiscard]] bool has_direction() const;
  /// Whether an output needs the posterior.
  [[nodiscard]] bool has_gradients() const;
  /// What it needs of a plan.
  [[nodiscard]] Operations operations() const;
  [[nodiscard]] PairLengths lengths_of(std::int64_t pair) const;
  /// The most by which a pair's two lengths may differ.
  [[nodiscard]] std::int64_t length_difference() const;

  /// Of a checked call: the pairs [first, first + count).
  [[nodiscard]] Call piece(std::int64_t first, std::int64_t count) const;
};

/// What stays fixed for the life of a plan.
struct PlanSettings {
  Capacity capacity;
  Options options;
  Operations operations;
  bool is_double;

  /// Whether a plan for these would do for the others too, as well as their own.
  [[nodiscard]] bool covers(const PlanSettings& other) const;
  /// The same, but for the extents of the batch.
  [[nodiscard]] bool resembles(const PlanSettings& other) const;
};

/// A variable, with the names of its value, its direction and its gradient.
struct VariableNames {
  using Field = Array Variables::*;

  Field array;
  const char* input;
  const char* direction;
  const char* gradient;
};

inline constexpr VariableNames variable_names[] = {
    {&Variables::scores, "scores", "scores_direction", "posterior"},
    {&Variables::table, "table", "table_direction", "d_table"},
    {&Variables::queries, "queries", "queries_direction", "d_queries"},
    {&Variables::targets, "targets", "targets_direction", "d_targets"},
    {&Variables::gap_open, "gap_open", "gap_open_direction", "d_gap_open"},
    {&Variables::gap_extend, "gap_extend", "gap_extend_direction", "d_gap_extend"},
    {&Variables::temperature, "temperature", "temperature_direction", "d_temperature"}};

/// What is known of an array by its place in a call.
struct ArrayRole {
  const char* name;
  bool is_output;
  Element element;
};

/// The one list of a call's arrays. It calls `visit(array, role)` for each, given or not.
template <class AnyCall, class Visit>
void for_each_array(AnyCall& call, Visit visit) {
  const Element real = call.is_double ? Element::float64 : Element::float32;
  for (const auto& [array, input, direction, gradient] : variable_names) {
    visit(call.inputs.*array, ArrayRole{input, false, real});
    visit(call.direction.*array, ArrayRole{direction, false, real});
    visit(call.gradients.*array, ArrayRole{gradient, true, real});
  }
  const bool is_short = call.stored_lengths.element == Element::int32;
  const Element integer = is_short ? Element::int32 : Element::int64;
  visit(call.stored_lengths, ArrayRole{"lengths", false, integer});
  visit(call.stored_pairs, ArrayRole{"pairs", false, integer});
  visit(call.copied_lengths, ArrayRole{"copied_lengths", false, Element::int64});
  visit(call.query_codes, ArrayRole{"query_codes", false, Element::uint8});
  visit(call.target_codes, ArrayRole{"target_codes", false, Element::uint8});
  visit(call.weights, ArrayRole{"weights", false, real});
  visit(call.score, ArrayRole{"score", true, real});
  visit(call.plain_score, ArrayRole{"plain_score", true, real});
  visit(call.probed_columns, ArrayRole{"columns", call.decoding.has_value(), Element::int64});
  visit(call.probed, ArrayRole{"probed", true, real});
  visit(call.paths, ArrayRole{"paths", true, Element::path});
  visit(call.steps, ArrayRole{"steps", true, Element::step});
  visit(call.tile_counts, ArrayRole{"tile_counts", true, Element::int64});
}

}  // namespace softsw::detail
