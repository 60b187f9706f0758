#pragma once

// From a call's Views to a Request, refusing what does not fit.

#include "plan/checks.hpp"
#include "plan/engine.hpp"

#include <softsw/inputs.hpp>
#include <softsw/outputs.hpp>
#include <softsw/sources.hpp>

#include <string>

namespace softsw::detail {

template <class Real, class MemorySpace>
class Arguments {
  using Input = Parameter<Real, MemorySpace>;
  using Output = Broadcast<Real, MemorySpace>;

 public:
  Arguments(const Model& model, const Capacity& capacity, const Source<Real, MemorySpace>& source,
            const Parameters<Real, MemorySpace>& parameters) {
    std::visit([this](const auto& kind) { this->take(kind); }, source.kind);
    check_fits(shape_, capacity);
    check_lengths(request_.lengths, shape_);
    BackwardData& data = request_.data;
    data.pairs.shape = shape_;
    data.pairs.rules = Rules::of(model, parameters.gap.is_affine());
    if (data.pairs.rules.band.is_bounded()) check_fits_band(length_difference(), capacity);
    data.inputs.open = gap(parameters.gap.open());
    data.inputs.extend = gap(parameters.gap.extend());
    data.how = {Goal::score, std::is_same_v<Real, double>,
                scalar("temperature", parameters.temperature)};
    if (!data.how.temperature.has_data()) check_temperature(data.how.temperature.number);
  }

  [[nodiscard]] const Request& request() const { return request_; }

  /// Whether the call would write anything.
  [[nodiscard]] bool has_outputs() const { return has_outputs_; }

  /// At most.
  [[nodiscard]] std::int64_t length_difference() const {
    if (request_.data.pairs.stored_lengths.given()) return bigger(shape_.rows, shape_.columns);
    const auto& [queries, targets, pairs] = request_.pairing;
    return shape_.letters > 0 ? detail::length_difference(queries, targets, pairs)
                              : detail::length_difference(request_.lengths, shape_);
  }

  void add(const Outputs<Real, MemorySpace>& outputs) {
    BackwardData& data = request_.data;
    const Shape each_pair{shape_.pairs, 1, 1};
    data.gradients.matches.posterior = exact_output("posterior", outputs.posterior, shape_);
    data.gradients.open = output("gap gradient", outputs.d_gap.open, shape_);
    data.gradients.extend = output("gap extension's gradient", outputs.d_gap.extend, shape_);
    request_.temperature_gradient =
        output("temperature's gradient", per_pair(outputs.d_temperature), each_pair);
    add_source_gradients(outputs);
    add(outputs.probes);
    if (has_outputs_) data.how.goal = Goal::gradients;
    data.forward.score = exact_output("score output", per_pair(outputs.score), each_pair);
    if (data.gradients.extend.has_data() && !data.pairs.rules.is_affine) {
      refuse("the gaps are linear, so there is no gradient for their extension");
    }
    if (outputs.weights.extent(0) > 0) {
      check_extents("View of the weights", shape_of(per_pair(outputs.weights)), each_pair);
      data.gradients.weights = input("View of the weights", per_pair(outputs.weights));
    }
    check_not_written({data.inputs.matches.array, data.inputs.open, data.inputs.extend});
  }

  /// After the outputs.
  void add(const Direction<Real, MemorySpace>& direction) {
    BackwardData& data = request_.data;
    if (direction.gap.is_affine() && !data.pairs.rules.is_affine) {
      refuse("the gaps are linear, so their direction cannot be affine");
    }
    data.how.goal = Goal::hessian_product;
    data.inputs.direction = {input("scores' direction", direction.scores),
                             gap_input("gap's direction", direction.gap.open()),
                             gap_input("gap's direction", direction.gap.extend())};
    data.inputs.temperature_direction = scalar("temperature's direction", direction.temperature);
    check_not_written(data.inputs.direction);
  }

