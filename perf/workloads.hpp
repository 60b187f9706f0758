#pragma once

// The inputs that speed is measured on. They are generated, so there is no data file.

#include "app/call/job.hpp"
#include "app/workloads/reference.hpp"

#include <softsw/substitution.hpp>

#include <cmath>

namespace softsw::workloads {

inline constexpr float gap_open = -3;
inline constexpr float gap_extend = -1;
inline constexpr float temperature = 1;

/// Scores from normal(-0.5, 1), with no padding.
inline io::HostBatch<float> normal(const Shape& shape) {
  NumpyRandom random;
  auto batch = io::HostBatch<float>::zeros(shape);
  for (float& score : batch.values) {
    const double radius = std::sqrt(-2 * std::log(1 - random.uniform()));
    score = float(radius * std::cos(2 * M_PI * random.uniform()) - 0.5);
  }
  return batch;
}

/// Scores from normal(-0.5, 1), with each side's length uniform in 20..600.
inline io::HostBatch<float> ragged() {
  NumpyRandom random;
  const auto length = [&] { return 20 + std::int64_t(581 * random.uniform()); };
  auto batch = normal({256, 600, 600});
  for (PairLengths& lengths : batch.lengths) lengths = {length(), length()};
  return batch;
}

/// Random proteins of a batch's lengths, scored by BLOSUM62 in nats.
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

/// One profile, of the first such query, against those targets.
template <class Real>
io::HostBatch<Real> profiles(const io::HostBatch<float>& like) {
  const io::HostSequences<Real> packed = *proteins<Real>(like).sequences;
  const std::int64_t side = packed.table.shape.rows;
  io::HostProfiles<Real> own;
  own.table.shape = {1, like.shape.rows, side};
  own.offsets = {0};
  for (std::int64_t cell = 0; cell < like.shape.rows * side; ++cell)
    own.table.values.push_back(
        packed.table.at(0, packed.letters[cell / side % packed.letters.size()], cell % side));
  auto lengths = like.lengths;
  for (std::size_t pair = 0; pair < lengths.size(); ++pair) {
    const auto first = packed.letters.begin() + packed.offsets[2 * pair + 1];
    own.letters.insert(own.letters.end(), first, first + lengths[pair].columns);
    own.letters.resize((pair + 1) * like.shape.columns);
    own.offsets.push_back(std::int64_t(own.letters.size()));
    lengths[pair].rows = like.shape.rows;
  }
  io::HostBatch<Real> batch;
  batch.shape = like.shape;
  batch.lengths = lengths;
  batch.profiles = own;
  return batch;
}

/// The nine transitions between steps, each varying by row, and near those of the affine gaps.
template <class Real>
jobs::TransitionArrays<Real> transitions_by_row(std::int64_t rows) {
  NumpyRandom random;
  jobs::TransitionArrays<Real> all;
  for (int which = 0; which < detail::Transition::start; ++which) {
    const bool extends = which == detail::Transition::ii || which == detail::Transition::dd;
    const double usual = detail::leads_onward(which) ? 0 : extends ? gap_extend : gap_open;
    all[which] = io::HostArray<Real>::filled({1, rows, 1}, usual);
    for (Real& score : all[which].values) score -= Real(random.uniform() / 2);
  }
  return all;
}

/// Random embeddings of a batch's lengths, whose products are near normal(-0.5, 1).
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

}  // namespace softsw::workloads
