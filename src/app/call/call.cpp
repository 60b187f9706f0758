#include "app/call/call.hpp"

#include "base/gpu.hpp"
#include "base/text.hpp"
#include "model/names.hpp"

#include <softsw/softsw.hpp>

#include <utility>

namespace softsw::jobs {
namespace {

template <class Space>
Space instance_for([[maybe_unused]] const Call& call) {
#ifdef SOFTSW_GPU_NAME
  if constexpr (std::is_same_v<Space, detail::Gpu>) {
    auto* stream = reinterpret_cast<detail::Stream>(call.stream.value_or(0));
    if (stream != nullptr) return Space(stream);
  }
#endif
  return Space();
}

template <class Real, class Space>
class CallerOn : public Caller {
  using Memory = typename Space::memory_space;

 public:
  using OwnPlan = Plan<Real, Space>;

  explicit CallerOn(const Call& call)
      : first_(call),
        instance_(instance_for<Space>(call)),
        plan_(instance_, call.capacity, call.options, call.operations()) {}

  [[nodiscard]] bool serves(const Call& call) const override {
    const auto settings = [](const Call& of) {
      return std::tie(of.is_double, of.backend, of.stream, of.options.schedule,
                      of.options.memory_limit, of.options.precision, of.capacity.letters,
                      of.capacity.features, of.capacity.length_difference);
    };
    bool is_alike = settings(call) == settings(first_) && call.operations() == first_.operations();
    detail::for_each_model_option([&](const auto& option) {
      is_alike &= call.options.model.*option.field == first_.options.model.*option.field;
    });
    return is_alike;
  }

  void take(const Call& call) override {
    copies_.clear();
    source_ = source_of(call);
    parameters_ = {gaps(call.inputs), parameter(call.inputs.temperature)};
    direction_.reset();
    if (const auto& along = call.direction) {
      direction_ = {parameter(along->scores), gaps(*along), parameter(along->temperature)};
    }
    const Quantities& wanted = call.gradients;
    outputs_ = {list(output(call.score)),
                output(wanted.scores),
                {output(wanted.open), output(wanted.extend.value_or(Array()))},
                list(output(wanted.temperature)),
                list(input(call.weights)),
                matrix(output(call.d_table)),
                output(call.d_queries),
                output(call.d_targets),
                {matrix(input<std::int64_t>(call.probed_columns)), matrix(output(call.probed))}};
    decoding_ = call.decoding;
    if (!decoding_) return;
    if (call.paths_per_pair < 0) refuse("the number of samples is negative");
    const auto [pairs, rows, columns] = Shape(call.capacity);
    paths_ = detail::new_result<Path**, Space>("softsw::paths", pairs, call.paths_per_pair);
    steps_ = detail::new_result<char***, Space>("softsw::steps", pairs, call.paths_per_pair,
                                                rows + columns);
    columns_ = detail::new_result<std::int64_t**, Space>("softsw::columns", pairs,
                                                         call.probed.size() > 0 ? rows : 0);
  }

  void run() override {
    if (direction_) return plan_.hessian_product(source_, parameters_, *direction_, outputs_);
    if (!decoding_) return plan_.run(source_, parameters_, outputs_);
    if (outputs_.score.size() > 0) plan_.run(source_, parameters_, {outputs_.score});
    plan_.decode(source_, parameters_, *decoding_, {paths_, steps_, columns_},
                 {outputs_.probes.posterior, outputs_.posterior});
  }

  void wait() const override { instance_.fence(); }

  std::vector<Alignment> finish() override {
    wait();
    for (const Copy& copy : copies_) {
      if (copy.is_output) Kokkos::deep_copy(copy.host, copy.device);
    }
    return decoding_ ? to_alignments(paths_, steps_) : std::vector<Alignment>();
  }

  [[nodiscard]] std::vector<Hit> find_hits(const HitLimits& limits) const override {
    return detail::find_hits<Real>(instance_, source_, parameters_, first_.options, limits);
  }

 private:
  struct Copy {
    Kokkos::View<char*, Kokkos::HostSpace> host;
    Kokkos::View<char*, Memory> device;
    bool is_output;
  };

  [[nodiscard]] bool has_host_arrays() const {
    return detail::runs_on_host<Space> || !first_.stream;
  }

  template <class Value = Real>
  StridedView<Value***, Memory> input(Array array, bool is_output = false) {
    if (!detail::runs_on_host<Space> && has_host_arrays() && array.size() > 0) {
      const decltype(Copy::host) host(static_cast<char*>(array.data), array.size() * sizeof(Value));
      copies_.push_back({host, detail::copied_to<Memory>(host), is_output});
      array.data = copies_.back().device.data();
    }
    const auto& [data, extents, strides] = array;
    return StridedView<Value***, Memory>(
        static_cast<Value*>(data),
        Kokkos::LayoutStride(extents.pairs, strides.pairs, extents.rows, strides.rows,
                             extents.columns, strides.columns));
  }

