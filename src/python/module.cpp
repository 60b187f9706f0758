// softsw._core. The Python files beside it make the arrays and hold the interface.

#include "app/call/option_words.hpp"
#include "app/call/runtime.hpp"
#include "app/call/session.hpp"
#include "base/text.hpp"
#include "python/gil.hpp"
#include "python/operation.hpp"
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
using GivenArrays = std::map<std::string, Given>;

int gpu_of(const Given& given) {
  return given.device_type() == nb::device::cuda::value ? given.device_id() : -1;
}

detail::Element element_of(const Given& given) {
  if (given.dtype() == nb::dtype<float>()) return detail::Element::float32;
  if (given.dtype() == nb::dtype<double>()) return detail::Element::float64;
  if (given.dtype() == nb::dtype<std::uint8_t>()) return detail::Element::uint8;
  if (given.dtype() == nb::dtype<std::int64_t>()) return detail::Element::int64;
  refuse("scores must be float32 or float64, and lengths int64");
}

jobs::Array borrow(const Given& given) {
  if (given.ndim() != 3) refuse("an array has ", given.ndim(), " axes, but must have 3");
  if (std::max({given.shape(0), given.shape(1), given.shape(2)}) > UINT32_MAX)
    refuse("an axis is longer than 2^32 - 1");
  const auto extent = [&](std::size_t axis) { return std::int64_t(given.shape(axis)); };
  return {element_of(given),
          const_cast<void*>(given.data()),
          {extent(0), extent(1), extent(2)},
          {given.stride(0), given.stride(1), given.stride(2)}};
}

Operation operation_of(const GivenArrays& arrays, const std::string& options,
                       std::uintptr_t stream) {
  Operation operation{jobs::call_with(options), {gpu_of(arrays.at("temperature")), stream}};
  for (const auto& [name, given] : arrays) {
    operation.set(name, borrow(given));
    if (name == "lengths") operation.lengths_are_on_gpu = gpu_of(given) >= 0;
    if (gpu_of(given) != operation.place.gpu && (name != "lengths" || operation.lengths_are_on_gpu))
      refuse("every array must have the device of the scores");
  }
  return operation;
}

void evaluate_given(const GivenArrays& arrays, const std::string& options, std::uintptr_t stream) {
  const Operation operation = operation_of(arrays, options, stream);
  without_gil([&] { evaluate(operation); });
}

auto decode_given(const GivenArrays& arrays, const std::string& options, std::uintptr_t stream,
                  const std::string& decoder, std::int64_t count, std::uint64_t seed,
                  std::int64_t first_pair, double span_cost, bool scales_span_cost) {
  Operation operation = operation_of(arrays, options, stream);
  operation.call.decoding = {jobs::parse_decoder(decoder), seed, first_pair, span_cost,
                             scales_span_cost};
  std::vector<Alignment> alignments;
  without_gil([&] { alignments = decode(operation, count); });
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

nb::bytes matches_given(const GivenArrays& arrays, const std::string& options,
                        std::uintptr_t stream, double least) {
  const Operation operation = operation_of(arrays, options, stream);
  std::vector<Match> matches;
  without_gil([&] { matches = find_matches(operation, least); });
  return nb::bytes(matches.data(), matches.size() * sizeof(Match));
}

nb::list hits_given(const GivenArrays& arrays, const std::string& options, std::uintptr_t stream,
                    std::int64_t most, std::optional<double> least_score) {
  const Operation operation = operation_of(arrays, options, stream);
  std::vector<Hit> hits;
  without_gil([&] { hits = find_hits(operation, {most, least_score}); });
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
  module.attr("usual_least_probability") = softsw::usual_least_probability;
  module.attr("has_cuda") = softsw::jobs::has_cuda();
  module.attr("option_names") = softsw::jobs::option_names();
  const python::XlaHandlers xla = python::xla_handlers();
  module.attr("xla_cpu_handler") = nb::capsule(xla.on_cpu);
  module.attr("xla_cuda_handler") = nb::capsule(xla.on_gpu);
  module.attr("xla_starting_handler") = nb::capsule(xla.start);
  module.def("plans_made", softsw::jobs::plans_made, nb::call_guard<nb::gil_scoped_release>());
  module.def("evaluate", python::evaluate_given, arg("arrays"), arg("options"), arg("stream"));
  module.def("decode", python::decode_given, arg("arrays"), arg("options"), arg("stream"),
             arg("decoder"), arg("count"), arg("seed"), arg("first_pair"), arg("span_cost"),
             arg("scales_span_cost"));
  module.def("hits", python::hits_given, arg("arrays"), arg("options"), arg("stream"), arg("most"),
             arg("least_score").none());
  module.def("matches", python::matches_given, arg("arrays"), arg("options"), arg("stream"),
             arg("least"));
  module.attr("has_search") = SOFTSW_HAS_SEARCH;
  if constexpr (SOFTSW_HAS_SEARCH) python::bind_sequences(module);
  module.def("shut_down", softsw::jobs::shut_down, nb::call_guard<nb::gil_scoped_release>());
}
