#pragma once

#include "batches.hpp"

namespace softsw::test {

inline constexpr int table_side = 5;

/// The nth pair is sequences 2n and 2n + 1. The table is not symmetric, and has a mask.
template <class Real>
io::HostBatch<Real> lettered(const std::vector<PairLengths>& lengths) {
  std::mt19937 engine(3);
  io::HostSequences<Real> packed{
      {}, {0}, {}, noise_array<Real>({1, table_side, table_side}, -0.25, 9)};
  packed.table.at(0, 4, 3) = -Real(infinity);
  for (const auto& [rows, columns] : lengths) {
    const auto first = std::int64_t(packed.offsets.size()) - 1;
    packed.pairs.push_back({first, first + 1});
    for (const std::int64_t length : {rows, columns}) {
      for (int nth = 0; nth < length; ++nth) packed.letters.push_back(engine() % table_side);
      packed.offsets.push_back(std::int64_t(packed.letters.size()));
    }
  }
  auto batch = constant_batch<Real>(lengths, 0);
  batch.values.clear();
  batch.sequences = packed;
  return batch;
}

template <class Real>
int letter_at(const io::HostBatch<Real>& batch, int sequence, int position) {
  return batch.sequences->letters[batch.sequences->offsets[sequence] + position];
}

template <class Real>
jobs::Inputs<Real> looked_up(jobs::Inputs<Real> inputs) {
  const io::HostBatch<Real> batch = inputs.batch;
  inputs.batch = make_batch<Real>(batch.lengths, [&](int pair, int i, int j) {
    return batch.sequences->table.at(0, letter_at(batch, 2 * pair, i),
                                     letter_at(batch, 2 * pair + 1, j));
  });
  return inputs;
}

}  // namespace softsw::test
