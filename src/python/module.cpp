// softsw._core. The Python files beside it make the arrays and hold the interface.

#include "app/call/session.hpp"
#include "base/text.hpp"
#include "python/gil.hpp"
#include "python/options.hpp"
#include "python/request.hpp"
#include "python/runtime.hpp"
#include "python/sequences.hpp"
#include "python/xla.hpp"

#include <softsw/version.hpp>

#include <nanobind/nanobind.h>
#include <nanobind/ndarray.h>
#include <nanobind/stl/map.h>
#include <nanobind/stl/optional.h>
#include <nanobind/stl/string.h>
#include <nanobind/stl/tuple.h>
#include <nanobind/stl/vector.h>

#include <algorithm>
#include <tuple>

namespace nb = nanobind;

namespace softsw::python {
namespace {

/// Outputs come as these too: the Python side has just made them.
using Given = nb::ndarray<nb::ro>;
/// In the order of a Request's. Those at the end may be left out.
using GivenArrays = std::vector<std::optional<Given>>;

int gpu_of(const Given& given) {
  return given.device_type() == nb::device::cuda::value ? given.device_id() : -1;
}

jobs::Array borrow(const Given& given) {
  if (given.ndim() != 3) refuse("an array has ", given.ndim(), " axes, but must have 3");
  if (std::max({given.shape(0), given.shape(1), given.shape(2)}) > UINT32_MAX)
    refuse("an axis is longer than 2^32 - 1");
  const auto extent = [&](std::size_t axis) { return std::int64_t(given.shape(axis)); };
  return {const_cast<void*>(given.data()),
          {extent(0), extent(1), extent(2)},
          {given.stride(0), given.stride(1), given.stride(2)}};
}

/// The lengths and the codes must be dense.
void add(Request& request, std::size_t place, const Given& given) {
  const auto type = given.dtype();
  request.arrays.at(place) = borrow(given);
  if (place == slot::first) {
    request.is_double = type == nb::dtype<double>();
    request.gpu = gpu_of(given);
  }
  bool fits = type == (request.is_double ? nb::dtype<double>() : nb::dtype<float>());
  if (place == slot::second) {
    request.has_codes = type == nb::dtype<std::uint8_t>();
    fits |= request.has_codes;
  }
  if (place == slot::lengths) {
    request.lengths_have_64_bits = fits = type == nb::dtype<std::int64_t>();
    request.lengths_are_on_gpu = gpu_of(given) >= 0;
    if (fits && !request.lengths_are_on_gpu) return;
  }
  if (!fits || gpu_of(given) != request.gpu)
    refuse("every array must have the device of the scores, and their type: float32 or float64");
}

Request request_of(const GivenArrays& arrays, const std::string& options, std::uintptr_t stream) {
  Request request{parse_options(options)};
  request.stream = stream;
  for (std::size_t place = 0; place < arrays.size(); ++place) {
    if (const auto& given = arrays[place]) add(request, place, *given);
  }
  return request;
}

void evaluate_given(const GivenArrays& arrays, const std::string& options, std::uintptr_t stream) {
  const Request request = request_of(arrays, options, stream);
  without_gil([&] { evaluate(request); });
}

auto decode_given(const GivenArrays& arrays, const std::string& options, std::uintptr_t stream,
                  const std::string& decoder, std::int64_t count, std::uint64_t seed,
                  std::int64_t first_pair, double span_cost, bool scales_span_cost) {
  const Request request = request_of(arrays, options, stream);
  const Decoding decoding{parse_decoder(decoder), seed, first_pair, span_cost, scales_span_cost};
  std::vector<Alignment> alignments;
  without_gil([&] { alignments = decode(request, decoding, count); });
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

nb::list hits_given(const GivenArrays& arrays, const std::string& options, std::uintptr_t stream,
                    std::int64_t most, std::optional<double> least_score) {
  const Request request = request_of(arrays, options, stream);
  std::vector<Hit> hits;
  without_gil([&] { hits = find_hits(request, {most, least_score}); });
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
  module.attr("recommended_span_cost") = softsw::recommended_span_cost;
  module.attr("has_cuda") = python::has_cuda();
  module.attr("option_names") = python::option_names();
  module.attr("presets") = python::preset_options();
  module.attr("xla_cpu_handler") = nb::capsule(python::xla_handler(false));
  module.attr("xla_cuda_handler") = nb::capsule(python::xla_handler(true));
  module.def("evaluate", python::evaluate_given, arg("arrays"), arg("options"), arg("stream"));
  module.def("decode", python::decode_given, arg("arrays"), arg("options"), arg("stream"),
             arg("decoder"), arg("count"), arg("seed"), arg("first_pair"), arg("span_cost"),
             arg("scales_span_cost"));
  module.def("hits", python::hits_given, arg("arrays"), arg("options"), arg("stream"), arg("most"),
             arg("least_score").none());
  module.attr("has_search") = SOFTSW_HAS_SEARCH;
  if constexpr (SOFTSW_HAS_SEARCH) python::bind_sequences(module);
  module.def("shut_down", python::shut_down, nb::call_guard<nb::gil_scoped_release>());
}
