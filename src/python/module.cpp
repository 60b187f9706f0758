// softsw._core. The Python files beside it make the arrays and hold the interface.

#include "app/call/session.hpp"
#include "base/text.hpp"
#include "python/options.hpp"
#include "python/runtime.hpp"
#include "python/xla.hpp"

#include <softsw/version.hpp>

#include <nanobind/nanobind.h>
#include <nanobind/ndarray.h>
#include <nanobind/stl/optional.h>
#include <nanobind/stl/string.h>
#include <nanobind/stl/tuple.h>
#include <nanobind/stl/vector.h>

#include <unistd.h>

#include <array>
#include <exception>
#include <tuple>

namespace nb = nanobind;

namespace softsw::python {
namespace {

/// Outputs come as these too: the Python side has just made them.
using Given = nb::ndarray<nb::ro>;
using GivenQuantities = std::tuple<Given, Given, std::optional<Given>, Given>;
using GivenLengths = nb::ndarray<const std::int64_t, nb::shape<-1, 2>, nb::c_contig>;

/// When Python exits, it ends a daemon thread that asks for the GIL by unwinding it, which would
/// abort the process. Such a thread waits for the end here.
template <class Work>
void without_gil(Work work) {
  PyThreadState* state = PyEval_SaveThread();
  std::exception_ptr failure;
  try {
    work();
  } catch (...) {
    failure = std::current_exception();
  }
  try {
    PyEval_RestoreThread(state);
  } catch (...) {
    while (true) pause();
  }
  if (failure) std::rethrow_exception(failure);
}

/// Borrows arrays that are like the scores in type and device.
class Borrower {
 public:
  explicit Borrower(const Given& scores) : scores_(scores) {
    if (scores.dtype() != nb::dtype<float>() && scores.dtype() != nb::dtype<double>())
      refuse("the scores must be float32 or float64");
  }

  Array operator()(const Given& given) const {
    if (given.dtype() != scores_.dtype() || is_on_gpu(given) != is_on_gpu(scores_) ||
        (is_on_gpu(given) && given.device_id() != scores_.device_id())) {
      refuse("every array must have the type and the device of the scores");
    }
    if (given.ndim() > 3) refuse("an array has more than the three axes of pairs x n x m");
    std::array<std::int64_t, 3> extents{1, 1, 1};
    std::array<std::int64_t, 3> strides{};
    for (std::size_t axis = 0; axis < given.ndim(); ++axis) {
      if (given.shape(axis) > UINT32_MAX) refuse("an axis is longer than 2^32 - 1");
      extents[3 - given.ndim() + axis] = std::int64_t(given.shape(axis));
      strides[3 - given.ndim() + axis] = given.stride(axis);
    }
    return {const_cast<void*>(given.data()),
            {extents[0], extents[1], extents[2]},
            {strides[0], strides[1], strides[2]}};
  }

  Quantities operator()(const GivenQuantities& given) const {
    const auto& [scores, open, extend, temperature] = given;
    return {(*this)(scores), (*this)(open), extend ? std::optional((*this)(*extend)) : std::nullopt,
            (*this)(temperature)};
  }

  static bool is_on_gpu(const Given& given) {
    return given.device_type() == nb::device::cuda::value;
  }

