#include "app/call/job.hpp"

#include "app/call/openblas.hpp"
#include "app/call/session.hpp"
#include "app/io/memory.hpp"

namespace softsw::jobs {
namespace {

template <class Value>
Array borrow(const io::HostArray<Value>& array) {
  return Array::dense(array.values.data(), array.shape);
}

template <class Value>
Array borrow(const std::vector<Value>& list) {
  return Array::dense(list.data(), {1, 1, std::int64_t(list.size())});
}

/// The temperature is only borrowed, and is read when the call is taken.
template <class Real>
Quantities quantities(const io::HostArray<Real>& scores, const GapArrays<Real>& gap,
                      const Real& temperature) {
  return {borrow(scores), borrow(gap.open),
          gap.extend ? std::optional(borrow(*gap.extend)) : std::nullopt,
          Array::dense(&temperature, {1, 1, 1})};
}

/// Its settings and outputs. `receive(values, shape)` gives the array for each of those.
template <class Real, class Receive>
Call call_of(const Job<Real>& job, Results<Real>& results, Receive receive) {
  const Wanted& wanted = job.wanted;
  const auto output = [&](io::HostArray<Real>& array, const std::optional<Shape>& shape) {
    array.shape = shape.value_or(Shape());
    return receive(array.values, array.shape);
  };
  Call call{sizeof(Real) == 8, job.backend, {}, job.options, job.inputs->batch.capacity()};
  const auto [pairs, rows, columns] = job.inputs->batch.shape;
  call.decoding = job.decoding;
  call.paths_per_pair = job.paths_per_pair;
  if (job.direction != nullptr) call.direction.emplace();
  if (!job.decoding || wanted.score) call.score = receive(results.score, {1, 1, pairs});
  call.gradients = {output(results.posterior, wanted.posterior),
                    output(results.d_open, wanted.d_open),
                    output(results.d_extend, wanted.d_extend),
                    output(results.d_temperature, wanted.d_temperature)};
  call.gradients.temperature =
      Array::dense(results.d_temperature.values.data(), {1, 1, call.gradients.temperature.size()});
  call.d_table = output(results.d_table, wanted.d_table);
  call.d_queries = output(results.d_queries, wanted.d_queries);
  call.d_targets = output(results.d_targets, wanted.d_targets);
  if (wanted.probed_columns || wanted.confidence) {
    call.probed =
        Array::dense(output(results.probed, Shape{pairs, rows, 1}).data, {1, pairs, rows});
  }
  if (wanted.probed_columns)
    call.probed_columns = Array::dense(wanted.probed_columns->values.data(), {1, pairs, rows});
  return call;
}

}  // namespace

template <class Real>
Runner<Real>::Runner(const Job<Real>& job) {
  // Outputs start as NaN, so that an element that was not written shows.
  Call call = call_of(job, results_, [](std::vector<Real>& values, const Shape& shape) {
    values.assign(shape.pairs * shape.rows * shape.columns, std::numeric_limits<Real>::quiet_NaN());
    return Array::dense(values.data(), shape);
  });
  const Inputs<Real>& inputs = *job.inputs;
  const io::HostBatch<Real>& batch = inputs.batch;
  const auto temperature = Real(inputs.temperature);
  const auto warming = Real(job.direction != nullptr ? job.direction->temperature : 0);
  call.inputs = quantities<Real>(batch, inputs.gap, temperature);
  if (job.direction != nullptr)
    call.direction = quantities(job.direction->scores, job.direction->gap, warming);
  call.lengths = batch.lengths;
  call.weights = borrow(inputs.weights);
  if (const auto& sequences = batch.sequences) {
    call.inputs.scores = borrow(sequences->table);
    call.codes = borrow(sequences->letters);
    call.offsets = sequences->offsets;
    call.pairs = sequences->pairs;
  }
  if (batch.embeddings) {
    call.queries = borrow(batch.embeddings->queries);
    call.targets = borrow(batch.embeddings->targets);
    if (!is_gpu(job.backend)) reserve_blas_buffers(backend_threads(job.backend));
  }
  caller_ = Caller::make(call);
  caller_->take(call);
}

template <class Real>
void check(const Job<Real>& job) {
  double bytes = double(job.inputs->batch.values.size()) * sizeof(Real);
  Results<Real> unused;
  const Call call = call_of(job, unused, [&](std::vector<Real>& /*values*/, const Shape& shape) {
    bytes += double(shape.pairs) * double(shape.rows) * double(shape.columns) * sizeof(Real);
    return Array::dense(nullptr, shape);
  });
  const std::size_t workspace = workspace_bytes(call);
  const auto [pairs, rows, columns] = job.inputs->batch.shape;
  const auto path_bytes = double(rows + columns + sizeof(Path) + sizeof(Alignment));
  if (job.decoding) bytes += double(pairs) * double(job.paths_per_pair) * path_bytes;
  io::check_memory("the job", bytes + (is_gpu(job.backend) ? 0 : double(workspace)));
}

template class Runner<float>;
template class Runner<double>;
template void check(const Job<float>&);
template void check(const Job<double>&);

}  // namespace softsw::jobs
