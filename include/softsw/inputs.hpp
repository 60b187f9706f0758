#pragma once

#include <softsw/arrays.hpp>

#include <cstdint>
#include <type_traits>
#include <utility>

namespace softsw {

/// The part of a pair's matrix that counts. The rest is padding, and may hold anything.
struct PairLengths {
  std::int64_t rows = 0;
  std::int64_t columns = 0;
};

/// Borrows one PairLengths a pair, in host memory. A call has read them when it returns.
class Lengths {
 public:
  /// No padding: every pair fills its matrix.
  Lengths() = default;

  Lengths(const PairLengths* data, std::int64_t size) : data_(data), size_(size), given_(true) {}

  /// From a std::vector, a std::array or the like.
  template <class Container,
            std::enable_if_t<std::is_convertible_v<decltype(&*std::declval<Container&>().begin()),
                                                   const PairLengths*>,
                             int> = 0>
  Lengths(const Container& lengths) : Lengths(lengths.data(), std::int64_t(lengths.size())) {}

  [[nodiscard]] bool given() const { return given_; }
  [[nodiscard]] std::int64_t size() const { return size_; }
  const PairLengths& operator[](std::int64_t pair) const { return data_[pair]; }

 private:
  const PairLengths* data_ = nullptr;
  std::int64_t size_ = 0;
  bool given_ = false;
};

/// A batch of score matrices: scores(pair, i, j) is for matching row i with column j.
template <class Real, class MemorySpace>
struct Matrices {
  StridedView<const Real***, MemorySpace> scores;
  Lengths lengths = {};
};

/// A number, or a borrowed rank-0 View that the kernels read when they run, so that a value
/// learned on the device never visits the host.
template <class Real, class MemorySpace>
class Parameter {
 public:
  template <class Number, std::enable_if_t<std::is_arithmetic_v<Number>, int> = 0>
  Parameter(Number value) : value_(static_cast<Real>(value)) {}

  template <class Data, class... Properties,
            std::enable_if_t<int(Kokkos::View<Data, Properties...>::rank) == 0, int> = 0>
  Parameter(const Kokkos::View<Data, Properties...>& view)
      : data_(StridedView<const Real, MemorySpace>(view).data()), is_view_(true) {}

  [[nodiscard]] bool is_view() const { return is_view_; }
  /// The number, unless this is a View.
  [[nodiscard]] Real value() const { return value_; }
  /// The View's memory, if this is one.
  [[nodiscard]] const Real* data() const { return data_; }

 private:
  Real value_ = 0;
  const Real* data_ = nullptr;
  bool is_view_ = false;
};

/// Gap scores. They are added to an alignment's score, so negative ones penalise.
template <class Real, class MemorySpace>
class Gaps {
 public:
  /// Linear gaps: every gap step scores `gap`, a number or a View.
  template <class Gap,
            std::enable_if_t<std::is_convertible_v<Gap, Parameter<Real, MemorySpace>>, int> = 0>
  Gaps(const Gap& gap) : step_(gap) {}

  /// What the first step of a gap scores.
  [[nodiscard]] const Parameter<Real, MemorySpace>& open() const { return step_; }

 private:
  Parameter<Real, MemorySpace> step_;
};

/// What training changes at every step.
template <class Real, class MemorySpace>
struct Parameters {
  Gaps<Real, MemorySpace> gap = 0;
  Parameter<Real, MemorySpace> temperature = 1;
};

}  // namespace softsw
