#include "python/call.hpp"

#include "python/runtime.hpp"
#include "wavefront/backends.hpp"
#include "wavefront/gpu.hpp"

#include <softsw/softsw.hpp>

#include <sys/mman.h>

#include <algorithm>
#include <cstring>
#include <memory>
#include <tuple>

namespace softsw::python {
namespace {

/// Enough for the forward and backward calls of two layers.
constexpr std::size_t kept_plans = 6;

#ifdef KOKKOS_ENABLE_SERIAL
using ForkedSpace = Kokkos::Serial;
#else
using ForkedSpace = Kokkos::DefaultHostExecutionSpace;
#endif

bool is_empty(const Array& array) {
  return array.extents.pairs * array.extents.rows * array.extents.columns == 0;
}

/// A framework's new output has no pages yet. Faulting in small ones would add a third to the call.
void ask_for_huge_pages([[maybe_unused]] const Array& output,
                        [[maybe_unused]] std::size_t item_bytes) {
#ifdef MADV_HUGEPAGE
  constexpr std::size_t page = 2 << 20;
  void* first = output.data;
  std::size_t bytes =
      output.extents.pairs * output.extents.rows * output.extents.columns * item_bytes;
  if (std::align(page, page, first, bytes) != nullptr)
    madvise(first, bytes / page * page, MADV_HUGEPAGE);
#endif
}

template <class Real, class Space>
class Caller {
  using Memory = typename Space::memory_space;
  using CallPlan = Plan<Real, Space>;

 public:
  Caller(const Call& call, const Space& instance) : call_(call), instance_(instance) {}

  void run(Workplace& workplace) const {
    const Quantities& wanted = call_.gradients;
    if (detail::runs_on_host<Space>) ask_for_huge_pages(wanted.scores, sizeof(Real));
    const typename CallPlan::Outputs outputs{
        list(call_.score),
        view(wanted.scores),
        {view(wanted.open), view(wanted.extend.value_or(Array{}))},
        list(wanted.temperature),
        list(call_.weights)};
    if (call_.direction) {
      const Quantities& along = *call_.direction;
      plan(workplace, Operations::hessian_product)
          .hessian_product(source(), parameters(),
                           {parameter(along.scores), gaps(along), parameter(along.temperature)},
                           outputs);
    } else {
      const bool is_plain = is_empty(wanted.scores) && is_empty(wanted.open) &&
                            is_empty(wanted.extend.value_or(Array{})) &&
                            is_empty(wanted.temperature);
      plan(workplace, is_plain ? Operations::score : Operations::gradients)
          .run(source(), parameters(), outputs);
    }
  }

  [[nodiscard]] std::vector<Alignment> decode(const Decoding& decoding, std::int64_t count) const {
    return softsw::decode(instance_, source(), parameters(), call_.options, decoding, count);
  }

 private:
  static auto key_of(const Call& call, Operations operations) {
    const auto& [model, schedule, limit] = call.options;
    return std::tuple(model.mode, model.turns, model.turn_cost, model.end, model.min_matches,
                      schedule, limit, operations, call.device.stream);
  }

  struct Kept {
    decltype(key_of(std::declval<Call>(), {})) key;
    Shape capacity;
    CallPlan plan;
  };

  CallPlan& plan(Workplace& workplace, Operations operations) const {
    using Held = std::shared_ptr<Kept>;
    const auto key = key_of(call_, operations);
    const Shape& shape = call_.inputs.scores.extents;
    auto& plans = workplace.plans;
    const auto found = std::find_if(plans.begin(), plans.end(), [&](const std::any& any) {
      const Held* held = std::any_cast<Held>(&any);
      return held != nullptr && (*held)->key == key;
    });
    if (found != plans.end()) {
      Kept& kept = *std::any_cast<Held>(*found);
      plans.splice(plans.begin(), plans, found);
      if (shape.pairs <= kept.capacity.pairs && shape.rows <= kept.capacity.rows &&
          shape.columns <= kept.capacity.columns)
        return kept.plan;
      plans.pop_front();
    }
    if (plans.size() == kept_plans) plans.pop_back();
    const Held held(new Kept{key, shape, CallPlan(instance_, shape, call_.options, operations)});
    plans.emplace_front(held);
    return held->plan;
  }

