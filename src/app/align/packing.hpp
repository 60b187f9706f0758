#pragma once

// From records to a batch for the library.

#include "app/align/aligner.hpp"

#include <algorithm>
#include <unordered_map>

namespace softsw::align {

inline io::HostBatch<float> batch_with_lengths(const std::vector<RecordPair>& pairs) {
  io::HostBatch<float> batch;
  for (const RecordPair& pair : pairs) {
    const auto [rows, columns] = batch.lengths.emplace_back(pair.lengths());
    batch.shape = {batch.shape.pairs + 1, std::max(batch.shape.rows, rows),
                   std::max(batch.shape.columns, columns)};
  }
  return batch;
}

inline io::HostArray<float> pad_side(const std::vector<RecordPair>& pairs,
                                     const io::Record* RecordPair::*side, Shape shape) {
  const auto is_first = [&](const RecordPair& pair) { return pair.*side == pairs.front().*side; };
  if (std::all_of(pairs.begin(), pairs.end(), is_first)) shape.pairs = 1;
  auto padded = io::HostArray<float>::filled(shape, 0);
  for (std::int64_t pair = 0; pair < shape.pairs; ++pair) {
    const auto& vectors = (pairs[pair].*side)->vectors;
    std::copy(vectors.begin(), vectors.end(),
              padded.values.begin() + pair * shape.rows * shape.columns);
  }
  return padded;
}

/// Each record is encoded once, however many pairs it is in.
inline io::HostBatch<float> pack_sequences(const std::vector<RecordPair>& pairs,
                                           const SubstitutionTable& table) {
  const auto side = std::int64_t(table.letters().size());
  io::HostSequences<float> packed{
      {}, {0}, {}, {{1, side, side}, {table.scores().begin(), table.scores().end()}}};
  std::unordered_map<const io::Record*, std::int64_t> numbers;
  const auto number_of = [&](const io::Record* record) {
    const auto [entry, is_new] = numbers.emplace(record, numbers.size());
    if (is_new) {
      table.encode(record->letters, packed.letters);
      packed.offsets.push_back(std::int64_t(packed.letters.size()));
    }
    return entry->second;
  };
  for (const auto& [query, target] : pairs)
    packed.pairs.push_back({number_of(query), number_of(target)});
  auto batch = batch_with_lengths(pairs);
  batch.sequences = std::move(packed);
  return batch;
}

/// A record that is in every pair is shared, and the others are padded.
inline io::HostBatch<float> pack_embeddings(const std::vector<RecordPair>& pairs,
                                            std::int64_t features) {
  auto batch = batch_with_lengths(pairs);
  const auto [count, rows, columns] = batch.shape;
  batch.embeddings = {pad_side(pairs, &RecordPair::query, {count, rows, features}),
                      pad_side(pairs, &RecordPair::target, {count, columns, features})};
  return batch;
}

}  // namespace softsw::align
