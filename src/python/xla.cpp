#include "python/xla.hpp"

#include "python/call.hpp"

#include <xla/ffi/api/ffi.h>

#include <algorithm>
#include <cstring>
#include <exception>

namespace softsw::python {
namespace {

namespace ffi = xla::ffi;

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
    if (axes == 0) return {data, {1, 1, count}, {0, 0, 1}};
    return {data, {count, rows, columns}, {rows * columns, columns, 1}};
  }

  /// Scores, open, extend and temperature, from `at(0)` on.
  template <class At>
  [[nodiscard]] Quantities quantities(At at, bool is_affine, bool has_one_temperature) const {
    return {(*this)(at(0), 2), (*this)(at(1), 2),
            is_affine ? std::optional((*this)(at(2), 2)) : std::nullopt,
            Slicer{first, has_one_temperature ? 1 : count}(at(3), 0)};
  }
};

template <class T>
std::vector<T> on_host(const ffi::AnyBuffer& buffer, const Device& device) {
  std::vector<T> values(buffer.size_bytes() / sizeof(T));
  copy_to_host(values.data(), buffer.untyped_data(), buffer.size_bytes(), device);
  return values;
}

/// The arguments are the lengths, four inputs, and maybe four directions. The results are the
/// score, and maybe the posterior, and maybe three more gradients.
void run_buffers(const Device& device, ffi::RemainingArgs arguments, ffi::RemainingRets results,
                 std::string_view options, bool is_affine) {
  const auto argument = [&](std::size_t nth) { return arguments.get<ffi::AnyBuffer>(nth).value(); };
  const auto result = [&](std::size_t nth) { return *results.get<ffi::AnyBuffer>(nth).value(); };
  const bool has_direction = arguments.size() > 5;
  Call call;
  call.is_double = argument(1).element_type() == ffi::F64;
  call.device = device;
  call.options = parse_options(options);

  const auto counts = on_host<std::int32_t>(argument(0), device);
  std::vector<PairLengths> lengths;
  for (std::size_t nth = 0; nth < counts.size(); nth += 2)
    lengths.push_back({counts[nth], counts[nth + 1]});
  // A call has one temperature, so pairs are run together while theirs is the same.
  std::vector<std::vector<char>> temperatures{on_host<char>(argument(4), device)};
  if (has_direction) temperatures.push_back(on_host<char>(argument(8), device));
  const std::size_t width = call.is_double ? sizeof(double) : sizeof(float);
  const auto is_as_before = [&](std::size_t pair) {
    return std::all_of(
        temperatures.begin(), temperatures.end(), [&](const std::vector<char>& bytes) {
          return std::memcmp(&bytes[pair * width], &bytes[(pair - 1) * width], width) == 0;
        });
  };

  for (std::size_t first = 0, end = 1; first < lengths.size(); first = end++) {
    while (end < lengths.size() && is_as_before(end)) ++end;
    const Slicer slice{std::int64_t(first), std::int64_t(end - first)};
    call.lengths = {&lengths[first], slice.count};
    call.inputs = slice.quantities([&](int nth) { return argument(1 + nth); }, is_affine, true);
    if (has_direction)
      call.direction =
          slice.quantities([&](int nth) { return argument(5 + nth); }, is_affine, true);
    call.score = slice(result(0), 0);
    if (results.size() == 2) call.gradients.scores = slice(result(1), 2);
    if (results.size() > 2)
      call.gradients = slice.quantities([&](int nth) { return result(1 + nth); }, is_affine, false);
    run(call);
  }
}

ffi::Error on_device(const Device& device, ffi::RemainingArgs arguments, ffi::RemainingRets results,
                     std::string_view options, bool is_affine) {
  try {
    run_buffers(device, arguments, results, options, is_affine);
    return ffi::Error::Success();
  } catch (const std::exception& error) {
    return ffi::Error::InvalidArgument(std::string("softsw: ") + error.what());
  }
}

ffi::Error on_cpu(ffi::RemainingArgs arguments, ffi::RemainingRets results,
                  std::string_view options, bool is_affine) {
  return on_device({}, arguments, results, options, is_affine);
}

ffi::Error on_gpu(std::int32_t id, void* stream, ffi::RemainingArgs arguments,
                  ffi::RemainingRets results, std::string_view options, bool is_affine) {
  return on_device({id, reinterpret_cast<std::uintptr_t>(stream)}, arguments, results, options,
                   is_affine);
}

template <class Binding>
auto with_arrays(Binding binding) {
  return std::move(binding)
      .RemainingArgs()
      .RemainingRets()
      .template Attr<std::string_view>("options")
      .template Attr<bool>("is_affine");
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