  template <class Value = Real>
  static StridedView<Value***, Memory> view(const Array& array) {
    const auto [pairs, rows, columns] = array.extents;
    const Shape& strides = array.strides;
    return StridedView<Value***, Memory>(
        static_cast<Value*>(array.data),
        Kokkos::LayoutStride(pairs, strides.pairs, rows, strides.rows, columns, strides.columns));
  }

  static StridedView<Real*, Memory> list(const Array& array) {
    return StridedView<Real*, Memory>(
        static_cast<Real*>(array.data),
        Kokkos::LayoutStride(array.extents.columns, array.strides.columns));
  }

  /// A number can be refused, where a View could only give NaN.
  static Parameter<Real, Memory> parameter(const Array& array) {
    if (detail::runs_on_host<Space> && view(array).size() == 1)
      return *static_cast<Real*>(array.data);
    return view(array);
  }

  static Gaps<Real, Memory> gaps(const Quantities& arrays) {
    if (arrays.extend) return {parameter(arrays.open), parameter(*arrays.extend)};
    return parameter(arrays.open);
  }

  [[nodiscard]] Matrices<Real, Memory> source() const {
    Matrices<Real, Memory> matrices{view(call_.inputs.scores), call_.lengths};
    if (const auto& stored = call_.stored_lengths) {
      matrices.lengths_view = call_.lengths_have_64_bits
                                  ? LengthsView<Memory>(view<std::int64_t>(*stored))
                                  : LengthsView<Memory>(view<std::int32_t>(*stored));
    }
    return matrices;
  }

  [[nodiscard]] typename CallPlan::Parameters parameters() const {
    return {gaps(call_.inputs), parameter(call_.inputs.temperature)};
  }

  const Call& call_;
  const Space& instance_;
};

#ifdef KOKKOS_ENABLE_CUDA
/// Making an instance allocates, so each stream's is kept.
Kokkos::Cuda instance_on(const Device& device, Workplace& workplace) {
  auto* stream = reinterpret_cast<cudaStream_t>(device.stream);
  auto& kept = workplace.instances;
  for (const std::any& any : kept) {
    if (std::any_cast<Kokkos::Cuda>(any).cuda_stream() == stream)
      return std::any_cast<Kokkos::Cuda>(any);
  }
  return std::any_cast<Kokkos::Cuda>(kept.emplace_front(Kokkos::Cuda(stream)));
}
#endif

/// Calls use(caller, workplace) with the Caller for the call's precision and device.
template <class Use>
void dispatch(const Call& call, Use use) {
  with_kokkos(call.device, [&](Workplace& workplace) {
    const auto on = [&](const auto& instance) {
      using Space = std::decay_t<decltype(instance)>;
      if (call.is_double) return use(Caller<double, Space>(call, instance), workplace);
      return use(Caller<float, Space>(call, instance), workplace);
    };
    SOFTSW_IF_CUDA(if (call.device.is_gpu()) return on(instance_on(call.device, workplace));)
    workplace.is_forked ? on(ForkedSpace()) : on(Kokkos::DefaultHostExecutionSpace());
  });
}

}  // namespace

void run(const Call& call) {
  dispatch(call, [](const auto& caller, Workplace& workplace) { caller.run(workplace); });
}

std::vector<Alignment> decode(const Call& call, const Decoding& decoding, std::int64_t count) {
  std::vector<Alignment> alignments;
  dispatch(call, [&](const auto& caller, Workplace& /*workplace*/) {
    alignments = caller.decode(decoding, count);
  });
  return alignments;
}

void check_not_captured([[maybe_unused]] const Device& device) {
  SOFTSW_IF_CUDA(detail::check_not_captured(reinterpret_cast<cudaStream_t>(device.stream));)
}

void copy_to_host(void* to, const void* from, std::size_t bytes,
                  [[maybe_unused]] const Device& device) {
#ifdef KOKKOS_ENABLE_CUDA
  if (device.is_gpu()) {
    auto* stream = reinterpret_cast<cudaStream_t>(device.stream);
    check_not_captured(device);
    if (cudaMemcpyAsync(to, from, bytes, cudaMemcpyDeviceToHost, stream) == cudaSuccess &&
        cudaStreamSynchronize(stream) == cudaSuccess)
      return;
    throw Error("cannot copy the temperatures from the GPU");
  }
#endif
  if (bytes > 0) std::memcpy(to, from, bytes);
}

}  // namespace softsw::python
