#pragma once

// The numbers that a warp tries on a tile, from the cheapest to one that cannot fail. Each such
// rung is compiled by itself: on a GPU as a kernel, so that the rare ones set no register count.

#include "sweep/warp/backward_tile.hpp"
#include "sweep/warp/trace.hpp"

#include <utility>

namespace softsw::detail {

enum class Job { forward, posterior, counts, trace };

template <class Number, int States, int Columns, Serves Which, Job What>
struct Rung {
  using Kind = WarpKind<Number, States, Columns, Which>;
  using Data = std::conditional_t<What == Job::forward, ForwardData, BackwardData>;
  static constexpr bool may_fail = is_plain<Number>;
  static constexpr bool is_common =
      is_fast<Number> && !Number::is_dual && Which != Serves::all && What != Job::counts;

  SOFTSW_INLINE static bool suits(const Computation& how) {
    constexpr Arithmetic own = is_max_plus<Number> ? Arithmetic::max_plus
                               : Number::is_dual   ? Arithmetic::dual
                               : sizeof(typename Kind::Stored::Real) == 4
                                   ? Arithmetic::single_precision
                                   : Arithmetic::double_precision;
    return how.arithmetic() == own && (!is_fast<Number> || how.starts_fast()) &&
           (What == Job::forward || how.traces() == (What == Job::trace));
  }

  /// Returns false, having changed nothing, if the tile needs the next rung.
  SOFTSW_INLINE static bool run(const Data& data, const Tile& tile, const Scratch& scratch) {
    if (sweep(data, {tile}, scratch)) return true;
    if constexpr (retries) {
      if (tile.columns > Panels<Kind>{tile, half}.width())
        return sweep(data, {tile, half}, scratch);
    }
    return false;
  }

  static WarpScratch scratch(TileSize size) {
    const Tile tile{0, 0, 0, 0, 0, size.rows, size.columns, false, false};
    const auto most_bytes = [&](bool holds_all) {
      return bigger(bytes({tile}, holds_all), retries ? bytes({tile, half}, holds_all) : 0);
    };
    return {most_bytes(false), most_bytes(true)};
  }

 private:
  /// Weights that grow fast along a row may still fit a float if each lane has half the columns.
  static constexpr bool retries =
      !Kind::in_registers && is_plain<Number> && sizeof(typename Kind::Real) == 4;
  static constexpr int half = (Columns + 1) / 2;

  SOFTSW_OUTLINE static bool sweep(const Data& data, const Panels<Kind>& panels,
                                   const Scratch& scratch) {
    if constexpr (What == Job::forward) {
      return run_forward(data, panels, scratch);
    } else if constexpr (What == Job::trace) {
      return run_trace(data, panels, scratch);
    } else {
      return BackwardTile<Kind, What == Job::counts>(data, panels, scratch).run();
    }
  }

  static std::int64_t bytes(const Panels<Kind>& panels, bool holds_all) {
    if constexpr (What == Job::posterior || What == Job::counts) {
      return BackwardTile<Kind, What == Job::counts>::scratch_bytes(panels, holds_all);
    } else {
      return ForwardTile<Kind>::scratch_bytes(panels) +
             (What == Job::trace ? table_bytes(panels, Keep::nodes, holds_all) : 0);
    }
  }
};

/// The rungs for a GPU's threads, or for a CPU's vectors. `Visit` takes a Rung.
template <bool OnGpu, int States>
class Ladder {
 public:
  template <class Visit>
  static void each_rung(const ForwardData& data, Visit visit) {
    forward(serves(data), visit);
  }

  template <class Visit>
  static void each_rung(const BackwardData& data, Visit visit) {
    const auto& [weights, matches, open, extend, edges, row_counts, column_counts] = data.gradients;
    const bool is_rare = matches.probes.given() || !lies_in_rows(matches.posterior, data) ||
                         open.strides.columns != 0 || extend.strides.columns != 0;
    backward(is_rare ? Serves::all : serves(data), data.gradients.counts_gaps(), visit);
  }

  static WarpScratch scratch(const WarpNeed& need) {
    WarpScratch all;
    Computation first_stage = need.how;
    if (first_stage.goal == Goal::accurate_path) first_stage.goal = Goal::gradients;
    for (const Serves which : {Serves::matrices, Serves::sequences, Serves::all}) {
      bool is_first = true;
      const auto add = [&](auto rung) {
        if (!could_suit(rung, need.how) && !could_suit(rung, first_stage)) return;
        const WarpScratch own = rung.scratch(need.tile);
        // A GPU leaves out a rung that has no room, if there is another.
        if (!OnGpu || !rung.may_fail) all.least = bigger(own.least, all.least);
        if (std::exchange(is_first, false)) all.usual = bigger(own.usual, all.usual);
      };
      if (need.how.goal != Goal::score) backward(which, need.counts_gaps, add);
      forward(which, add);
    }
    return all;
  }

