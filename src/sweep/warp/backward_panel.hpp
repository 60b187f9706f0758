#pragma once

// The backward pass up one panel. It retraces the forward sweep's steps, with each lane's weights
// in the inverse of the scale that the lane then had.

#include "sweep/warp/forward_panel.hpp"
#include "tile/step_uses.hpp"

namespace softsw::detail {

/// 1 / total, as a number and its scale.
template <class Number>
struct EndWeight {
  Number weight;
  LaneScale<Number> scale;

  template <class Visit, class... Self>
  SOFTSW_INLINE static void members(Visit visit, Self&... self) {
    visit(self.weight...);
    visit(self.scale...);
  }
};

/// What a lane holds from row to row: what the row below adds to each node, and each column's sums.
template <class Kind>
struct LaneColumns {
  typename Kind::Cell below[Kind::max_columns];
  GapCounts<typename Kind::Values> counts[Kind::max_columns];
};

/// With `Counts`, the table has all nodes, and the gap steps are counted.
template <class Kind, bool Counts>
class BackwardPanel {
  static constexpr int states = Kind::states;
  static constexpr int columns = Kind::max_columns;
  static constexpr bool may_vary = Kind::variant == Variant::general;
  static constexpr bool has_weights = !Counts && NodeTable<Kind>::keeps_weights;
  using Number = typename Kind::Number;
  using Real = typename Kind::Real;
  using Values = typename Kind::Values;
  using Mantissa = typename Number::Mantissa;
  using Cell = typename Kind::Cell;
  using Scale = typename Kind::Scale;
  using Warp = typename Kind::Warp;
  using InLanes = BackLink<Number, states, Counts>;
  using ForwardEdge = typename ForwardPanel<Kind>::Edge;

 public:
  using Edge = BackLink<typename Kind::Single, states, Counts>;

  SOFTSW_INLINE BackwardPanel(const BackwardData& data, const TileWeights<Kind>& weights,
                              const PanelCells& cells, const NodeTable<Kind>& table,
                              LaneColumns<Kind>& lane, Scratch scratch)
      : gradients_(data.gradients),
        weights_(weights),
        cells_(cells),
        panel_(cells.panel),
        places_(panel_),
        loader_(data, weights, cells, scratch,
                !StepUses<Number, states>(data, may_vary).counts_columns()),
        rows_(data.gradients.matches.posterior, cells, scratch),
        gap_rows_{{gradients_.open, cells, scratch}, {gradients_.extend, cells, scratch}},
        table_(table),
        uses_(data, may_vary),
        ending_(data.pairs.rules.ending),
        ends_anyhow_(Warp::kept(ending_ == Ending::any || ending_ == Ending::corner)),
        pair_weight_(splat<Values>(data.gradients.weights.read<Real>(cells.pair))),
        lane_(lane) {}

  static constexpr std::int64_t scratch_bytes() { return 3 * SkewedRows<Kind, 3>::scratch_bytes(); }

