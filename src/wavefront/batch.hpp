#pragma once

#include "numbers/temperature.hpp"
#include "sources/matrix.hpp"
#include "wavefront/frontier.hpp"

#include <softsw/inputs.hpp>

#include <cstdint>

namespace softsw::detail {

/// A Parameter as a kernel sees it.
template <class Real>
class KernelParameter {
 public:
  template <class MemorySpace>
  explicit KernelParameter(const Parameter<Real, MemorySpace>& parameter)
      : value_(parameter.value()), data_(parameter.data()) {}

  [[nodiscard]] SOFTSW_INLINE Real read() const { return data_ == nullptr ? value_ : *data_; }

 private:
  Real value_;
  const Real* data_;
};

/// Everything that the kernels of one call read and write.
template <class Real>
struct Batch {
  std::int64_t pairs;
  const PairLengths* lengths;
  MatrixSource<Real> source;
  KernelParameter<Real> gap_score;
  KernelParameter<Real> temperature_value;
  Frontier<Real> frontier;
  PerPair<Real> score;

  [[nodiscard]] SOFTSW_INLINE Temperature<Real> temperature() const {
    return Temperature<Real>(temperature_value.read());
  }

  template <class Number>
  [[nodiscard]] SOFTSW_INLINE Number gap() const {
    return temperature().template weight<Number>(
        splat<typename Number::Mantissa>(gap_score.read()));
  }

  /// Ends a tile whose row i has the sum `sum_of(i)`. A pair's last tile writes its score.
  template <class SumOfRow>
  SOFTSW_INLINE void finish(const Tile& tile, SumOfRow sum_of) const {
    Wide<double> total{};
    if (frontier.collect(tile, sum_of, total)) score(tile.pair, 0) = temperature().score(total);
  }
};

}  // namespace softsw::detail