  /// At any temperature.
  template <class Rung>
  static bool could_suit(Rung /*rung*/, Computation how) {
    for (const double temperature : {0.0, 1.0, max_temperature}) {
      how.temperature = {nullptr, {}, temperature};
      if (Rung::suits(how)) return true;
    }
    return false;
  }

 private:
  static constexpr int floats = OnGpu ? 1 : register_lanes<float>;
  static constexpr int doubles = OnGpu ? 1 : register_lanes<double>;

  /// More columns spread a step's fixed cost, but take a GPU's registers and a lane's range. On a
  /// CPU, one is to spare for the border, if panels then are still multiples of four columns.
  template <class Number, Job What, Serves Which = Serves::all>
  static constexpr auto rung() {
    constexpr bool is_cheap = is_plain<Number> || is_max_plus<Number>;
    constexpr int spare = Number::lanes % least_lane_columns == 0 ? 1 : 0;
    constexpr int on_cpu = !is_cheap ? 4 : (Number::is_dual ? 8 : 16) + spare;
    constexpr int on_gpu = Which == Serves::sequences && is_fast<Number> ? 8
                           : Which != Serves::all                        ? 4
                           : is_plain<Number>                            ? 2
                                                                         : 1;
    return Rung < Number, States, OnGpu ? on_gpu : on_cpu, Which, What > ();
  }

  static bool lies_in_rows(const ArrayRef& array, const ForwardData& data) {
    return !array.has_data() || array.strides.columns == 1 || data.pairs.shape.columns == 1;
  }

  static Serves serves(const ForwardData& data) {
    const Inputs& in = data.inputs;
    if (in.open.varies() || in.extend.varies() || in.direction.open.varies() ||
        in.direction.extend.varies() || data.pairs.rules.has_free_ends ||
        data.pairs.rules.band.is_bounded() || in.matches.taken.given())
      return Serves::all;
    if (!in.matches.letters.given()) {
      return lies_in_rows(in.matches.array, data) && lies_in_rows(in.direction.match, data)
                 ? Serves::matrices
                 : Serves::all;
    }
    return is_cached(in.matches.letters) ? Serves::sequences : Serves::all;
  }

  template <class Number, class Visit>
  static void forward_in(Serves which, Visit& visit) {
    if constexpr (OnGpu) {
      if (which == Serves::matrices) return visit(rung<Number, Job::forward, Serves::matrices>());
      if constexpr (is_plain<Number> && sizeof(Number) == 4) {
        if (which == Serves::sequences)
          return visit(rung<Number, Job::forward, Serves::sequences>());
      }
    }
    visit(rung<Number, Job::forward>());
  }

  template <class Visit>
  static void forward(Serves which, Visit& visit) {
    forward_in<Fast<floats>>(which, visit);
    forward_in<Fast<floats, true>>(which, visit);
    forward_in<LanePlain<float, floats>>(which, visit);
    forward_in<LanePlain<double, doubles>>(which, visit);
    forward_in<LanePlain<double, doubles, true>>(which, visit);
    visit(rung<Wide<float, doubles>, Job::forward>());
    visit(rung<Wide<double, doubles>, Job::forward>());
    visit(rung<Wide<double, doubles, true>, Job::forward>());
    visit(rung<MaxPlus<doubles>, Job::forward>());
  }

  template <class Number, class Visit>
  static void backward_in(Serves which, bool counts, Visit& visit) {
    constexpr Serves usual = OnGpu ? Serves::matrices : Serves::all;
    if constexpr (is_fast<Number> || !Number::is_dual) {
      if (!counts && (!OnGpu || which == usual))
        return visit(rung<Number, Job::posterior, usual>());
    }
    which == usual ? visit(rung<Number, Job::counts, usual>()) : visit(rung<Number, Job::counts>());
  }

  template <class Visit>
  static void backward(Serves which, bool counts, Visit& visit) {
    backward_in<Fast<floats>>(which, counts, visit);
    backward_in<Fast<floats, true>>(which, counts, visit);
    backward_in<LanePlain<double, doubles>>(which, counts, visit);
    backward_in<LanePlain<double, doubles, true>>(which, counts, visit);
    visit(rung<Wide<double, doubles>, Job::counts>());
    visit(rung<Wide<double, doubles, true>, Job::counts>());
    visit(rung<Wide<double, doubles>, Job::trace>());
    visit(rung<MaxPlus<doubles>, Job::trace>());
  }
};

}  // namespace softsw::detail