  void add(const Decoding& decoding, const Paths<MemorySpace>& outputs) {
    BackwardData& data = request_.data;
    data.how.goal = goal_of(decoding.decoder);
    check_span_cost(decoding.span_cost);
    const auto count = std::int64_t(outputs.paths.extent(1));
    has_outputs_ = outputs.paths.size() > 0;
    if (!has_outputs_) return;
    request_.paths_per_pair = count;
    request_.scales_span_cost = decoding.scales_span_cost;
    data.inputs.span_cost = decoding.span_cost;
    Tracebacks& tracebacks = data.tracebacks;
    tracebacks.seed = decoding.seed;
    tracebacks.first_pair = decoding.first_pair;
    const auto room = bigger(std::int64_t(outputs.steps.extent(2)), shape_.rows + shape_.columns);
    tracebacks.paths =
        strided<Path>("View of the paths", per_row(outputs.paths), {shape_.pairs, count, 1});
    tracebacks.steps =
        strided<char>("View of the steps", outputs.steps, {shape_.pairs, count, room});
    tracebacks.columns = strided<std::int64_t>(
        "View of the matched columns", per_row(outputs.columns), {shape_.pairs, shape_.rows, 1});
  }

 private:
  void take(const Lengths& lengths, const LengthsView<MemorySpace>& view) {
    request_.lengths = lengths;
    if (!view.given()) return;
    if (lengths.given()) refuse("the lengths are given both on the host and as a View");
    check_extents("View of the lengths", view.extents(), {1, shape_.pairs, 2});
    check_reachable<MemorySpace>("View of the lengths", view.data());
    request_.data.pairs.stored_lengths = {view.data(), view.strides().rows, view.strides().columns,
                                          0, view.has_64_bits()};
  }

  void take(const Matrices<Real, MemorySpace>& matrices) {
    shape_ = matrices.capacity();
    take(matrices.lengths, matrices.lengths_view);
    request_.data.inputs.matches.array = input("View of the scores", matrices.scores);
  }

  void take(const Sequences<Real, MemorySpace>& sequences) {
    const Broadcast<const Real, MemorySpace> table(sequences.table);
    check_table(table.extents());
    const auto& queries = sequences.queries;
    const auto& targets = sequences.targets;
    request_.pairing = {queries.offsets, targets.offsets, sequences.pairs};
    shape_ = request_.pairing.checked_shape(std::int64_t(queries.codes.size()),
                                            std::int64_t(targets.codes.size()));
    shape_.letters = table.extents().rows;
    check_reachable<MemorySpace>("View of the queries", queries.codes.data());
    check_reachable<MemorySpace>("View of the targets", targets.codes.data());
    request_.data.inputs.matches.array = borrow_input("table", table);
    request_.data.inputs.matches.letters = {queries.codes.data(), targets.codes.data(), nullptr,
                                            int(shape_.letters)};
  }

  void take(const Embeddings<Real, MemorySpace>& embeddings) {
    if (!embeddings.queries.given() || !embeddings.targets.given()) {
      refuse("embeddings need a View of the queries and one of the targets");
    }
    check_embeddings(embeddings.queries.extents(), embeddings.targets.extents());
    shape_ = embeddings.capacity();
    take(embeddings.lengths, embeddings.lengths_view);
    request_.data.inputs.matches.array = number(0);
    request_.factors.features = shape_.features;
    request_.factors.queries = borrow_input("View of the queries", embeddings.queries);
    request_.factors.targets = borrow_input("View of the targets", embeddings.targets);
  }

  void add_source_gradients(const Outputs<Real, MemorySpace>& outputs) {
    if (outputs.d_table.size() > 0 && shape_.letters == 0) {
      refuse("only sequences have a gradient for a table");
    }
    request_.table_gradient =
        exact_output("table's gradient", outputs.d_table, {1, shape_.letters, shape_.letters});
    const auto by_embedding = [this](const char* name, const Output& view, std::int64_t rows) {
      if (view.data() == nullptr) return ArrayRef();
      if (shape_.features == 0) refuse("only embeddings have a ", name);
      const bool is_shared = view.extents().pairs == 1;
      return exact_output(name, view, {is_shared ? 1 : shape_.pairs, rows, shape_.features});
    };
    Factors& factors = request_.factors;
    factors.query_gradient = by_embedding("gradient for queries", outputs.d_queries, shape_.rows);
    factors.target_gradient =
        by_embedding("gradient for targets", outputs.d_targets, shape_.columns);
  }

  void add(const Probes<Real, MemorySpace>& probes) {
    if (probes.posterior.size() == 0) return;
    const Shape each_row{shape_.pairs, shape_.rows, 1};
    const char* name = "View of the probed columns";
    check_extents(name, shape_of(per_row(probes.columns)), each_row);
    request_.data.gradients.matches.probes = {
        strided<const std::int64_t>(name, per_row(probes.columns), each_row),
        exact_output("probed posterior", per_row(probes.posterior), each_row)};
  }

