#include "python/xla.hpp"

#include "app/call/session.hpp"
#include "python/options.hpp"
#include "python/runtime.hpp"

#include <xla/ffi/api/ffi.h>

#include <exception>
#include <string>
#include <vector>

namespace softsw::python {
namespace {

namespace ffi = xla::ffi;

struct Device {
  /// -1 for the CPU.
  int id = -1;
  std::optional<std::uintptr_t> stream = {};
};

/// Pairs [first, first + count) of a buffer. Its last `axes` are a pair's, and all others count the
/// pairs, so any depth of vmap is one batch.
struct Slicer {
  std::int64_t first;
  std::int64_t count;

  Array operator()(const ffi::AnyBuffer& buffer, int axes) const {
    const auto extents = buffer.dimensions();
    const std::int64_t rows = axes == 2 ? extents[extents.size() - 2] : 1;
    const std::int64_t columns = axes == 2 ? extents.back() : 1;
    char* data = static_cast<char*>(buffer.untyped_data()) +
                 first * rows * columns * std::int64_t(ffi::ByteWidth(buffer.element_type()));
    return Array::dense(data, axes == 0 ? Shape{1, 1, count} : Shape{count, rows, columns});
  }

  /// Scores, open, extend and temperature, from `at(0)` on.
  template <class At>
  [[nodiscard]] Quantities quantities(At at, bool is_affine, bool has_one_temperature) const {
    return {(*this)(at(0), 2), (*this)(at(1), 2),
            is_affine ? std::optional((*this)(at(2), 2)) : std::nullopt,
            Slicer{first, has_one_temperature ? 1 : count}(at(3), 0)};
  }
};

/// A call has one temperature, and one direction for it. So this gives the end of each run of pairs
/// that agree in all of these buffers. On a GPU it waits.
std::vector<std::int64_t> ends_of_runs(const std::vector<ffi::AnyBuffer>& buffers,
                                       std::int64_t pairs, const Device& device) {
  std::vector<std::string> values(pairs);
  for (const ffi::AnyBuffer& buffer : buffers) {
    std::string copy(device.stream ? buffer.size_bytes() : 0, '\0');
    if (device.stream)
      jobs::copy_to_host(copy.data(), buffer.untyped_data(), copy.size(), *device.stream);
    const char* bytes = device.stream ? copy.data() : static_cast<char*>(buffer.untyped_data());
    const std::size_t width = ffi::ByteWidth(buffer.element_type());
    for (std::int64_t pair = 0; pair < pairs; ++pair)
      values[pair].append(bytes + pair * width, width);
  }
  std::vector<std::int64_t> ends;
  for (std::int64_t end = 1; end <= pairs; ++end) {
    if (end == pairs || values[end] != values[end - 1]) ends.push_back(end);
  }
  return ends;
}

/// The arguments are the lengths, four inputs, and maybe four directions. The results are the
/// score, and maybe the posterior, and maybe three more gradients.
void run_buffers(const Device& device, ffi::RemainingArgs arguments, ffi::RemainingRets results,
                 std::string_view options, bool is_affine, bool temperatures_vary) {
  const auto argument = [&](std::size_t nth) { return arguments.get<ffi::AnyBuffer>(nth).value(); };
  const auto result = [&](std::size_t nth) { return *results.get<ffi::AnyBuffer>(nth).value(); };
  const bool has_direction = arguments.size() > 5;
  Call call;
  call.is_double = argument(1).element_type() == ffi::F64;
  call.stream = device.stream;
  call.options = parse_options(options);

  const auto pairs = std::int64_t(argument(4).element_count());
  auto* counts = static_cast<std::int32_t*>(argument(0).untyped_data());
  // Those on the host can be checked.
  std::vector<PairLengths> lengths(device.stream ? 0 : pairs);
  for (std::size_t nth = 0; nth < lengths.size(); ++nth)
    lengths[nth] = {counts[2 * nth], counts[2 * nth + 1]};
  std::vector<ffi::AnyBuffer> temperatures;
  if (temperatures_vary) temperatures.push_back(argument(4));
  if (temperatures_vary && has_direction) temperatures.push_back(argument(8));

  std::int64_t first = 0;
  for (const std::int64_t end : ends_of_runs(temperatures, pairs, device)) {
    const Slicer slice{first, end - first};
    if (device.stream) {
      call.stored_lengths = Array::dense(counts + 2 * first, {1, slice.count, 2});
    } else {
      call.lengths = {&lengths[first], slice.count};
    }
    first = end;
    call.inputs = slice.quantities([&](int nth) { return argument(1 + nth); }, is_affine, true);
    if (has_direction)
      call.direction =
          slice.quantities([&](int nth) { return argument(5 + nth); }, is_affine, true);
    call.score = slice(result(0), 0);
    if (results.size() == 2) call.gradients.scores = slice(result(1), 2);
    if (results.size() > 2)
      call.gradients = slice.quantities([&](int nth) { return result(1 + nth); }, is_affine, false);
    run(call, device.id);
  }
}

ffi::Error on_device(const Device& device, ffi::RemainingArgs arguments, ffi::RemainingRets results,
                     std::string_view options, bool is_affine, bool temperatures_vary) {
  try {
    run_buffers(device, arguments, results, options, is_affine, temperatures_vary);
    return ffi::Error::Success();
  } catch (const std::exception& error) {
    return ffi::Error::InvalidArgument(std::string("softsw: ") + error.what());
  }
}

ffi::Error on_cpu(ffi::RemainingArgs arguments, ffi::RemainingRets results,
                  std::string_view options, bool is_affine, bool temperatures_vary) {
  return on_device({}, arguments, results, options, is_affine, temperatures_vary);
}

ffi::Error on_gpu(std::int32_t id, void* stream, ffi::RemainingArgs arguments,
                  ffi::RemainingRets results, std::string_view options, bool is_affine,
                  bool temperatures_vary) {
  return on_device({id, reinterpret_cast<std::uintptr_t>(stream)}, arguments, results, options,
                   is_affine, temperatures_vary);
}

template <class Binding>
auto with_arrays(Binding binding) {
  return std::move(binding)
      .RemainingArgs()
      .RemainingRets()
      .template Attr<std::string_view>("options")
      .template Attr<bool>("is_affine")
      .template Attr<bool>("temperatures_vary");
}

XLA_FFI_DEFINE_HANDLER(cpu_handler, on_cpu, with_arrays(ffi::Ffi::Bind()));
XLA_FFI_DEFINE_HANDLER(
    gpu_handler, on_gpu,
    with_arrays(ffi::Ffi::Bind().Ctx<ffi::DeviceOrdinal>().Ctx<ffi::PlatformStream<void*>>()));

}  // namespace

void* xla_handler(bool for_gpu) {
  return reinterpret_cast<void*>(for_gpu ? gpu_handler : cpu_handler);
}

}  // namespace softsw::python
