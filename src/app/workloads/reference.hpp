#pragma once

#include "app/io/host_batch.hpp"

#include <array>
#include <random>

namespace softsw::workloads {

inline constexpr float gap = -1;

/// Draws as numpy.random.RandomState(0) does. The standard distributions differ between libraries.
class NumpyRandom {
 public:
  double uniform() {
    const auto high = double(engine_() >> 5);
    const auto low = double(engine_() >> 6);
    return (high * 0x1p26 + low) * 0x1p-53;
  }

  std::int64_t choice(const std::array<std::int64_t, 3>& options) {
    for (;;) {
      const auto index = engine_() & 3;
      if (index < options.size()) return options[index];
    }
  }

  io::HostBatch<float> uniform_batch(const Shape& shape) {
    auto batch = io::HostBatch<float>::zeros(shape);
    for (float& score : batch.values) score = float(uniform());
    return batch;
  }

 private:
  std::mt19937 engine_{0};
};

/// The single pair of shu65's "PyTorch vs JAX" notebook, bit for bit.
inline io::HostBatch<float> reference_single() {
  return NumpyRandom().uniform_batch({1, 100, 150});
}

/// The 64 pairs of the same notebook.
inline io::HostBatch<float> reference() {
  NumpyRandom random;
  random.uniform_batch({1, 100, 150});  // The notebook draws the single pair first.
  auto batch = random.uniform_batch({64, 100, 150});
  for (PairLengths& lengths : batch.lengths) {
    lengths = {random.choice({80, 90, 100}), random.choice({95, 105, 120})};
  }
  return batch;
}

}  // namespace softsw::workloads
