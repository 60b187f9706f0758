#include <softsw/plan.hpp>
#include <softsw/version.hpp>

#include "plan/backends.hpp"
#include "plan/checks.hpp"
#include "plan/engine.hpp"

#include <string>

namespace softsw {
namespace {

template <class ExecutionSpace>
void check_kokkos() {
  if (!Kokkos::is_initialized()) {
    throw Error("Kokkos is not initialised: call Kokkos::initialize first");
  }
  if (!detail::is_usable_on_this_thread<ExecutionSpace>()) {
    throw Error(
        "this Kokkos runs OpenMP only on the thread that initialised it: "
        "on other threads, use Kokkos::Serial");
  }
}

template <class ExecutionSpace>
detail::Strategy checked_strategy(const Shape& capacity, const Options& options) {
  const auto strategy =
      detail::choose_strategy(options.schedule, detail::runs_on_host<ExecutionSpace>);
  detail::check_capacity(capacity, strategy);
  return strategy;
}

template <class Real, class MemorySpace>
void check_parameter(const Parameter<Real, MemorySpace>& parameter, const char* name,
                     void (*check_value)(Real)) {
  if (!parameter.is_view()) {
    check_value(parameter.value());
  } else if (parameter.data() == nullptr) {
    throw Error(std::string("the View of the ") + name + " has no memory");
  }
}

}  // namespace

std::string version() { return SOFTSW_VERSION; }

template <class Real, class ExecutionSpace>
struct Plan<Real, ExecutionSpace>::State {
  Shape capacity;
  detail::Engine<Real, ExecutionSpace> engine;
};

template <class Real, class ExecutionSpace>
Plan<Real, ExecutionSpace>::Plan(const ExecutionSpace& instance, const Shape& capacity,
                                 const Options& options) {
  check_kokkos<ExecutionSpace>();
  const auto strategy = checked_strategy<ExecutionSpace>(capacity, options);
  state_.reset(new State{capacity, {instance, capacity, strategy}});
}

template <class Real, class ExecutionSpace>
Plan<Real, ExecutionSpace>::Plan(Plan&& other) noexcept = default;

template <class Real, class ExecutionSpace>
Plan<Real, ExecutionSpace>& Plan<Real, ExecutionSpace>::operator=(Plan&& other) noexcept = default;

template <class Real, class ExecutionSpace>
Plan<Real, ExecutionSpace>::~Plan() = default;

template <class Real, class ExecutionSpace>
std::size_t Plan<Real, ExecutionSpace>::workspace_bytes(const Shape& capacity,
                                                        const Options& options) {
  const auto strategy = checked_strategy<ExecutionSpace>(capacity, options);
  return detail::Workspace<Real>(nullptr, capacity, strategy).bytes();
}

template <class Real, class ExecutionSpace>
void Plan<Real, ExecutionSpace>::run(const Matrices& matrices, const Parameters& parameters,
                                     const Outputs& outputs) {
  if (!state_) throw Error("this plan has been moved from");
  check_kokkos<ExecutionSpace>();
  const Shape shape = shape_of(matrices.scores);
  detail::check_fits(shape, state_->capacity);
  detail::check_lengths(matrices.lengths, shape);
  check_parameter(parameters.gap.open(), "gap score", detail::check_gap<Real>);
  check_parameter(parameters.temperature, "temperature", detail::check_temperature<Real>);
  detail::check_score_output(outputs.score.extent(0), outputs.score.stride(0), shape.pairs);
  state_->engine.run(matrices, parameters, outputs);
}

#define SOFTSW_INSTANTIATE(Space, name) \
  template class Plan<float, Space>;    \
  template class Plan<double, Space>;
SOFTSW_FOR_EACH_BACKEND(SOFTSW_INSTANTIATE)

}  // namespace softsw
