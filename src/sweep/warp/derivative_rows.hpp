#pragma once

#include "sweep/warp/skewed_rows.hpp"
#include "tile/transition_scores.hpp"

namespace softsw::detail {

/// Takes the derivatives of each step's nodes from the lanes to the caller's arrays.
template <class Config, bool Counts>
class DerivativeRows {
  using Values = typename Config::Values;
  using Rows = SkewedRows<Config, 3>;
  static constexpr bool may_vary = Config::variant == Variant::general;

 public:
  static constexpr std::int64_t scratch_bytes = 3 * Rows::scratch_bytes();

  /// For each of a lane's columns.
  StepScores<Values[Config::max_columns]> values;

  SOFTSW_INLINE DerivativeRows(const BackwardData& data, const PanelCells& cells, Scratch& scratch)
      : pairs_(data.pairs),
        gradients_(data.gradients),
        cells_(cells),
        matches_(gradients_.matches.posterior, cells, scratch),
        opens_(gradients_.open, cells, scratch),
        extensions_(gradients_.extend, cells, scratch) {}

  /// At once, for a node in each lane, by its place in the tile.
  SOFTSW_OUTLINE void add_transition(int transition, typename Config::Integers i,
                                     typename Config::Integers j, Values uses) const {
    const TransitionCells pair{cells_.pair, pairs_.lengths(cells_.pair)};
    const ArrayRef gradient = gradients_.transitions.of[transition];
    for (int own = 0; own < Config::Number::lanes; ++own) {
      const int row = int(lane_of(i, own));
      const int column = int(lane_of(j, own)) - cells_.panel.first;
      if (cells_.has(row, column))
        pair.add(gradient, transition, cells_.first_row + row, cells_.first_column + column,
                 lane_of(uses, own));
    }
  }

  SOFTSW_INLINE void write(int step) const {
    const MatchGradients& matches = gradients_.matches;
    if (may_vary && matches.goes_by_cell()) {
      matches_.write_cells(step, values.match, [&](std::int64_t i, std::int64_t j, double value) {
        matches.put(cells_.pair, i, j, value);
      });
    } else if ((!Counts && !may_vary) || matches.posterior.has_data()) {
      matches_.write(step, values.match);
    }
    if (!Counts || !may_vary || Config::has_transitions || Config::warps) return;
    add(gradients_.open, opens_, step, values.open);
    add(gradients_.extend, extensions_, step, values.extend);
  }

 private:
  SOFTSW_INLINE void add(const ArrayRef& gradient, const Rows& rows, int step,
                         const Values* own) const {
    if (!gradient.is_per_cell()) return;
    rows.write_cells(step, own, [&](std::int64_t i, std::int64_t j, double value) {
      gradient.write(cells_.pair, i, j, value + gradient.read(cells_.pair, i, j));
    });
  }

  const Pairs& pairs_;
  const Gradients& gradients_;
  const PanelCells& cells_;
  const Rows matches_;
  const Rows opens_;
  const Rows extensions_;
};

}  // namespace softsw::detail
