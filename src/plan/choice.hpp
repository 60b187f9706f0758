#pragma once

// The one choice of which code runs a call. docs/design.md has it as a table.

#include "plan/call.hpp"
#include "sweep/kernel.hpp"

#include <cstddef>
#include <string>

namespace softsw::detail {

/// The warp's sweep for every call, so that tests can run all of it on a CPU.
inline constexpr auto warps_schedule = Schedule(-4);

/// More paths than this for a pair take several backward passes.
inline constexpr int max_tracebacks = 64;

/// Past so many cells, the accurate path is found from a sparse posterior.
inline constexpr std::int64_t most_dense_gains = 1 << 24;

/// An execution space, as far as the choice depends on it.
struct Backend {
  bool is_gpu;
  /// That it runs at once.
  std::int64_t threads;
  /// On a GPU, likewise.
  std::int64_t registers = 0;
  std::int64_t blocks = 0;
};

/// All that the choice and the workspace depend on. A plan is sized by the worst that may come.
struct Demand {
  Options options;
  Computation how;
  /// The plan's, and the call's.
  Capacity capacity;
  Capacity shape;
  /// The greatest extents of any pair's nodes.
  PairLengths longest = {};
  /// In one piece.
  std::int64_t max_pairs = 1;
  int states = 3;
  bool is_local = true;
  int tracebacks = max_tracebacks;
  bool counts_gaps = false;
  bool counts_letters = false;
  bool has_given_paths = false;
  /// For embeddings: whether the workspace holds a posterior, and pairs add to one gradient.
  bool holds_posterior = false;
  bool shares_embedding_gradient = false;
  /// It holds the band of every pair. None of those is wider than `band_width`.
  Band band = {};
  std::int64_t band_width = band.width();
  /// The most special kernels that could do each pass.
  Variant forward = Variant::general;
  Variant backward = Variant::general;
  /// Whether tiles of different pairs cannot share a vector.
  bool needs_warps = false;
  /// Whether the strip sweep may take it, if the temperature allows.
  bool suits_strips = false;

  [[nodiscard]] Tiling tiling(TileSize tile) const { return {tile, longest, band}; }
  [[nodiscard]] bool has_embeddings() const { return shape.features > 0; }

  /// Of each row of a matrix in the workspace.
  [[nodiscard]] std::int64_t held_columns() const {
    return smaller(shape.columns, band_width + 1 + 2 * band_margin);
  }

  [[nodiscard]] bool has_sparse_gains() const {
    return how.goal == Goal::accurate_path &&
           double(shape.rows) * double(held_columns()) > most_dense_gains;
  }
};

/// Of a checked call, but for what follows from its pairs' lengths.
Demand demand_of(const Call& call, const Rules& rules, const Capacity& capacity);

struct Choice {
  Backend backend;
  /// The one that the tiles and the scratch are made for. Others may take some of the tiles.
  Executor executor;
  /// Whether tiles may round as they like.
  bool is_fast = false;
  /// Whether the products of embeddings are made only as the wavefront reaches them.
  bool has_windows = false;
  /// Whether each pair is one tile, which a team of a GPU's warps shares in fast numbers.
  bool has_teams = false;
  TileSize tile = {};
  /// In one piece.
  std::int64_t pairs = 0;
  /// The threads, warps or teams that have scratch of their own.
  std::int64_t workers = 0;
  Kernels kernels = {};

  /// The demand's at a temperature of 1, so that no size depends on the temperature.
  [[nodiscard]] Computation nominal(const Demand& demand) const {
    return {demand.how.goal, demand.how.has_doubles,   {nullptr, {}, 1},
            is_fast,         demand.how.wants_entropy, demand.how.keeps_to_doubles};
  }
};

/// For pairs with these nodes. Its workspace exceeds `bytes` only if that of every choice does.
Choice choose(const Backend& backend, const Demand& demand, const PairNodes& nodes,
              std::size_t bytes);

/// As a line for people.
std::string text_of(const Choice& choice);
std::string text_of(Executor executor, NumberType number);

// Parts of the choice, by which a plan is sized.

Executor executor_for(const Backend& backend, Schedule schedule);

/// Whether the strip sweep takes scores in float with these options, and a table of this size.
bool takes_strips(const Options& options, std::int64_t letters);
/// The kernel that comes before the tiles', if any does.
std::optional<Kernel> strip_kernel(const Backend& backend, const Demand& demand);

/// The choice for the exact precision, and for the fast one if that can serve, without their tiles.
Choice exact_outline(const Backend& backend, const Demand& demand, std::size_t bytes);
std::optional<Choice> fast_outline(const Demand& demand, Choice exact);
/// The fast one with teams, if they can serve and a warp for each pair would leave the GPU idle.
std::optional<Choice> team_outline(const Demand& demand, Choice fast);

/// Those for tiles. With `at_any_temperature`, a pass must skip the ones that do not suit its own.
Kernels kernels_for(const Demand& demand, const Choice& choice, bool at_any_temperature);

}  // namespace softsw::detail
