#include "jobs/job.hpp"

#include "io/memory.hpp"
#include "jobs/openblas.hpp"
#include "wavefront/backends.hpp"

#include <softsw/softsw.hpp>

#include <limits>
#include <utility>

namespace softsw::jobs {
namespace {

template <class Real>
Operations operations_of(const Job<Real>& job) {
  if (job.decoding) {
    return job.decoding->decoder == Decoder::accurate ? Operations::accurate_paths
                                                      : Operations::paths;
  }
  if (job.direction != nullptr) return Operations::hessian_product;
  const Wanted& wanted = job.wanted;
  const bool differentiates = wanted.posterior || wanted.d_open || wanted.d_extend ||
                              wanted.d_temperature || wanted.d_table || wanted.d_queries ||
                              wanted.d_targets || wanted.probed_columns;
  return differentiates ? Operations::gradients : Operations::score;
}

/// Of the scores and what is as large.
template <class Real>
double array_bytes(const Job<Real>& job) {
  const Shape& shape = job.inputs->batch.shape;
  const double cells = double(shape.pairs) * double(shape.rows) * double(shape.columns);
  const auto path_bytes = double(shape.rows + shape.columns + sizeof(Path) + sizeof(Alignment));
  return (double(job.inputs->batch.values.size()) + (job.wanted.posterior ? cells : 0)) *
             sizeof(Real) +
         (job.decoding ? double(shape.pairs) * double(job.paths_per_pair) * path_bytes : 0);
}

template <class Real, class Space>
class RunnerOn : public Runner<Real> {
  using Memory = typename Space::memory_space;
  using JobPlan = Plan<Real, Space>;

 public:
  explicit RunnerOn(const Job<Real>& job)
      : job_(job),
        shape_(job.inputs->batch.shape),
        source_(send_source(job.inputs->batch)),
        plan_({}, job.inputs->batch.capacity(), job.options, operations_of(job)) {
    const Inputs<Real>& inputs = *job.inputs;
    if (inputs.batch.embeddings && detail::runs_on_host<Space>)
      reserve_blas_buffers(Space().concurrency());
    parameters_ = {send(inputs.gap), inputs.temperature};
    if (job.direction != nullptr) {
      direction_ = {parameter(job.direction->scores), send(job.direction->gap),
                    job.direction->temperature};
    }
    if (job.decoding) {
      paths_ = decltype(paths_)("softsw::jobs::paths", shape_.pairs, job.paths_per_pair);
      steps_ = decltype(steps_)("softsw::jobs::steps", shape_.pairs, job.paths_per_pair,
                                shape_.rows + shape_.columns);
      return;
    }
    weights_ = {{std::int64_t(inputs.weights.size()), 1, 1}, inputs.weights};
    const Wanted& wanted = job_.wanted;
    outputs_ = {
        first_axis(receive(scores_, Shape{shape_.pairs, 1, 1})),
        receive(results_.posterior, wanted.posterior),
        {receive(results_.d_open, wanted.d_open), receive(results_.d_extend, wanted.d_extend)},
        first_axis(receive(results_.d_temperature, wanted.d_temperature)),
        first_axis(send(weights_)),
        two_axes(receive(results_.d_table, wanted.d_table), 1),
        receive(results_.d_queries, wanted.d_queries),
        receive(results_.d_targets, wanted.d_targets)};
    if (wanted.probed_columns) {
      probed_columns_ = detail::copied_to<Memory>(borrow(*wanted.probed_columns));
      outputs_.probes = {two_axes(probed_columns_, 0),
                         two_axes(receive(results_.probed, wanted.probed_columns->shape), 0)};
    }
  }

  static void check(const Job<Real>& job) {
    const std::size_t bytes =
        JobPlan::workspace_bytes(job.inputs->batch.capacity(), job.options, operations_of(job));
    io::check_memory("the job",
                     array_bytes(job) + (detail::runs_on_host<Space> ? double(bytes) : 0));
  }

  void run() override {
    if (job_.decoding) {
      plan_.decode(source_, parameters_, *job_.decoding, {paths_, steps_});
    } else if (job_.direction != nullptr) {
      plan_.hessian_product(source_, parameters_, direction_, outputs_);
    } else {
      plan_.run(source_, parameters_, outputs_);
    }
    Space().fence();
  }

  Results<Real> take_results() override {
    for (const auto& [host, device] : received_) {
      if (!detail::runs_on_host<Space>) Kokkos::deep_copy(host, device);
    }
    results_.score = std::move(scores_.values);
    if (job_.decoding) results_.alignments = to_alignments(paths_, steps_);
    return std::move(results_);
  }

