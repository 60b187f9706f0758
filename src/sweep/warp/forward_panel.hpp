#pragma once

// The forward pass down one panel.

#include "sweep/warp/lane_range.hpp"
#include "sweep/warp/lane_sums.hpp"
#include "sweep/warp/loader.hpp"
#include "sweep/warp/node_table.hpp"

namespace softsw::detail {

template <class Kind>
class ForwardPanel {
  static constexpr int states = Kind::states;
  using Number = typename Kind::Number;
  using Real = typename Kind::Real;
  using Values = typename Kind::Values;
  using Cell = typename Kind::Cell;
  using Scale = typename Kind::Scale;
  using Warp = typename Kind::Warp;
  using InLanes = Link<Number, states>;
  using Range = LaneRange<Kind>;
  /// So many steps may pass before a lane's slopes are centred again.
  static constexpr int drifting_steps = 16;

 public:
  using Edge = Link<typename Kind::Single, states>;

  SOFTSW_INLINE ForwardPanel(const ForwardData& data, const TileWeights<Kind>& weights,
                             const PanelCells& cells, const NodeTable<Kind>& table,
                             LaneNodes<Kind>& lane, Scratch scratch)
      : panel_(cells.panel),
        places_(panel_),
        loader_(data, weights, cells, scratch),
        sums_(panel_, places_),
        table_(table),
        ending_(data.pairs.rules.ending),
        // Fast numbers take the corner from the last row, and not from the sums.
        sums_all_(
            Warp::kept(ending_ == Ending::any || (is_fast<Number> && ending_ == Ending::corner))),
        lane_(lane) {}

  /// Takes the lanes from the row above the panel to its last. `left` and `right` have a link for
  /// each row, or are null. Returns false soon after a weight leaves the range of Number.
  // NOLINTNEXTLINE(readability-function-cognitive-complexity): most branches fold away.
  SOFTSW_INLINE bool run(const Edge* left, Edge* right, bool starts_empty) {
    const auto has_left = places_.lane >= (left != nullptr ? 0 : 1);
    const int steps = Warp::kept(panel_.steps());
    const int last_linked = Warp::kept(left != nullptr ? panel_.rows : 0);
    const int first_passed = Warp::kept(right != nullptr ? panel_.lanes - 1 : steps);
    [[maybe_unused]] const Values if_none =
        Warp::kept(select(has_left, Values{}, splat<Values>(Real{1})));
    [[maybe_unused]] Values low{};
    if constexpr (is_plain<Number>) low = Warp::kept(Range::low_beside(loader_.least_opening()));
    Cell last = lane_.above[Kind::last_column(panel_)];
    decltype(InLanes::sum) sum{};
    auto glance = first_glance(starts_empty);
    Number start;
    Number factor;
    Scale left_scale;
    const auto follow_scale = [&]() SOFTSW_LAMBDA {
      start = ending_ == Ending::corner ? Number::zero() : Number::one();
      if constexpr (is_plain<Number>) {
        left_scale = Warp::template from_lane<-1>(lane_.scale);
        factor = Range::factor_from(left_scale, lane_.scale).where(has_left, Number::zero());
        start = start * Range::start(lane_.scale);
      }
    };
    follow_scale();
    int last_change = -1;
    table_.keep_scale(-1, lane_.scale, last_change);
    keep_nodes(-1);
    loader_.template start<Pass::forward>();

    for (int step = 0; step < steps; ++step) {
      const auto is_active = places_.is_active(step);
      Number* matches = matches_;
      if (NodeTable<Kind>::keeps_weights && table_.keeps() == Keep::diagonals)
        matches = table_.weights(step);
      loader_.template load_matches<Pass::forward>(step, matches);
      loader_.template load_gaps<Pass::forward>(step);

      InLanes in{Warp::template from_lane<-1>(last), left_scale, Warp::template from_lane<-1>(sum)};
      if (step < last_linked) {
        in = either(places_.lane == 0, spread<InLanes>(left[step]), in);
        if constexpr (is_plain<Number>) factor = Range::factor_from(in.scale, lane_.scale);
      }
      if constexpr (!is_fast<Number>) {
        in.sum = in.sum.where(has_left & (ending_ != Ending::corner), Unshared<Number>::zero());
      }
      const auto given = [&]() SOFTSW_LAMBDA {
        return either(has_left, in.node, Cell::all(Number::zero()));
      };
      Cell entering;
      if constexpr (!is_plain<Number>) {
        entering = given();
      } else {
        entering = in.node * Cell::all(factor);
        // Scores that are too large give NaN, which need not wait for the last row.
        if (!Kind::in_registers && step % 8 == 2 &&
            Warp::any(is_active & is_nan(value_of(last.total().mantissa))))
          return false;
        if (!loader_.has_even_gaps()) low = Range::low_beside(loader_.least_opening());
        const bool is_strained = Warp::any(is_active & glance.is_strained(entering, if_none, low));
        if (is_strained || (Scale::drifts && step % drifting_steps == 0)) {
          in.node = given();
          in.scale = either(has_left, in.scale, lane_.scale);
          Scale scale = lane_.scale;
          if (is_strained && !choose_scale(scale, in, matches, is_active)) return false;
          // Lanes that are not on a row keep theirs.
          scale = either(is_active, Range::centred(scale, lane_, in), lane_.scale);
          if (Kind::in_registers || Warp::any(scale.differs_from(lane_.scale))) {
            table_.keep_scale(step - 1, lane_.scale, last_change);
            last_change = step;
            rescale(scale);
          }
          entering = in.node * Cell::all(in.scale.over(lane_.scale));
          follow_scale();
        }
      }

      if (table_.keeps() == Keep::nodes) {
        table_.diagonals(step).store(lane_.diagonal);
        if constexpr (is_plain<Number>) table_.entering(step).store(entering);
      }
      Warp::only(
          is_active, panel_.is_full(step) && !sums_.needs_masks(), [&](auto is_live) SOFTSW_LAMBDA {
            Row<Number, states> row{entering, lane_.diagonal, sums_.enter(in.sum, lane_.scale)};
            auto seen = glance;
            advance(row, step, matches, start, seen, is_live);
            glance = either(is_live, seen, glance);
            lane_.diagonal = entering.total().where(is_live, lane_.diagonal);
            sum = sums_.leave(row.sum, in.sum, lane_.scale);
          });
      assign(last, lane_.above[Kind::last_column(panel_)]);
      keep_nodes(step);
      if (step >= first_passed)
        Warp::copy_lane(right[step - first_passed], InLanes{last, lane_.scale, sum}, first_passed);
    }
    table_.keep_scale(steps - 1, lane_.scale, last_change);
    Warp::sync();
    if constexpr (is_fast<Number>) {
      total = sums_.total(lane_.scale);
      if (Number::is_dual && !loader_.suits_floats()) return false;
    }
    if constexpr (is_plain<Number>) return !Range::has_left(panel_, places_, lane_);
    return true;
  }