  /// `right` and `left` have a link for each row, or are null. `forward` has the forward sweep's.
  // NOLINTNEXTLINE(readability-function-cognitive-complexity): most branches fold away.
  SOFTSW_INLINE void run(const Edge* right, Edge* left, const ForwardEdge* forward,
                         const EndWeight<Number>& total) {
    const int last = Warp::kept(panel_.lanes - 1);
    InLanes out{{Cell::all(Number::zero()), Number::zero()}, {}, {}};
    Scale scale = table_.scale(panel_.steps() - 1).load();
    int change = table_.last_change(panel_.steps() - 1);
    // What takes the right neighbour's numbers to this scale changes for two steps after a scale
    // has.
    Scale right_scale = scale;
    Number factor = Number::one();
    int settled = panel_.steps() - 2;
    const auto is_last = places_.lane == last;
    Number start;
    const auto follow_scale = [&]() SOFTSW_LAMBDA {
      start = ending_ == Ending::corner ? Number::zero() : Number::one();
      Number end = total.weight;
      if constexpr (is_plain<Number>) {
        start = start * LaneRange<Kind>::start(scale);
        end = (end * total.scale.over(scale.inverse())).trimmed();
      }
      // Padding ends no alignment, and so has no weight on the way back.
      Kind::each_column(panel_, [&](auto k) SOFTSW_LAMBDA {
        ends_[k] = end.where(places_.columns > int(k), Number::zero());
      });
    };
    follow_scale();
    loader_.template start<Pass::backward>(!has_weights);

    const int first_linked = Warp::kept(right != nullptr ? last : panel_.steps());
    // A GPU's idle lanes hold zeros, so the last may take its neighbour's, if it has one.
    const bool clears_last =
        !Kind::in_registers || Warp::kept(right == nullptr && last + 1 == Warp::width);
    const int end_passed = Warp::kept(left != nullptr ? panel_.rows : 0);
    for (int step = panel_.steps() - 1; step >= 0; --step) {
      if constexpr (!Counts && Kind::in_registers) {
        // Early, so that memory has time to answer.
        Kind::each_column(panel_, [&](auto k) SOFTSW_LAMBDA {
          diagonals_[k] = table_.diagonals(step)[k].load();
        });
      }
      if constexpr (!has_weights) loader_.template load_matches<Pass::backward>(step, matches_);
      loader_.template load_gaps<Pass::backward>(step);

      InLanes in{Warp::template from_lane<1>(out.row), right_scale,
                 Warp::template from_lane<1>(out.counts)};
      if (clears_last) {
        in = either(is_last, InLanes{{Cell::all(Number::zero()), Number::zero()}, right_scale, {}},
                    in);
        Warp::keep_branch();
      }
      if (is_plain<Number> && step >= settled) {
        in.scale = right_scale = Warp::template from_lane<1>(out.scale);
        if constexpr (is_plain<Number>) factor = scale.over(in.scale);
      }
      if (step >= first_linked) {
        in = either(is_last, spread<InLanes>(right[step - last]), in);
        if constexpr (is_plain<Number>) factor = scale.over(in.scale);
      }
      Number rescaled = Number::one();
      const bool rescales = is_plain<Number> && step == change;
      if constexpr (is_plain<Number>) {
        in.row = {in.row.from_right * Cell::all(factor), in.row.from_diagonal * factor};
        if (Counts && rescales) rescaled = table_.scale(step - 1).load().over(scale);
      }
      Cell entering = entering_node(step, forward);

      if constexpr (Counts && Kind::in_registers) {
        Kind::each_column(
            panel_, [&](auto k) SOFTSW_LAMBDA { above_[k] = table_.nodes(step - 1)[k].load(); });
        if (rescales)
          Kind::each_column(
              panel_, [&](auto k) SOFTSW_LAMBDA { above_[k] = above_[k] * Cell::all(rescaled); });
      }

      Warp::only(places_.is_active(step), panel_.is_full(step), [&](auto is_live) SOFTSW_LAMBDA {
        retreat(in, step, entering, rescales, rescaled, start, is_live);
      });
      out = {in.row, scale, in.counts};
      if (step < end_passed) Warp::copy_lane(left[step], out, 0);
      write(step);

      if (!rescales) continue;
      const Scale earlier = table_.scale(step - 1).load();
      if constexpr (is_plain<Number>) rescaled = earlier.over(scale);
      Kind::each_column(panel_, [&](auto k) SOFTSW_LAMBDA {
        lane_.below[k] = trimmed(lane_.below[k]) * Cell::all(rescaled);
      });
      scale = earlier;
      change = table_.last_change(step - 1);
      settled = step - 2;
      follow_scale();
    }
    Warp::sync();
  }

 private:
  SOFTSW_INLINE static Cell trimmed(Cell node) {
    for (Number& state : node.state) state = state.trimmed();
    return node;
  }

  /// The node that the forward sweep got from the left.
  [[nodiscard]] SOFTSW_INLINE Cell
  entering_node(int step, [[maybe_unused]] const ForwardEdge* forward) const {
    Cell given = Cell::all(Number::zero());
    if constexpr (!Counts) {
      return given;
    } else if constexpr (is_plain<Number>) {
      return table_.entering(step).load();
    } else {
      if (forward != nullptr && step < panel_.rows) given = spread<Cell>(forward[step].node);
      return either(
          places_.lane == 0, given,
          Warp::template from_lane<-1>(table_.nodes(step - 1)[Kind::last_column(panel_)].load()));
    }
  }

