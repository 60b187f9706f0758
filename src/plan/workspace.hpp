#pragma once

#include "base/scratch.hpp"
#include "plan/choice.hpp"
#include "sweep/warp/kernel_table.hpp"

#include <cstddef>
#include <cstdint>

namespace softsw::detail {

/// A call's arrays, laid out in the plan's block of memory. With no memory it only measures.
class Workspace {
 public:
  Workspace(std::byte* memory, const Demand& demand, const Choice& choice);

  /// It saturates, far beyond any memory.
  [[nodiscard]] std::size_t bytes() const { return std::size_t(bytes_); }
  static constexpr std::int64_t too_many_bytes = std::int64_t{1} << 60;

  [[nodiscard]] bool has_windowed_posterior() const { return has_windows && posterior.has_data(); }

  bool has_windows;

  // These three come first, so they lie in the same place for every call.
  PairLengths* nodes = nullptr;
  PairIndex* starts = nullptr;
  BackwardData* block = nullptr;

  /// For the tiles of one diagonal: their list on a CPU, and on a GPU their states.
  Tile* tiles = nullptr;
  TileState* tile_states = nullptr;
  ExecutorScratch scratch;
  /// Only its Slots are set.
  BackwardData data;
  // Gap counts and the posterior by letters: for each pair, and for all pieces so far.
  Slots pair_counts;
  double* running_counts = nullptr;
  Slots pair_letters;
  double* running_letters = nullptr;
  /// For the accurate path.
  ArrayRef gains;
  Slots peaks;
  /// If it is given, it holds the posterior, and the gains are a window.
  SparseRows sparse;

  /// For given paths: three numbers for each pair.
  double* given_paths = nullptr;
  // For embeddings.
  ArrayRef products;
  ArrayRef posterior;

 private:
  template <class T = std::byte>
  T* take(std::int64_t count, std::int64_t length = 1, std::int64_t item_bytes = sizeof(T));

  /// A single level serves as all of them. Levels lie at most `pitch` apart: in a band each uses
  /// only a part of its length, further along than the one before, so they can overlap.
  Slots take_slots(std::int64_t length, std::int64_t item_bytes, std::int64_t levels = 1,
                   std::int64_t pitch = INT64_MAX);

  /// Their rows overlap likewise.
  ArrayRef take_matrices(const Shape& shape, std::int64_t pitch, bool is_double);
  void take_scratch(const Demand& demand, const Choice& choice, TileSize tile);
  void take_forward(const Demand& demand, const Tiling& tiling, bool is_fast);
  void take_backward(const Demand& demand, const Tiling& tiling);

  std::byte* memory_;
  std::int64_t pairs_;
  bool pairs_innermost_;
  std::int64_t bytes_ = 0;
};

}  // namespace softsw::detail
