#pragma once

// The one description of a call: its arrays by name, and its options. An output that is given is
// wanted. The typed front end, the command, Python and XLA all fill it in, `checked` in checks.hpp
// checks it, and an Engine runs it. It is free of Kokkos and of templates.

#include "model/rules.hpp"
#include "sources/pairing.hpp"

#include <softsw/matches.hpp>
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

/// For Call::given_extents, from pairs x 1 x 1 Paths.
Array extents_of_paths(const Array& paths);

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
  /// One for the call, or one for each pair. So is its gradient, either way.
  Array temperature = {};
  /// For profiles: pairs x rows x letters.
  Array profile = {};
  /// They broadcast to the scores.
  Array mm = {};
  Array im = {};
  Array dm = {};
  Array mi = {};
  Array ii = {};
  Array di = {};
  Array md = {};
  Array id = {};
  Array dd = {};
  Array start = {};
  Array end = {};

  /// By its number in Transition.
  [[nodiscard]] const Array& transition(int which) const;
  [[nodiscard]] Array& transition(int which);
  /// A bit for each that is given.
  [[nodiscard]] unsigned given_transitions() const;
};

/// Beside those that users name.
inline constexpr auto warping_operation = Operations(32);

inline bool has(Operations operations, Operations wanted) {
  return (operations | wanted) == operations;
}

struct Call {
  bool is_double = false;
  Options options = {};
  /// For scores and derivatives of matrices in the global mode, with no gap scores.
  Warping warping = Warping::none;
  /// They have one source: the scores, a table, a profile, or embeddings.
  Variables inputs = {};
  /// On the host; or as pairs x 1 x 2 integers, which only the kernels read.
  Lengths lengths = {};
  Array stored_lengths = {};
  /// A copy of the host's where the kernels can read it, which spares a GPU a launch.
  Array copied_lengths = {};
  /// For sequences, and without the queries for profiles. The codes are dense, and 1 x 1 x their
  /// number. Lengths shorten those of the pairing. With stored ones, its sequences must all be as
  /// long.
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

  /// The sparse posterior: pairs x rows x 1, and twice pairs x rows x the room for a row's list.
  Array match_counts = {};
  Array match_columns = {};
  Array match_probabilities = {};
  double least_probability = usual_least_probability;

  /// An alignment for each pair. Each output is then that of the smooth score less the alignment's.
  /// That is +inf if the model does not count it and -inf if it leaves its pair, with no
  /// derivatives. It is pairs x rows x 1 columns; or pairs x 1 x 3 for its first row, its first
  /// column and its number of steps, with pairs x 1 x at least that many letters.
  Array given_columns = {};
  Array given_extents = {};
  Array given_steps = {};
  /// Divides those outputs by -T, which gives the logarithm of a probability. It takes no
  /// direction.
  bool is_log_prob = false;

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
  [[nodiscard]] bool has_given_paths() const {
    return given_columns.given() || given_extents.given();
  }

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
    {&Variables::temperature, "temperature", "temperature_direction", "d_temperature"},
    {&Variables::profile, "profile", "profile_direction", "d_profile"},
    {&Variables::mm, "mm", "mm_direction", "d_mm"},
    {&Variables::im, "im", "im_direction", "d_im"},
    {&Variables::dm, "dm", "dm_direction", "d_dm"},
    {&Variables::mi, "mi", "mi_direction", "d_mi"},
    {&Variables::ii, "ii", "ii_direction", "d_ii"},
    {&Variables::di, "di", "di_direction", "d_di"},
    {&Variables::md, "md", "md_direction", "d_md"},
    {&Variables::id, "id", "id_direction", "d_id"},
    {&Variables::dd, "dd", "dd_direction", "d_dd"},
    {&Variables::start, "start", "start_direction", "d_start"},
    {&Variables::end, "end", "end_direction", "d_end"}};

/// The last of those, in the order of Transition.
inline constexpr const VariableNames* transition_names =
    std::end(variable_names) - Transition::count;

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
  const auto integer_like = [](const Array& array) {
    return array.element == Element::int32 ? Element::int32 : Element::int64;
  };
  const Element integer = integer_like(call.stored_lengths);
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
  visit(call.match_counts, ArrayRole{"match_counts", true, Element::int32});
  visit(call.match_columns, ArrayRole{"match_columns", true, Element::int32});
  visit(call.match_probabilities, ArrayRole{"match_probabilities", true, real});
  visit(call.given_columns, ArrayRole{"given_columns", false, integer_like(call.given_columns)});
  visit(call.given_extents, ArrayRole{"given_extents", false, integer_like(call.given_extents)});
  const bool has_letters = call.given_steps.element == Element::step;
  visit(call.given_steps, ArrayRole{"given_steps", false,
                                    has_letters ? Element::step : integer_like(call.given_steps)});
  visit(call.paths, ArrayRole{"paths", true, Element::path});
  visit(call.steps, ArrayRole{"steps", true, Element::step});
  visit(call.tile_counts, ArrayRole{"tile_counts", true, Element::int64});
}

}  // namespace softsw::detail
