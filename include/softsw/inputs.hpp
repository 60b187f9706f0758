#pragma once

#include <softsw/arrays.hpp>
#include <softsw/path.hpp>
#include <softsw/transitions.hpp>

#include <optional>
#include <type_traits>

namespace softsw {

/// A number, or a borrowed View that the kernels read when they run, so that a value learned on
/// the device never visits the host.
template <class Real, class MemorySpace>
class Parameter {
 public:
  template <class Number, std::enable_if_t<std::is_arithmetic_v<Number>, int> = 0>
  Parameter(Number value) : value_(static_cast<Real>(value)) {}

  template <class Data, class... Properties>
  Parameter(const Kokkos::View<Data, Properties...>& view) : view_(view) {}

  /// The number, unless a View was given.
  [[nodiscard]] Real value() const { return value_; }
  [[nodiscard]] const Broadcast<const Real, MemorySpace>& view() const { return view_; }

 private:
  Real value_ = 0;
  Broadcast<const Real, MemorySpace> view_;
};

/// Gap scores: numbers, or Views that broadcast to pairs x rows x columns. They are added to an
/// alignment's score, so negative ones penalise.
template <class Real, class MemorySpace>
class Gaps {
  using Score = Parameter<Real, MemorySpace>;

 public:
  /// Linear gaps: every gap step scores `gap`.
  template <class Gap, std::enable_if_t<std::is_convertible_v<Gap, Score>, int> = 0>
  Gaps(const Gap& gap) : open_(gap), extend_(gap) {}

  /// Affine gaps: a run of k steps scores open + (k - 1) * extend.
  Gaps(const Score& open, const Score& extend) : open_(open), extend_(extend), is_affine_(true) {}

  [[nodiscard]] bool is_affine() const { return is_affine_; }
  [[nodiscard]] const Score& open() const { return open_; }
  [[nodiscard]] const Score& extend() const { return extend_; }

 private:
  Score open_;
  Score extend_;
  bool is_affine_ = false;
};

/// Numbers, or Views that broadcast to pairs x rows x columns. Each that is given takes the place
/// of the gap score, or of 0, that its step would else earn.
template <class Real, class MemorySpace>
using Transitions = ByTransition<std::optional<Parameter<Real, MemorySpace>>>;

/// What training changes at every step.
template <class Real, class MemorySpace>
struct Parameters {
  Gaps<Real, MemorySpace> gap = 0;
  /// One value for the whole batch, or `per_pair`. At 0, only the best alignment counts.
  Parameter<Real, MemorySpace> temperature = 1;
  /// A plan that takes any needs Operations::transitions.
  Transitions<Real, MemorySpace> transitions = {};
};

/// An alignment for each pair: either `columns`, or the other two as Plan::decode writes them.
template <class MemorySpace>
struct KnownPaths {
  /// Pairs x rows: the column that each row matches, or a negative number. Between two matches, the
  /// path skips columns before rows. A local one runs from its first match to its last.
  StridedView<const std::int64_t**, MemorySpace> columns = {};
  /// Of these, only where they begin and their numbers of steps are read.
  StridedView<const Path*, MemorySpace> paths = {};
  StridedView<const char**, MemorySpace> steps = {};
};

/// A direction in which to move every input. With `scores` alone it is a cotangent of the
/// posterior, and the Hessian's product with it is the VJP.
template <class Real, class MemorySpace>
struct Direction {
  Parameter<Real, MemorySpace> scores = 0;
  Gaps<Real, MemorySpace> gap = 0;
  Parameter<Real, MemorySpace> temperature = 0;
  Transitions<Real, MemorySpace> transitions = {};
};

}  // namespace softsw