  template <class Condition>
  // NOLINTNEXTLINE(readability-function-cognitive-complexity): most branches fold away.
  SOFTSW_INLINE void retreat(InLanes& link, int step, const Cell& entering, bool rescales,
                             const Number& rescaled, const Number& start, Condition is_live) {
    const Number* matches = has_weights ? table_.weights(step) : matches_;
    const auto diagonals = table_.diagonals(step);
    const auto nodes = table_.nodes(step);
    const auto i = places_.row(step);
    const auto own = uses_;  // No store can alias a copy.
    const auto pair_weight = pair_weight_;
    auto row = link.row;
    GapCounts<Values> counts{};
    if constexpr (Counts) counts = link.counts;
    const auto soon = table_.nodes(bigger(step - 3, 0));
    const auto above_at = [&, earlier = table_.nodes(step - 1)](auto k) SOFTSW_LAMBDA {
      if constexpr (Kind::in_registers) return above_[k];
      soon[k].prefetch();
      const Cell node = earlier[k].load();
      return rescales ? node * Cell::all(rescaled) : node;
    };
    Cell above = Counts ? above_at(Kind::last_column(panel_)) : entering;

    // `count(k, uses, matched)` takes the steps into each node.
    const auto retreat_with = [&](Ending ending, auto gaps_at, auto count) SOFTSW_LAMBDA {
      Kind::template each_column<Pass::backward>(panel_, [&](auto k) SOFTSW_LAMBDA {
        const Cell upper = above;
        Row<Number, states> before{entering, Number::zero(), Number::zero()};
        if (Counts && k > 0) {
          above = above_at(k - 1);
          before = {nodes[k - 1].load(), above.total(), Number::zero()};
        } else {
          before.diagonal = !Counts && Kind::in_registers ? diagonals_[k] : diagonals[k].load();
        }
        const auto& gaps = gaps_at(k);
        const Cell below = lane_.below[k];
        const auto [column, uses] = row.retreat(before, {matches[k], gaps.down, gaps.across}, upper,
                                                start, ending, ends_[k], true, below);
        lane_.below[k] = either(is_live, column, below);
        Values matched = own.reported(uses.match.unscaled());
        if constexpr (is_fast<Number> && !Number::is_dual)
          matched = loosely_smaller(matched, splat<Values>(Real{1}));
        derivatives_.match[k] = matched * pair_weight;
        count(k, uses, matched);
      });
    };
    // NOLINTBEGIN(misc-unused-parameters): they are used with Counts.
    const auto count_gaps = [&](auto k, const GapUses<Mantissa>& by_step,
                                Values matched) SOFTSW_LAMBDA {
      // NOLINTEND(misc-unused-parameters)
      if constexpr (Counts) {
        const auto report = [&](const Mantissa& use) SOFTSW_LAMBDA {
          return select(is_live, own.reported(use), Values{});
        };
        const ByKind<Mantissa> gaps = own.by_score(by_step);
        own.count({matched, report(gaps.open), report(gaps.extend)}, loader_.scores_at(k),
                  weights_.bounds, i, places_.first_column + int(k), counts, lane_.counts[k],
                  [&](Values opens, Values extensions) SOFTSW_LAMBDA {
                    derivatives_.open[k] = opens * pair_weight;
                    derivatives_.extend[k] = extensions * pair_weight;
                  });
      }
    };
    const auto count_node = [&](auto k, const Steps<Number, states>& uses,
                                Values matched) SOFTSW_LAMBDA {
      count_gaps(k, own.of_gaps(uses, weights_.bounds, i, places_.first_column + int(k)), matched);
    };
    // Fast numbers need no fixed order, so their gap steps are counted once for all columns.
    GapUses<Mantissa> gap_uses{};
    const auto sum_node = [&](auto k, const Steps<Number, states>& uses,
                              Values matched) SOFTSW_LAMBDA {
      if constexpr (Counts && is_fast<Number>) {
        gap_uses = gap_uses + own.of_gaps(uses);
        counts.earned = multiply_add(matched, loader_.finite_match_score(k), counts.earned);
      } else {
        count_node(k, uses, matched);
      }
    };
    const auto even = [gaps = loader_.even_gaps()](auto /*k*/) SOFTSW_LAMBDA { return gaps; };
    if (!loader_.has_even_gaps()) {
      retreat_with(
          ending_, [&](auto k) SOFTSW_LAMBDA { return loader_.gaps(k); }, count_node);
    } else {
      if (!is_plain<Number>) {
        retreat_with(ending_, even, sum_node);
      } else if (ends_anyhow_) {
        retreat_with(Ending::any, even, sum_node);
      } else {
        retreat_with(ending_ == Ending::match ? Ending::match : Ending::later_match, even,
                     sum_node);
      }
      if constexpr (is_fast<Number>) count_gaps(0, gap_uses, Values{});
    }
    link.row = row;
    if constexpr (Counts) link.counts = counts;
  }

  SOFTSW_INLINE void write(int step) const {
    const MatchGradients& matches = gradients_.matches;
    if (may_vary && (matches.letters.given() || matches.probes.given())) {
      rows_.write_cells(step, derivatives_.match,
                        [&](std::int64_t i, std::int64_t j, double value) {
                          matches.put(cells_.pair, i, j, value);
                        });
    } else if ((!Counts && !may_vary) || matches.posterior.has_data()) {
      rows_.write(step, derivatives_.match);
    }
    if constexpr (Counts && may_vary) {
      const auto add = [&](const ArrayRef& gradient, const auto& rows,
                           const Values* values) SOFTSW_LAMBDA {
        if (!gradient.is_per_cell()) return;
        rows.write_cells(step, values, [&](std::int64_t i, std::int64_t j, double value) {
          gradient.write(cells_.pair, i, j, value + gradient.read(cells_.pair, i, j));
        });
      };
      add(gradients_.open, gap_rows_[0], derivatives_.open);
      add(gradients_.extend, gap_rows_[1], derivatives_.extend);
    }
  }

  const Gradients& gradients_;
  const TileWeights<Kind>& weights_;
  const PanelCells& cells_;
  const Panel panel_;
  const LanePlaces<Kind> places_;
  WarpLoader<Kind> loader_;
  const SkewedRows<Kind, 3> rows_;
  const SkewedRows<Kind, 3> gap_rows_[2];
  const NodeTable<Kind> table_;
  const StepUses<Number, states> uses_;
  const Ending ending_;
  const bool ends_anyhow_;
  const Values pair_weight_;
  LaneColumns<Kind>& lane_;
  Number matches_[columns];
  Number ends_[columns];
  Cell above_[columns];
  Number diagonals_[columns];
  ByKind<Values[columns]> derivatives_;
};

}  // namespace softsw::detail