  StridedView<Real***, Memory> output(const Array& array) { return input(array, true); }

  static StridedView<Real*, Memory> list(const StridedView<Real***, Memory>& view) {
    return StridedView<Real*, Memory>(view.data(),
                                      Kokkos::LayoutStride(view.extent(2), view.stride(2)));
  }

  template <class Value>
  static StridedView<Value**, Memory> matrix(const StridedView<Value***, Memory>& view) {
    return StridedView<Value**, Memory>(
        view.data(),
        Kokkos::LayoutStride(view.extent(1), view.stride(1), view.extent(2), view.stride(2)));
  }

  /// A number can be refused, where a View could only give NaN.
  Parameter<Real, Memory> parameter(const Array& array) {
    if (has_host_arrays() && array.size() == 1) return *static_cast<Real*>(array.data);
    return input(array);
  }

  Gaps<Real, Memory> gaps(const Quantities& arrays) {
    if (arrays.extend) return {parameter(arrays.open), parameter(*arrays.extend)};
    return parameter(arrays.open);
  }

  typename OwnPlan::Source source_of(const Call& call) {
    if (call.capacity.letters > 0) {
      const auto codes = input<std::uint8_t>(call.codes);
      const Packed<Memory> packed{decltype(Packed<Memory>::codes)(codes.data(), codes.size()),
                                  call.offsets};
      return Sequences<Real, Memory>{packed, packed, matrix(input(call.inputs.scores)), call.pairs};
    }
    LengthsView<Memory> stored;
    if (call.stored_lengths && call.lengths_have_64_bits)
      stored = input<std::int64_t>(*call.stored_lengths);
    if (call.stored_lengths && !call.lengths_have_64_bits)
      stored = input<std::int32_t>(*call.stored_lengths);
    if (call.capacity.features == 0)
      return Matrices<Real, Memory>{input(call.inputs.scores), call.lengths, stored};
    return Embeddings<Real, Memory>{input(call.queries), input(call.targets), call.lengths, stored};
  }

  /// Only its settings are read.
  Call first_;
  Space instance_;
  std::vector<Copy> copies_;
  Kokkos::View<Path**, Kokkos::LayoutRight, Memory> paths_;
  Kokkos::View<char***, Kokkos::LayoutRight, Memory> steps_;
  Kokkos::View<std::int64_t**, Kokkos::LayoutRight, Memory> columns_;
  typename OwnPlan::Source source_;
  typename OwnPlan::Parameters parameters_;
  std::optional<typename OwnPlan::Direction> direction_;
  typename OwnPlan::Outputs outputs_;
  std::optional<Decoding> decoding_;
  OwnPlan plan_;
};

/// Calls `use` with a null pointer to the Caller for the call's back end and precision.
template <class Use>
auto dispatch(const Call& call, Use use) {
  // NOLINTBEGIN(bugprone-macro-parentheses)
#define SOFTSW_DISPATCH(Space, name)                                            \
  if (call.backend.empty() || call.backend == (name)) {                         \
    return call.is_double ? use(static_cast<CallerOn<double, Space>*>(nullptr)) \
                          : use(static_cast<CallerOn<float, Space>*>(nullptr)); \
  }
  // NOLINTEND(bugprone-macro-parentheses)
  SOFTSW_FOR_EACH_BACKEND(SOFTSW_DISPATCH)
  refuse("this build has no back end named ", call.backend);
}

}  // namespace

Operations Call::operations() const {
  if (direction) return Operations::hessian_product;
  if (decoding && decoding->decoder == Decoder::accurate) return Operations::accurate_paths;
  Operations needed = decoding ? Operations::paths : Operations::score;
  for (const Array& output : {gradients.scores, gradients.open, gradients.extend.value_or(Array()),
                              gradients.temperature, d_table, d_queries, d_targets, probed}) {
    if (output.size() > 0) needed = needed | Operations::gradients;
  }
  return needed;
}

std::size_t workspace_bytes(const Call& call) {
  return dispatch(call, [&](auto* caller) {
    return std::remove_pointer_t<decltype(caller)>::OwnPlan::workspace_bytes(
        call.capacity, call.options, call.operations());
  });
}

std::unique_ptr<Caller> Caller::make(const Call& call) {
  return dispatch(call, [&](auto* caller) -> std::unique_ptr<Caller> {
    return std::make_unique<std::remove_pointer_t<decltype(caller)>>(call);
  });
}

}  // namespace softsw::jobs
