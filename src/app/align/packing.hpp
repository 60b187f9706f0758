#pragma once

// From records to a batch for the library.

#include "app/align/aligner.hpp"

#include <algorithm>
#include <cmath>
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

/// For pairs that have one profile.
inline io::HostBatch<float> pack_profile(const std::vector<RecordPair>& pairs,
                                         const SubstitutionTable& table) {
  const auto& positions = pairs.front().query->profile->positions;
  const std::string& letters = table.letters();
  io::HostProfiles<float> packed;
  packed.table.shape = {1, std::int64_t(positions.size()), std::int64_t(letters.size())};
  packed.offsets.push_back(0);
  std::vector<int> codes;
  for (const char letter : letters) codes.push_back(io::Profile::code(letter));
  for (const io::Profile::Position& position : positions) {
    for (const int code : codes) packed.table.values.push_back(position.scores[code]);
  }
  for (const RecordPair& pair : pairs) {
    table.encode(pair.target->letters, packed.letters);
    packed.offsets.push_back(std::int64_t(packed.letters.size()));
  }
  auto batch = batch_with_lengths(pairs);
  batch.profiles = std::move(packed);
  return batch;
}

/// The library names the two gap states the other way round, and reads a step where it arrives.
inline jobs::TransitionArrays<float> transitions_of(const io::Profile& profile) {
  using detail::Transition;
  using Profile = io::Profile;
  const auto rows = std::int64_t(profile.positions.size());
  jobs::TransitionArrays<float> all{{Transition::di, io::HostArray<float>::number(-HUGE_VAL)}};
  for (const auto& [which, step] :
       {std::pair(Transition::mm, Profile::mm), std::pair(Transition::im, Profile::dm),
        std::pair(Transition::dm, Profile::im), std::pair(Transition::mi, Profile::md),
        std::pair(Transition::ii, Profile::dd), std::pair(Transition::md, Profile::mi),
        std::pair(Transition::dd, Profile::ii)}) {
    const std::int64_t down = step == Profile::mi || step == Profile::ii ? 0 : 1;
    auto& array = all[which] = io::HostArray<float>::filled({1, rows, 1}, -1);
    for (std::int64_t row = down; row < rows; ++row)
      array.values[row] = profile.positions[row - down].steps[step];
  }
  return all;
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