 private:
  template <class Where, class Value = Real>
  using Array = Kokkos::View<Value***, Kokkos::LayoutRight, Where>;

  template <class Value>
  static Array<Kokkos::HostSpace, Value> borrow(const io::HostArray<Value>& array) {
    const auto [pairs, rows, columns] = array.shape;
    return Array<Kokkos::HostSpace, Value>(const_cast<Value*>(array.values.data()), pairs, rows,
                                           columns);
  }

  static StridedView<Real*, Memory> first_axis(const Array<Memory>& array) {
    return StridedView<Real*, Memory>(array.data(), Kokkos::LayoutStride(array.size(), 1));
  }

  /// The other axis has extent 1.
  template <class Value>
  static StridedView<Value**, Memory> two_axes(const Array<Memory, Value>& array, int first) {
    const std::size_t width = array.extent(first + 1);
    return StridedView<Value**, Memory>(array.data(),
                                        Kokkos::LayoutStride(array.extent(first), width, width, 1));
  }

  typename JobPlan::Source send_source(const io::HostBatch<Real>& batch) {
    if (batch.embeddings) {
      return Embeddings<Real, Memory>{send(batch.embeddings->queries),
                                      send(batch.embeddings->targets), batch.lengths};
    }
    if (!batch.sequences) return {send(batch), batch.lengths};
    const auto& [letters, offsets, pairs, table] = *batch.sequences;
    letters_ = detail::copied_to<Memory>(Kokkos::View<std::uint8_t*, Kokkos::HostSpace>(
        const_cast<std::uint8_t*>(letters.data()), letters.size()));
    return Sequences<Real, Memory>{
        {letters_, offsets}, {letters_, offsets}, two_axes(send(table), 1), pairs};
  }

  /// A copy on a device, and borrowed on the host.
  Array<Memory> send(const io::HostArray<Real>& array) {
    return sent_.emplace_back(detail::copied_to<Memory>(borrow(array)));
  }

  Parameter<Real, Memory> parameter(const io::HostArray<Real>& array) {
    if (array.values.size() == 1) return array.values[0];
    return send(array);
  }

  Gaps<Real, Memory> send(const GapArrays<Real>& gap) {
    if (gap.extend) return {parameter(gap.open), parameter(*gap.extend)};
    return parameter(gap.open);
  }

  /// It starts as NaN, so that an element that was not written shows.
  Array<Memory> receive(io::HostArray<Real>& array, const std::optional<Shape>& shape) {
    if (!shape) return {};
    array = io::HostArray<Real>::filled(*shape, std::numeric_limits<Real>::quiet_NaN());
    return received_.emplace_back(borrow(array), send(array)).second;
  }

  Job<Real> job_;
  Shape shape_;
  Results<Real> results_;
  io::HostArray<Real> scores_;
  io::HostArray<Real> weights_;
  std::vector<Array<Memory>> sent_;
  std::vector<std::pair<Array<Kokkos::HostSpace>, Array<Memory>>> received_;
  Kokkos::View<Path**, Kokkos::LayoutRight, Memory> paths_;
  Kokkos::View<char***, Kokkos::LayoutRight, Memory> steps_;
  Kokkos::View<std::uint8_t*, Memory> letters_;
  Array<Memory, std::int64_t> probed_columns_;
  typename JobPlan::Source source_;
  typename JobPlan::Parameters parameters_;
  typename JobPlan::Direction direction_;
  typename JobPlan::Outputs outputs_;
  JobPlan plan_;
};

}  // namespace

#define SOFTSW_IS_CHOSEN(name) (job.backend.empty() || job.backend == (name))

template <class Real>
void check(const Job<Real>& job) {
#define SOFTSW_CHECK(Space, name) \
  if (SOFTSW_IS_CHOSEN(name)) return RunnerOn<Real, Space>::check(job);
  SOFTSW_FOR_EACH_BACKEND(SOFTSW_CHECK)
}

template <class Real>
std::unique_ptr<Runner<Real>> prepare(const Job<Real>& job) {
  // NOLINTBEGIN(bugprone-macro-parentheses)
#define SOFTSW_PREPARE(Space, name) \
  if (SOFTSW_IS_CHOSEN(name)) return std::make_unique<RunnerOn<Real, Space>>(job);
  // NOLINTEND(bugprone-macro-parentheses)
  SOFTSW_FOR_EACH_BACKEND(SOFTSW_PREPARE)
  throw Error("this build has no back end named " + job.backend);
}

template void check(const Job<float>&);
template void check(const Job<double>&);
template std::unique_ptr<Runner<float>> prepare(const Job<float>&);
template std::unique_ptr<Runner<double>> prepare(const Job<double>&);

}  // namespace softsw::jobs
