#pragma once

#include "base/scratch.hpp"
#include "tile/data.hpp"

#include <cstddef>
#include <cstdint>

namespace softsw::detail {

enum class Method { cells, recorded_cells, simd, vector_warps, gpu_warps };

inline bool is_by_cell(Method method) {
  return method == Method::cells || method == Method::recorded_cells;
}

inline bool has_warps(Method method) {
  return method == Method::vector_warps || method == Method::gpu_warps;
}

/// More paths than this for a pair take several backward passes.
inline constexpr int max_tracebacks = 64;

/// What a call needs memory for.
struct Task {
  Method method;
  Goal goal;
  Capacity capacity;
  Shape shape;
  /// The greatest extents of any pair's nodes.
  PairLengths longest;
  /// In one piece.
  std::int64_t max_pairs = 1;
  int states = 3;
  bool is_local = true;
  int tracebacks = max_tracebacks;
  bool counts_gaps = true;
  bool is_double = true;
  /// For sequences, the side of the table.
  std::int64_t letters = 0;
  bool counts_letters = false;
  /// For embeddings: whether the workspace holds their products, and a posterior.
  bool holds_products = false;
  bool holds_posterior = false;
  /// Whether it holds those in windows, and whether pairs add to the gradient of one embedding.
  bool has_windows = false;
  bool shares_factor_gradient = false;
  /// For neighbouring threads of a GPU that take the same node of neighbouring pairs.
  bool has_pairs_innermost = false;
  bool is_fast = false;
  bool wants_entropy = false;
  /// Whether the way back takes only the tiles that a path crosses.
  bool only_traces = false;
  /// It holds the band of every pair. None of those is wider than `band_width`.
  Band band = {};
  std::int64_t band_width = band.width();

  [[nodiscard]] Tiling tiling(TileSize tile) const { return {tile, longest, band}; }

  [[nodiscard]] Computation computation() const {
    return {goal, is_double, {nullptr, {}, 1}, is_fast, wants_entropy};
  }
};

/// How a call is cut up.
struct Cut {
  TileSize tile;
  /// In one piece.
  std::int64_t pairs;
  /// That have scratch of their own.
  std::int64_t executors;
};

/// A call's arrays, laid out in the plan's block of memory. With no memory it only measures.
class Workspace {
 public:
  Workspace(std::byte* memory, const Task& task, const Cut& cut);

  /// It saturates, far beyond any memory.
  [[nodiscard]] std::size_t bytes() const { return std::size_t(bytes_); }
  static constexpr std::int64_t too_many_bytes = std::int64_t{1} << 60;

  [[nodiscard]] bool has_windowed_posterior() const { return has_windows && posterior.has_data(); }

  Method method;
  bool has_windows;

  // These three come first, so they lie in the same place for every call.
  PairLengths* nodes = nullptr;
  PairIndex* starts = nullptr;
  BackwardData* block = nullptr;

  /// For the tiles of one diagonal: their list on a CPU, and on a GPU whether each is done.
  Tile* tiles = nullptr;
  bool* is_done = nullptr;
  ExecutorScratch scratch;
  /// Only its Slots are set.
  BackwardData data;
  // Gap counts and the posterior by letters: for each pair, and for all pieces so far.
  Slots pair_counts;
  GapCounts<double>* running_counts = nullptr;
  Slots pair_letters;
  double* running_letters = nullptr;
  /// For the accurate path.
  ArrayRef gains;
  Slots peaks;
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
  ArrayRef take_matrices(const Task& task, TileSize tile, bool is_double);
  void take_scratch(const Task& task, TileSize tile, std::int64_t executors);
  void take_forward(const Task& task, const Tiling& tiling);
  void take_backward(const Task& task, const Tiling& tiling);

  std::byte* memory_;
  std::int64_t pairs_;
  bool pairs_innermost_;
  std::int64_t bytes_ = 0;
};

}  // namespace softsw::detail
