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

/// For Inputs, or a Direction.
template <template <class> class Given, class Real>
void add(detail::Variables& variables, const Given<Real>& given) {
  variables.gap_open = borrow(given.gap.open);
  if (given.gap.extend) variables.gap_extend = borrow(*given.gap.extend);
  variables.temperature = Array::of_number(Real(given.temperature));
  for (const auto& [which, array] : given.transitions) variables.transition(which) = borrow(array);
}

/// `receive(values, shape)` gives the array for each output.
template <class Real, class Receive>
Call call_of(const Job<Real>& job, Results<Real>& results, Receive receive) {
  const Inputs<Real>& inputs = *job.inputs;
  const io::HostBatch<Real>& batch = inputs.batch;
  const auto [pairs, rows, columns] = batch.shape;
  Call call{sizeof(Real) == 8, job.options, job.warping};
  if (const auto& sequences = batch.sequences) {
    call.inputs.table = borrow(sequences->table);
    call.query_codes = call.target_codes =
        Array::dense(sequences->letters.data(), {1, 1, std::int64_t(sequences->letters.size())});
    call.pairing = {sequences->offsets, sequences->offsets, sequences->pairs};
  } else if (const auto& profiles = batch.profiles) {
    call.inputs.profile = borrow(profiles->table);
    call.target_codes =
        Array::dense(profiles->letters.data(), {1, 1, std::int64_t(profiles->letters.size())});
    call.pairing = {{}, profiles->offsets, {}, profiles->table.shape};
  } else if (batch.embeddings) {
    call.inputs.queries = borrow(batch.embeddings->queries);
    call.inputs.targets = borrow(batch.embeddings->targets);
  } else {
    call.inputs.scores = borrow(batch);
  }
  if (!batch.sequences) call.lengths = batch.lengths;
  add(call.inputs, inputs);
  call.weights = Array::dense(inputs.weights.data(), {std::int64_t(inputs.weights.size()), 1, 1});
  if (job.direction != nullptr) {
    call.direction.scores = borrow(job.direction->scores);
    add(call.direction, *job.direction);
  }

  call.is_log_prob = job.known_columns != nullptr;
  if (call.is_log_prob) call.given_columns = borrow(*job.known_columns);

  const Wanted& wanted = job.wanted;
  const auto output = [&](io::HostArray<Real>& array, const std::optional<Shape>& shape) {
    return shape ? receive(array.values, array.shape = *shape) : Array();
  };
  call.decoding = job.decoding;
  if (!job.decoding || wanted.score) call.score = receive(results.score, {pairs, 1, 1});
  if (wanted.plain_score) call.plain_score = receive(results.plain_score, {pairs, 1, 1});
  call.gradients = {output(results.posterior, wanted.posterior),
                    output(results.d_table, wanted.d_table),
                    output(results.d_queries, wanted.d_queries),
                    output(results.d_targets, wanted.d_targets),
                    output(results.d_open, wanted.d_open),
                    output(results.d_extend, wanted.d_extend),
                    output(results.d_temperature, wanted.d_temperature)};
  if (batch.profiles) std::swap(call.gradients.table, call.gradients.profile);
  for (const auto& [which, shape] : wanted.d_transitions)
    call.gradients.transition(which) = output(results.d_transitions[which], shape);
  if (wanted.probed_columns || wanted.confidence)
    call.probed = output(results.probed, Shape{pairs, rows, 1});
  if (wanted.probed_columns) call.probed_columns = borrow(*wanted.probed_columns);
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
  if (KernelLog::current() != nullptr) {
    call.choices = &choices_;
    call.tile_counts = Array::dense(tiles_.data(), {1, 1, std::int64_t(tiles_.size())});
  }
  const io::HostBatch<Real>& batch = job.inputs->batch;
  if (batch.embeddings && !is_gpu(job.backend)) reserve_blas_buffers(backend_threads(job.backend));
  caller_ = Caller::make({job.backend}, settings_for(call, batch.capacity()));
  caller_->take(call, job.paths_per_pair);
}

template <class Real>
void check(const Job<Real>& job) {
  double bytes = double(job.inputs->batch.values.size()) * sizeof(Real);
  Results<Real> unused;
  const Call call = call_of(job, unused, [&](std::vector<Real>& /*values*/, const Shape& shape) {
    bytes += double(shape.pairs) * double(shape.rows) * double(shape.columns) * sizeof(Real);
    return Array::dense<Real>(nullptr, shape);
  });
  const std::size_t workspace =
      workspace_bytes({job.backend}, settings_for(call, job.inputs->batch.capacity()));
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
