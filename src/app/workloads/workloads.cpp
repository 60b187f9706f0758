#include "app/workloads/workloads.hpp"

#include <softsw/substitution.hpp>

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

template <class Real>
io::HostBatch<Real> proteins(const io::HostBatch<float>& like) {
  const auto blosum = SubstitutionTable::built_in("BLOSUM62");
  const auto side = std::int64_t(blosum.letters().size());
  io::HostSequences<Real> packed{{}, {0}, {}, {{1, side, side}, {}}};
  for (const double score : blosum.scores())
    packed.table.values.push_back(Real(score * std::log(2) / 2));
  std::mt19937 engine(0);
  for (const auto& [rows, columns] : like.lengths) {
    const auto first = std::int64_t(packed.offsets.size()) - 1;
    packed.pairs.push_back({first, first + 1});
    for (const std::int64_t length : {rows, columns}) {
      for (std::int64_t nth = 0; nth < length; ++nth) packed.letters.push_back(engine() % 20);
      packed.offsets.push_back(std::int64_t(packed.letters.size()));
    }
  }
  return {{shape_of(packed.offsets, packed.offsets, packed.pairs)}, like.lengths, packed};
}

template <class Real>
io::HostBatch<Real> embeddings(const io::HostBatch<float>& like, std::int64_t features) {
  std::mt19937 engine(0);
  const double reach = std::sqrt(3 / std::sqrt(double(features)));
  std::uniform_real_distribution<Real> uniform(-reach, reach);
  // The first feature gives the mean.
  const auto vectors = [&](std::int64_t length, Real first) {
    auto array = io::HostArray<Real>::filled({like.shape.pairs, length, features}, first);
    for (std::size_t nth = 0; nth < array.values.size(); ++nth) {
      if (nth % features != 0) array.values[nth] = uniform(engine);
    }
    return array;
  };
  return {{like.shape},
          like.lengths,
          {},
          {{vectors(like.shape.rows, 1), vectors(like.shape.columns, -0.5)}}};
}

template io::HostBatch<float> proteins(const io::HostBatch<float>&);
template io::HostBatch<double> proteins(const io::HostBatch<float>&);
template io::HostBatch<float> embeddings(const io::HostBatch<float>&, std::int64_t);
template io::HostBatch<double> embeddings(const io::HostBatch<float>&, std::int64_t);

}  // namespace softsw::workloads
