#include "python/xla.hpp"

#include "python/options.hpp"
#include "python/request.hpp"

#include <xla/ffi/api/ffi.h>

#include <exception>
#include <string>

namespace softsw::python {
namespace {

namespace ffi = xla::ffi;

void add(Request& request, std::size_t place, const ffi::AnyBuffer& buffer) {
  const auto extents = buffer.dimensions();
  if (extents.size() != 3) refuse("an array has ", extents.size(), " axes, but must have 3");
  request.arrays[place] =
      jobs::Array::dense(buffer.untyped_data(), {extents[0], extents[1], extents[2]});
  const ffi::DataType type = buffer.element_type();
  if (place == slot::first) request.is_double = type == ffi::F64;
  if (place == slot::second) request.has_codes = type == ffi::U8;
  if (place == slot::lengths) request.lengths_have_64_bits = type == ffi::S64;
}

/// `places` has a bit for each place of the request that an argument or a result fills.
ffi::Error on_device(std::int32_t gpu, void* stream, ffi::RemainingArgs arguments,
                     ffi::RemainingRets results, std::string_view options, std::int64_t places) {
  try {
    Request request{parse_options(options)};
    request.gpu = gpu;
    request.stream = reinterpret_cast<std::uintptr_t>(stream);
    request.lengths_are_on_gpu = gpu >= 0;
    for (std::size_t place = 0, nth = 0; place < slot::count; ++place) {
      if ((places >> place & 1) == 0) continue;
      add(request, place,
          place < slot::score ? arguments.get<ffi::AnyBuffer>(nth).value()
                              : *results.get<ffi::AnyBuffer>(nth - arguments.size()).value());
      ++nth;
    }
    evaluate(request);
    return ffi::Error::Success();
  } catch (const std::exception& error) {
    return ffi::Error::InvalidArgument(std::string("softsw: ") + error.what());
  }
}

ffi::Error on_cpu(ffi::RemainingArgs arguments, ffi::RemainingRets results,
                  std::string_view options, std::int64_t places) {
  return on_device(-1, nullptr, arguments, results, options, places);
}

template <class Binding>
auto with_arrays(Binding binding) {
  return std::move(binding)
      .RemainingArgs()
      .RemainingRets()
      .template Attr<std::string_view>("options")
      .template Attr<std::int64_t>("places");
}

XLA_FFI_DEFINE_HANDLER(cpu_handler, on_cpu, with_arrays(ffi::Ffi::Bind()));
XLA_FFI_DEFINE_HANDLER(
    gpu_handler, on_device,
    with_arrays(ffi::Ffi::Bind().Ctx<ffi::DeviceOrdinal>().Ctx<ffi::PlatformStream<void*>>()));

}  // namespace

void* xla_handler(bool for_gpu) {
  return reinterpret_cast<void*>(for_gpu ? gpu_handler : cpu_handler);
}

}  // namespace softsw::python
