#pragma once

// When embeddings are multiplied: all at once beside the passes, or in windows as those go.

#include "base/backends.hpp"
#include "plan/clearing.hpp"
#include "plan/given_paths.hpp"
#include "plan/kernel_data.hpp"
#include "plan/workspace.hpp"
#include "sources/products.hpp"
#include "sweep/around_diagonals.hpp"

namespace softsw::detail {

/// A traceback writes only its matches, so the tiles of a window are cleared as it comes to them.
struct ClearWindow {
  Computation how;
  Pairs pairs;
  ArrayRef posterior;
  Slots totals;
  std::int64_t diagonal;

  SOFTSW_INLINE void cells(const RowShare& share) const {
    if (!how.of(share.pair).traces()) return;
    const PairLengths lengths = pairs.lengths(share.pair);
    const TileSize tile = pairs.tiling.size();
    const double blank = is_nan(totals.at<MaxPlus<>>(share.pair).score) ? Format<double>::nan : 0;
    for (std::int64_t row = share.top; row < smaller(share.end, lengths.rows); ++row) {
      const std::int64_t first = pairs.first_column_on(diagonal, row);
      posterior.fill(share.pair, {row, bigger<std::int64_t>(first, 0) + share.first},
                     {row + 1, smaller(first + tile.columns, lengths.columns)}, share.step, blank);
    }
  }
};

/// For one piece. It also has the matches of given paths read and subtracted while those are at
/// hand.
template <class ExecutionSpace>
class Multiplier {
 public:
  Multiplier(const ExecutionSpace& instance, const Call& piece, const BackwardData& data,
             const PairNodes* nodes_on_host, const Workspace& workspace,
             const PathWalker<ExecutionSpace>& walker)
      : instance_(instance),
        walker_(walker),
        call_(piece),
        data_(data),
        nodes_on_host_(nodes_on_host),
        has_windows_(workspace.has_windows),
        windows_posterior_(workspace.has_windowed_posterior()) {}

  void before_passes() const {
    if (has_windows_) return;
    make_scores({});
    walker_.run(WalkGivenPaths::add_matches);
  }

  void after_passes() const {
    if (windows_posterior_) return;
    walker_.run(WalkGivenPaths::subtract_matches);
    add_gradients({});
  }

  template <Pass Which>
  struct InPass : AroundDiagonals {
    const Multiplier& owner;

    explicit InPass(const Multiplier& of) : owner(of) {}

    void before(std::int64_t diagonal) const override {
      if (owner.has_windows_) owner.make_scores(owner.due(diagonal, Which == Pass::backward));
      if (owner.has_windows_ && Which == Pass::forward)
        owner.walker_.run(WalkGivenPaths::add_matches, diagonal);
      if (owner.windows_posterior_ && Which == Pass::backward) owner.clear_window(diagonal);
    }

    void after(std::int64_t diagonal) const override {
      if (!owner.windows_posterior_ || Which != Pass::backward) return;
      owner.walker_.run(WalkGivenPaths::subtract_matches, diagonal);
      owner.add_gradients(owner.due(diagonal, false));
    }
  };

 private:
  [[nodiscard]] DueBlocks due(std::int64_t diagonal, bool goes_by_last_cell) const {
    const Tiling& tiling = data_.pairs.tiling;
    return {tiling.size(), data_.pairs.rules.border, diagonal, goes_by_last_cell,
            diagonal == tiling.diagonals() - 1};
  }

  void make_scores(const DueBlocks& due) const {
    run({reals_of(call_.inputs.queries), transposed(reals_of(call_.inputs.targets)),
         data_.inputs.matches.array, Axis::query, Axis::target, Axis::feature},
        due);
  }

  void add_gradients(const DueBlocks& due) const {
    const ArrayRef& posterior = data_.gradients.matches.posterior;
    run({posterior, reals_of(call_.inputs.targets), reals_of(call_.gradients.queries), Axis::query,
         Axis::feature, Axis::target},
        due);
    run({transposed(posterior), reals_of(call_.inputs.queries), reals_of(call_.gradients.targets),
         Axis::target, Axis::feature, Axis::query},
        due);
  }

  void clear_window(std::int64_t diagonal) const {
    if (!data_.how.may_trace()) return;
    launch_rows(instance_, "softsw::clear_window",
                ClearWindow{data_.how, data_.pairs, data_.gradients.matches.posterior,
                            data_.forward.totals, diagonal});
  }

  void run(const Products& products, const DueBlocks& due) const {
    if (call_.shape.features == 0 || !products.result.has_data()) return;
    const Pairs& pairs = data_.pairs;
    multiply(instance_, products,
             {pairs.shape, call_.shape.features, pairs.nodes, nodes_on_host_, pairs.rules.band,
              pairs.is_first_piece, due});
  }

  const ExecutionSpace& instance_;
  const PathWalker<ExecutionSpace>& walker_;
  const Call& call_;
  const BackwardData& data_;
  const PairNodes* nodes_on_host_;
  bool has_windows_;
  bool windows_posterior_;
};

}  // namespace softsw::detail
