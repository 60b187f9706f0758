#pragma once

#include "base/memory.hpp"
#include "plan/mirrored_list.hpp"
#include "plan/plan_size.hpp"
#include "plan/strip_scores.hpp"
#include "plan/workspace.hpp"
#include "sweep/around_diagonals.hpp"
#include "sweep/cell/cell_sweep.hpp"

#include <softsw/hits.hpp>

#include <Kokkos_Core.hpp>

#include <cstddef>
#include <functional>

namespace softsw::detail {

/// What the search for a pair's hits adds to a call.
struct ForHits {
  /// In place of the model's.
  std::optional<Band> band = {};
  TakenCells taken = {};
  /// Called when a piece's paths are queued. If it returns true, the piece is decoded again.
  std::function<bool(BackwardData&)> repeats = {};
};

/// Owns a workspace, and turns a call into launches, piece by piece.
template <class ExecutionSpace>
class Engine {
 public:
  /// A `workspace` that is lent must outlive the work, which the engine then does not wait for.
  Engine(const ExecutionSpace& instance, const PlanSettings& settings,
         std::byte* workspace = nullptr);
  Engine(const Engine&) = delete;
  Engine& operator=(const Engine&) = delete;
  ~Engine();

  static std::size_t workspace_bytes(const PlanSettings& settings);

  [[nodiscard]] const ExecutionSpace& instance() const { return instance_; }
  [[nodiscard]] const PlanSettings& settings() const { return settings_; }

  /// Checks a call that has the plan's options, and queues it.
  void run(const Call& call);

  /// For a checked call that wants scores and derivatives, or else paths.
  void queue(const Call& call, const ForHits& for_hits = {});

 private:
  /// Lists the pairs' nodes and starts, where kernels need that, and puts their greatest extents in
  /// the demand.
  void store_pairs(const Call& call, const Rules& rules, Demand& demand);

  static bool lists_nodes(const Call& call);
  /// Those of a piece that begins with that pair. Without lengths on the host, they are the padded.
  [[nodiscard]] PairNodes nodes_on_host(const Call& piece, std::int64_t first) const;
  [[nodiscard]] PairNodes nodes_for_kernels(const Call& piece, std::int64_t first) const;

  /// A call that is ready for its kernels.
  struct Prepared {
    Demand demand;
    Choice choice;
    Workspace workspace;
    /// But for the caller's arrays.
    BackwardData data;
  };

  /// If strips come first, it leaves the pairs' nodes unstored. The result may not fit.
  Prepared prepare(const Call& call, const ForHits& for_hits, bool may_use_strips);
  [[nodiscard]] bool fits(const Prepared& prepared) const;
  /// Refuses one that does not fit, and else notes the choice for those who ask.
  [[nodiscard]] Prepared accepted(const Call& call, const Prepared& prepared) const;
  void score_in_strips(const Call& call, Prepared prepared);
  void run_tiles(const Call& call, Prepared prepared, const ForHits& for_hits) const;

  /// As many of a call's pairs as the workspace holds at once.
  struct Piece {
    const Call& call;
    const BackwardData& data;
    const Choice& choice;
    const Workspace& workspace;
    const PairNodes* nodes_on_host;
    const ForHits& for_hits;
  };

  void clear_sums(const Call& call) const;
  void run_piece(const Piece& piece) const;
  /// After the forward pass.
  void differentiate(const Piece& piece, const BackwardData& data,
                     const AroundDiagonals& backward = {}) const;
  void reduce(const Piece& piece, const Gradients& from) const;
  void decode_accurately(const Piece& piece) const;
  void decode(const Piece& piece, BackwardData data, const AroundDiagonals& around = {}) const;

  template <class Data>
  void sweep(const Piece& piece, const Data& data, const AroundDiagonals& around = {}) const;

  ExecutionSpace instance_;
  PlanSettings settings_;
  Backend backend_;
  PlanSize size_;
  Memory<std::byte, ExecutionSpace> own_memory_;
  std::byte* memory_;
  /// Only the arrays that come first.
  Workspace fixed_;
  MirroredList<PairLengths, ExecutionSpace> nodes_;
  MirroredList<PairIndex, ExecutionSpace> starts_;
  CellSweep<ExecutionSpace> cells_;
  std::optional<StripScores<ExecutionSpace>> strips_;
};

/// Each pair's hits, for a call that wants no more than scores. It allocates, and waits.
template <class ExecutionSpace>
std::vector<Hit> hits_of(const ExecutionSpace& instance, const Call& call, const HitLimits& limits);

/// The sparse posterior of a call that wants no more than scores. It allocates, and waits.
template <class ExecutionSpace>
std::vector<Match> matches_of(const ExecutionSpace& instance, const Call& call, double least);

/// Refuses one that cannot run here.
template <class ExecutionSpace>
Backend backend_of();

/// A call's inputs alone, checked, for work that makes its own plans and waits for them. Its GPU
/// must be the current one.
template <class ExecutionSpace>
Call checked_inputs(const ExecutionSpace& instance, Call call, const char* work);

}  // namespace softsw::detail
