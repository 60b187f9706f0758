#include <softsw/plan.hpp>
#include <softsw/version.hpp>

#include "base/backends.hpp"
#include "base/text.hpp"
#include "plan/arguments.hpp"
#include "plan/readiness.hpp"

#include <string>

namespace softsw {
namespace {

void check_prepared(Operations prepared, detail::Goal goal) {
  const auto need = [prepared](Operations operation, const std::string& name) {
    if ((prepared | operation) == prepared) return;
    refuse("this plan has no room for the call: make it with Operations::", name);
  };
  using detail::Goal;
  if (goal == Goal::gradients) need(Operations::gradients, "gradients");
  if (goal == Goal::hessian_product) need(Operations::hessian_product, "hessian_product");
  if (goal == Goal::best_path || goal == Goal::samples) need(Operations::paths, "paths");
  if (goal == Goal::accurate_path) need(Operations::accurate_paths, "accurate_paths");
}

}  // namespace

std::string version() { return SOFTSW_VERSION; }

template <class Real, class ExecutionSpace>
struct Plan<Real, ExecutionSpace>::State {
  using Arguments = detail::Arguments<Real, memory_space>;

  Capacity capacity;
  Model model;
  Operations operations;
  detail::Engine<ExecutionSpace> engine;

  /// Each `complete` adds what is special to a request. All are checked before any runs.
  template <class... Complete>
  static void call(State* state, const Source& source, const Parameters& parameters,
                   Complete... complete) {
    if (state == nullptr) refuse("this plan has been moved from");
    detail::check_kokkos<ExecutionSpace>();
    const detail::OnGpuOf<ExecutionSpace> on_gpu(state->engine.instance());
    detail::check_ready(state->engine.instance());
    const auto checked = [&](auto add) {
      Arguments arguments(state->model, state->capacity, source, parameters);
      add(arguments);
      check_prepared(state->operations, arguments.request().data.how.goal);
      return arguments;
    };
    for (const Arguments& each : {checked(complete)...}) {
      if (each.has_outputs()) state->engine.run(each.request());
    }
  }
};

template <class Real, class ExecutionSpace>
Plan<Real, ExecutionSpace>::Plan(const ExecutionSpace& instance, const Capacity& capacity,
                                 const Options& options, Operations operations) {
  const auto strategy = detail::checked_strategy<ExecutionSpace>(capacity, options);
  const auto size =
      detail::size_plan(strategy, capacity, options, operations, std::is_same_v<Real, double>);
  const detail::OnGpuOf<ExecutionSpace> on_gpu(instance);
  detail::check_ready(instance);
  state_.reset(new State{capacity,
                         options.model,
                         operations,
                         {instance, capacity, options.model, strategy, size, operations}});
}

template <class Real, class ExecutionSpace>
Plan<Real, ExecutionSpace>::Plan(Plan&& other) noexcept = default;

template <class Real, class ExecutionSpace>
Plan<Real, ExecutionSpace>& Plan<Real, ExecutionSpace>::operator=(Plan&& other) noexcept = default;

template <class Real, class ExecutionSpace>
Plan<Real, ExecutionSpace>::~Plan() = default;

template <class Real, class ExecutionSpace>
std::size_t Plan<Real, ExecutionSpace>::workspace_bytes(const Capacity& capacity,
                                                        const Options& options,
                                                        Operations operations) {
  const auto strategy = detail::checked_strategy<ExecutionSpace>(capacity, options);
  return detail::size_plan(strategy, capacity, options, operations, std::is_same_v<Real, double>)
      .bytes;
}

template <class Real, class ExecutionSpace>
void Plan<Real, ExecutionSpace>::run(const Source& source, const Parameters& parameters,
                                     const Outputs& outputs) {
  State::call(state_.get(), source, parameters, [&](auto& arguments) { arguments.add(outputs); });
}

template <class Real, class ExecutionSpace>
void Plan<Real, ExecutionSpace>::hessian_product(const Source& source, const Parameters& parameters,
                                                 const Direction& direction,
                                                 const Outputs& outputs) {
  State::call(state_.get(), source, parameters, [&](auto& arguments) {
    arguments.add(outputs);
    arguments.add(direction);
  });
}

template <class Real, class ExecutionSpace>
void Plan<Real, ExecutionSpace>::decode(const Source& source, const Parameters& parameters,
                                        const Decoding& decoding, const Paths& paths) {
  State::call(state_.get(), source, parameters,
              [&](auto& arguments) { arguments.add(decoding, paths); });
}

template <class Real, class ExecutionSpace>
void Plan<Real, ExecutionSpace>::decode(const Source& source, const Parameters& parameters,
                                        const Decoding& decoding, const Paths& paths,
                                        const Confidence& confidence) {
  if (paths.paths.size() == 0 && confidence.matches.size() + confidence.posterior.size() > 0) {
    refuse("the confidence comes with paths, and there is no room for any");
  }
  Outputs outputs{{}, confidence.posterior};
  outputs.probes = {paths.columns, confidence.matches};
  const auto add_paths = [&](auto& arguments) { arguments.add(decoding, paths); };
  const auto add_outputs = [&](auto& arguments) { arguments.add(outputs); };
  if (decoding.decoder != Decoder::accurate)
    return State::call(state_.get(), source, parameters, add_paths, add_outputs);
  State::call(state_.get(), source, parameters, [&](auto& arguments) {
    add_outputs(arguments);
    add_paths(arguments);
  });
}

#define SOFTSW_INSTANTIATE(Space, name) \
  template class Plan<float, Space>;    \
  template class Plan<double, Space>;
SOFTSW_FOR_EACH_BACKEND(SOFTSW_INSTANTIATE)

}  // namespace softsw