 private:
  const Given& scores_;
};

int gpu_of(const GivenQuantities& inputs) {
  return Borrower::is_on_gpu(std::get<0>(inputs)) ? std::get<0>(inputs).device_id() : -1;
}

Call call_of(const GivenQuantities& inputs, const std::optional<GivenLengths>& lengths,
             const std::string& options) {
  const Given& scores = std::get<0>(inputs);
  Call call;
  call.is_double = scores.dtype() == nb::dtype<double>();
  if (Borrower::is_on_gpu(scores)) call.stream = 0;
  call.options = parse_options(options);
  call.inputs = Borrower(scores)(inputs);
  if (!lengths) return call;
  const auto pairs = std::int64_t(lengths->shape(0));
  if (lengths->device_type() == nb::device::cuda::value) {
    if (!call.stream) refuse("the lengths are on a GPU, and the scores are not");
    call.stored_lengths = Array::dense(lengths->data(), {1, pairs, 2});
    call.lengths_have_64_bits = true;
  } else {
    call.lengths = {reinterpret_cast<const PairLengths*>(lengths->data()), pairs};
  }
  return call;
}

void run_given(const GivenQuantities& inputs, const std::optional<GivenLengths>& lengths,
               const std::string& options, const Given& score,
               const std::optional<GivenQuantities>& gradients, const std::optional<Given>& weights,
               const std::optional<GivenQuantities>& direction, std::uintptr_t stream) {
  Call call = call_of(inputs, lengths, options);
  const Borrower borrow(std::get<0>(inputs));
  if (call.stream) call.stream = stream;
  call.score = borrow(score);
  if (gradients) call.gradients = borrow(*gradients);
  if (weights) call.weights = borrow(*weights);
  if (direction) call.direction = borrow(*direction);
  without_gil([&] { run(call, gpu_of(inputs)); });
}

auto decode_given(const GivenQuantities& inputs, const std::optional<GivenLengths>& lengths,
                  const std::string& options, const std::string& decoder, std::int64_t count,
                  std::uint64_t seed, double span_cost) {
  Call call = call_of(inputs, lengths, options);
  call.decoding = {parse_decoder(decoder), seed, 0, span_cost};
  call.paths_per_pair = count;
  std::vector<Alignment> alignments;
  without_gil([&] { alignments = run(call, gpu_of(inputs)); });
  std::vector<
      std::tuple<std::int64_t, std::int64_t, std::int64_t, std::int64_t, double, std::string>>
      found;
  found.reserve(alignments.size());
  for (const Alignment& each : alignments) {
    found.emplace_back(each.row_begin, each.row_end, each.column_begin, each.column_end, each.score,
                       each.cigar);
  }
  return found;
}

nb::list hits_given(const GivenQuantities& inputs, const std::optional<GivenLengths>& lengths,
                    const std::string& options, std::int64_t most,
                    std::optional<double> least_score) {
  const Call call = call_of(inputs, lengths, options);
  std::vector<Hit> hits;
  without_gil([&] { hits = find_hits(call, gpu_of(inputs), {most, least_score}); });
  nb::list found;
  for (const Hit& hit : hits) {
    found.append(nb::make_tuple(hit.pair, hit.row_begin, hit.row_end, hit.column_begin,
                                hit.column_end, hit.score, hit.cigar, hit.confidence));
  }
  return found;
}

}  // namespace
}  // namespace softsw::python

NB_MODULE(_core, module) {
  namespace python = softsw::python;
  using nb::arg;
  nb::exception<softsw::Error>(module, "Error", PyExc_ValueError).doc() =
      "A refusal, which names its cause.";
  module.attr("version") = softsw::version();
  module.attr("has_cuda") = softsw::jobs::is_gpu({});
  module.attr("option_names") = python::option_names();
  module.attr("xla_cpu_handler") = nb::capsule(python::xla_handler(false));
  module.attr("xla_cuda_handler") = nb::capsule(python::xla_handler(true));
  module.def("run", python::run_given, arg("inputs"), arg("lengths").none(), arg("options"),
             arg("score"), arg("gradients") = nb::none(), arg("weights") = nb::none(),
             arg("direction") = nb::none(), arg("stream") = 0);
  module.def("decode", python::decode_given, arg("inputs"), arg("lengths").none(), arg("options"),
             arg("decoder"), arg("count"), arg("seed"), arg("span_cost"));
  module.def("hits", python::hits_given, arg("inputs"), arg("lengths").none(), arg("options"),
             arg("most"), arg("least_score").none());
  module.def("shut_down", python::shut_down, nb::call_guard<nb::gil_scoped_release>());
}
