#pragma once

#include <softsw/arrays.hpp>
#include <softsw/error.hpp>
#include <softsw/inputs.hpp>
#include <softsw/options.hpp>
#include <softsw/outputs.hpp>
#include <softsw/sources.hpp>

#include <cstddef>
#include <memory>
#include <type_traits>

namespace softsw {

/// Aligns batch after batch without allocating. It owns its workspace, serves one thread at a
/// time, and must be destroyed before Kokkos::finalize.
template <class Real, class ExecutionSpace = DefaultExecutionSpace>
class Plan {
  static_assert(std::is_same_v<Real, float> || std::is_same_v<Real, double>,
                "softsw computes in float or double");
  static_assert(is_compiled_for<ExecutionSpace>,
                "softsw ignores this back end: use softsw::DefaultExecutionSpace");

 public:
  using memory_space = typename ExecutionSpace::memory_space;
  using Source = softsw::Source<Real, memory_space>;
  using Parameters = softsw::Parameters<Real, memory_space>;
  using Direction = softsw::Direction<Real, memory_space>;
  using Outputs = softsw::Outputs<Real, memory_space>;
  using KnownPaths = softsw::KnownPaths<memory_space>;
  using Paths = softsw::Paths<memory_space>;
  using Confidence = softsw::Confidence<Real, memory_space>;

  /// A plan for any batch that is no larger than `capacity` along any axis.
  Plan(const ExecutionSpace& instance, const Capacity& capacity, const Options& options = {},
       Operations operations = Operations::score);

  Plan(Plan&& other) noexcept;
  Plan& operator=(Plan&& other) noexcept;
  Plan(const Plan&) = delete;
  Plan& operator=(const Plan&) = delete;
  /// Waits for the plan's instance.
  ~Plan();

  /// The bytes of `memory_space` that such a plan would allocate.
  static std::size_t workspace_bytes(const Capacity& capacity, const Options& options = {},
                                     Operations operations = Operations::score);

  /// Scores and their derivatives. Like the calls below, it queues the work on the plan's instance:
  /// fence that before reading the outputs, and keep every View alive until then.
  void run(const Source& source, const Parameters& parameters, const Outputs& outputs);

  /// As `run`, with (a known alignment's score - the smooth score) / T in place of each pair's
  /// score: the logarithm of its probability. One that the model does not count gives -inf, and one
  /// that leaves its pair NaN. Neither adds to the derivatives.
  void log_prob(const Source& source, const Parameters& parameters, const KnownPaths& known,
                const Outputs& outputs);

  /// The derivative, along `direction`, of everything that `run` writes.
  void hessian_product(const Source& source, const Parameters& parameters,
                       const Direction& direction, const Outputs& outputs);

  /// Alignments: as many for each pair as `paths` has room for.
  void decode(const Source& source, const Parameters& parameters, const Decoding& decoding,
              const Paths& paths);

  /// The same, with their posteriors. Decoder::accurate has those at hand. For the others they take
  /// a second pass, and the plan needs Operations::gradients too.
  void decode(const Source& source, const Parameters& parameters, const Decoding& decoding,
              const Paths& paths, const Confidence& confidence);

 private:
  struct State;
  std::unique_ptr<State> state_;
};

}  // namespace softsw