  /// In fast numbers, the weight of the local alignments that end in the panel.
  typename Kind::Stored total = Kind::Stored::zero();

 private:
  struct NoGlance : Nothing {
    SOFTSW_INLINE void see(const Cell& /*node*/, bool /*is_first*/) {}
  };

  [[nodiscard]] SOFTSW_INLINE auto first_glance([[maybe_unused]] bool starts_empty) const {
    if constexpr (is_plain<Number>) {
      typename Range::Glance glance;
      if (starts_empty) return glance;
      Kind::each_column(panel_, [&](auto k) SOFTSW_LAMBDA { glance.see(lane_.above[k]); });
      return glance;
    } else {
      return NoGlance();
    }
  }

  template <class Glance, class Condition>
  SOFTSW_INLINE void advance(Row<Number, states>& row, int step, const Number* matches,
                             const Number& start, Glance& glance, Condition is_live) {
    const auto kept = table_.diagonals(step);
    const bool keeps = table_.keeps() == Keep::diagonals;
    // A table of dual nodes outgrows a CPU's cache.
    const bool prefetches = !Kind::in_registers && Number::is_dual && table_.keeps() == Keep::nodes;
    const auto soon = table_.nodes(smaller(step + 2, panel_.steps() - 1));
    Cell* nodes = lane_.above;
    glance = Glance();
    const auto advance_with = [&](Ending ending, auto gaps_at) SOFTSW_LAMBDA {
      Kind::each_column(panel_, [&](auto k) SOFTSW_LAMBDA {
        const auto& gaps = gaps_at(k);
        if (keeps) kept[k].store(row.diagonal);
        if (prefetches) soon[k].prefetch();
        Cell above = nodes[k];
        sums_.add(row.sum, k, is_live, [&](auto is_inside) SOFTSW_LAMBDA {
          row.advance({matches[k], gaps.down, gaps.across}, above, start, ending, is_inside);
        });
        nodes[k] = either(is_live, row.left, above);
        glance.see(row.left, Kind::in_registers && k == 0);
      });
    };
    const auto even = [gaps = loader_.even_gaps()](auto /*k*/) SOFTSW_LAMBDA { return gaps; };
    if (!loader_.has_even_gaps()) {
      advance_with(ending_, [&](auto k) SOFTSW_LAMBDA { return loader_.gaps(k); });
    } else if (is_plain<Number> && sums_all_) {
      advance_with(Ending::any, even);
    } else if (is_plain<Number> && ending_ == Ending::match) {
      advance_with(Ending::match, even);
    } else {
      advance_with(is_fast<Number> ? Ending::later_match : ending_, even);
    }
  }

  /// Returns false if some lane has none that would do.
  template <class Condition>
  SOFTSW_OUTLINE bool choose_scale(Scale& scale, const InLanes& in, const Number* matches,
                                   Condition is_active) const {
    Condition needs_start{};
    if (ending_ != Ending::corner) {
      Number diagonal = lane_.diagonal;
      Kind::each_column(panel_, [&](auto k) SOFTSW_LAMBDA {
        needs_start = needs_start |
                      ((value_of(diagonal.mantissa) == 0) & (value_of(matches[k].mantissa) != 0));
        diagonal = lane_.above[k].total();
      });
    }
    Condition has_failed;
    scale = Range::choose(panel_, lane_, in, needs_start, has_failed);
    return !Warp::any(is_active & has_failed);
  }

  SOFTSW_OUTLINE void rescale(const Scale& scale) {
    sums_.rescale(lane_.scale, scale);
    const Number factor = lane_.scale.over(scale);
    Kind::each_column(
        panel_, [&](auto k) SOFTSW_LAMBDA { lane_.above[k] = lane_.above[k] * Cell::all(factor); });
    lane_.diagonal = lane_.diagonal * factor;
    lane_.scale = scale;
  }

  SOFTSW_INLINE void keep_nodes(int step) const {
    if (table_.keeps() != Keep::nodes) return;
    const auto kept = table_.nodes(step);
    Kind::each_column(panel_, [&](auto k) SOFTSW_LAMBDA { kept[k].store(lane_.above[k]); });
  }

  const Panel panel_;
  const LanePlaces<Kind> places_;
  WarpLoader<Kind> loader_;
  LaneSums<Kind> sums_;
  const NodeTable<Kind> table_;
  const Ending ending_;
  const bool sums_all_;
  LaneNodes<Kind>& lane_;
  Number matches_[Kind::max_columns];
};

}  // namespace softsw::detail