  template <class T>
  static Strided<T> strided(const char* name, const Broadcast<T, MemorySpace>& view,
                            const Shape& shape) {
    if (is_empty(view.extents())) return {};
    check_extents(name, view.extents(), shape);
    if (!std::is_const_v<T>) check_writable(name, view.extents(), view.strides());
    check_reachable<MemorySpace>(name, view.data());
    return {view.data(), view.strides()};
  }

  static Goal goal_of(Decoder decoder) {
    if (decoder == Decoder::best) return Goal::best_path;
    if (decoder == Decoder::accurate) return Goal::accurate_path;
    if (decoder == Decoder::sample) return Goal::samples;
    refuse("there is no decoder number ", int(decoder));
  }

  static bool is_empty(const Shape& extents) {
    return extents.pairs == 0 || extents.rows == 0 || extents.columns == 0;
  }

  static ArrayRef number(double value) {
    return {nullptr, {}, value, std::is_same_v<Real, double>};
  }

  template <class Value>
  static ArrayRef borrow(const char* name, const Broadcast<Value, MemorySpace>& view) {
    const Shape extents = view.extents();
    const Shape strides = view.strides();
    ArrayRef array = number(0);
    if (is_empty(extents)) return array;
    check_reachable<MemorySpace>(name, view.data());
    array.data = const_cast<Real*>(view.data());
    array.strides = {extents.pairs > 1 ? strides.pairs : 0, extents.rows > 1 ? strides.rows : 0,
                     extents.columns > 1 ? strides.columns : 0};
    return array;
  }

  static ArrayRef borrow_input(const char* name, const Broadcast<const Real, MemorySpace>& view) {
    if (view.data() == nullptr && !is_empty(view.extents())) refuse("the ", name, " has no memory");
    return borrow(name, view);
  }

  [[nodiscard]] ArrayRef input(const char* name, const Input& parameter) const {
    const auto& view = parameter.view();
    if (!view.given()) return number(parameter.value());
    check_broadcasts(name, view.extents(), shape_);
    return borrow_input(name, view);
  }

  [[nodiscard]] ArrayRef scalar(const char* name, const Input& parameter) const {
    check_extents(name, parameter.view().extents(), {1, 1, 1});
    return input(name, parameter);
  }

  [[nodiscard]] ArrayRef gap_input(const char* name, const Input& parameter) const {
    const ArrayRef array = input(name, parameter);
    const bool has_steps = request_.data.pairs.rules.border > 0 && shape_.pairs > 0 &&
                           shape_.rows + shape_.columns > 0;
    if (has_steps && is_empty(parameter.view().extents())) {
      refuse("the ", name, " is empty, but the alignments have gaps");
    }
    return array;
  }

  [[nodiscard]] ArrayRef gap(const Input& parameter) const {
    check_gap(parameter.value());
    return gap_input("gap score", parameter);
  }

  ArrayRef output(const char* name, const Output& view, const Shape& shape) {
    if (view.data() == nullptr || is_empty(view.extents())) return {};
    check_broadcasts(name, view.extents(), shape);
    check_writable(name, view.extents(), view.strides());
    has_outputs_ = true;
    return borrow(name, view);
  }

  ArrayRef exact_output(const char* name, const Output& view, const Shape& shape) {
    if (!is_empty(view.extents())) check_extents(name, view.extents(), shape);
    return output(name, view, shape);
  }

  /// The backward pass reads its inputs again after it has begun to write.
  void check_not_written(const ByKind<ArrayRef>& inputs) const {
    const Gradients& gradients = request_.data.gradients;
    const Factors& factors = request_.factors;
    for (const void* written : {gradients.matches.posterior.data, gradients.open.data,
                                gradients.extend.data, request_.table_gradient.data,
                                factors.query_gradient.data, factors.target_gradient.data}) {
      for (const void* read : {inputs.match.data, inputs.open.data, inputs.extend.data,
                               factors.queries.data, factors.targets.data}) {
        if (read != nullptr && read == written) refuse("an output cannot overwrite an input");
      }
    }
  }

  Capacity shape_;
  Request request_;
  bool has_outputs_ = false;
};

}  // namespace softsw::detail
