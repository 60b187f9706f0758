#include "workloads/workloads.hpp"

#include <array>
#include <cmath>
#include <cstdint>
#include <random>

namespace softsw::workloads {
namespace {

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

constexpr Shape single_shape{1, 100, 150};

}  // namespace

io::HostBatch<float> reference_single() { return NumpyRandom().uniform_batch(single_shape); }

io::HostBatch<float> reference() {
  NumpyRandom random;
  random.uniform_batch(single_shape);  // The notebook draws this first.
  auto batch = random.uniform_batch({64, 100, 150});
  for (PairLengths& lengths : batch.lengths) {
    lengths = {random.choice({80, 90, 100}), random.choice({95, 105, 120})};
  }
  return batch;
}

io::HostBatch<float> normal(const Shape& shape) {
  NumpyRandom random;
  auto batch = io::HostBatch<float>::zeros(shape);
  for (float& score : batch.values) {
    const double radius = std::sqrt(-2 * std::log(1 - random.uniform()));
    score = float(radius * std::cos(2 * M_PI * random.uniform()) - 0.5);
  }
  return batch;
}

io::HostBatch<float> ragged() {
  NumpyRandom random;
  const auto length = [&] { return 20 + std::int64_t(581 * random.uniform()); };
  auto batch = normal({256, 600, 600});
  for (PairLengths& lengths : batch.lengths) lengths = {length(), length()};
  return batch;
}

}  // namespace softsw::workloads
