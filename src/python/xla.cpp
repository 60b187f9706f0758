#include "python/xla.hpp"

#include "app/call/option_words.hpp"
#include "python/operation.hpp"

#include <xla/ffi/api/ffi.h>

#include <exception>
#include <sstream>
#include <string>

namespace softsw::python {
namespace {

namespace ffi = xla::ffi;

jobs::Array borrow(const ffi::AnyBuffer& buffer) {
  using detail::Element;
  const auto extents = buffer.dimensions();
  if (extents.size() != 3) refuse("an array has ", extents.size(), " axes, but must have 3");
  for (const auto& [type, element] :
       {std::pair(ffi::F32, Element::float32), std::pair(ffi::F64, Element::float64),
        std::pair(ffi::U8, Element::uint8), std::pair(ffi::S32, Element::int32),
        std::pair(ffi::S64, Element::int64)}) {
    if (buffer.element_type() == type)
      return jobs::Array::dense(element, buffer.untyped_data(),
                                {extents[0], extents[1], extents[2]});
  }
  refuse("scores must be float32 or float64, and lengths int32 or int64");
}

/// `names` has those of the arguments and then of the results, with spaces between.
ffi::Error on_device(std::int32_t gpu, void* stream, ffi::RemainingArgs arguments,
                     ffi::RemainingRets results, std::string_view options, std::string_view names) {
  try {
    Operation operation{
        jobs::call_with(options), {gpu, reinterpret_cast<std::uintptr_t>(stream)}, gpu >= 0};
    std::istringstream words{std::string(names)};
    std::size_t nth = 0;
    for (std::string name; words >> name; ++nth) {
      operation.set(name,
                    borrow(nth < arguments.size()
                               ? arguments.get<ffi::AnyBuffer>(nth).value()
                               : *results.get<ffi::AnyBuffer>(nth - arguments.size()).value()));
    }
    evaluate(operation);
    return ffi::Error::Success();
  } catch (const std::exception& error) {
    return ffi::Error::InvalidArgument(std::string("softsw: ") + error.what());
  }
}

ffi::Error on_cpu(ffi::RemainingArgs arguments, ffi::RemainingRets results,
                  std::string_view options, std::string_view names) {
  return on_device(-1, nullptr, arguments, results, options, names);
}

ffi::Error start(std::int32_t gpu, ffi::RemainingArgs /*arguments*/, ffi::RemainingRets /*results*/,
                 std::string_view /*options*/, std::string_view /*names*/) {
  try {
    jobs::at_place({gpu}, false, [] {});
    return ffi::Error::Success();
  } catch (const std::exception& error) {
    return ffi::Error::Internal(std::string("softsw: ") + error.what());
  }
}

template <class Binding>
auto with_arrays(Binding binding) {
  return std::move(binding)
      .RemainingArgs()
      .RemainingRets()
      .template Attr<std::string_view>("options")
      .template Attr<std::string_view>("names");
}

auto on_gpu() {
  return with_arrays(ffi::Ffi::Bind().Ctx<ffi::DeviceOrdinal>().Ctx<ffi::PlatformStream<void*>>());
}

auto at_start() {
  return ffi::Ffi::Bind<ffi::ExecutionStage::kInitialize>().Ctx<ffi::DeviceOrdinal>();
}

XLA_FFI_DEFINE_HANDLER(cpu_handler, on_cpu, with_arrays(ffi::Ffi::Bind()));
XLA_FFI_DEFINE_HANDLER(gpu_handler, on_device, on_gpu(), {ffi::Traits::kCmdBufferCompatible});
XLA_FFI_DEFINE_HANDLER(starting_handler, start, with_arrays(at_start()));

}  // namespace

XlaHandlers xla_handlers() {
  return {reinterpret_cast<void*>(cpu_handler), reinterpret_cast<void*>(gpu_handler),
          reinterpret_cast<void*>(starting_handler)};
}

}  // namespace softsw::python
