#pragma once

// From a line of kernel_table.hpp to its code. Each line is compiled by itself: on a GPU as a
// kernel, so that the rare ones set no register count.

#include "sweep/warp/backward_tile.hpp"
#include "sweep/warp/trace.hpp"

#include <iterator>
#include <tuple>
#include <utility>

namespace softsw::detail {

template <class Config, Work What>
struct WarpKernel {
  using Team = typename Config::Team;
  using Data = std::conditional_t<What == Work::forward, ForwardData, BackwardData>;

  /// Returns false, having changed nothing, if the tile needs wider numbers.
  SOFTSW_INLINE static bool run(const Data& data, const Tile& tile, const Scratch& scratch) {
    if constexpr (Config::in_registers && (What == Work::posterior || What == Work::counts)) {
      // Pairs of one tile have had no forward pass. The last resort has the code for it.
      if (tile.rows == 0) return !Config::Number::may_fail && conclude_empty<Config>(data, tile);
    }
    if constexpr (retries) {
      const bool has_halves = tile.columns > Panels<Config>{tile, half}.width();
      if (!(has_halves && is_steep(data, tile)) && sweep(data, {tile}, scratch)) return true;
      return has_halves && sweep(data, {tile, half}, scratch);
    } else {
      return sweep(data, {tile}, scratch);
    }
  }

  static WarpScratch scratch(TileSize size) {
    const Tile tile{0, 0, 0, 0, 0, size.rows, size.columns, false, false};
    const auto most_bytes = [&](bool holds_all) {
      return bigger(bytes({tile}, holds_all), retries ? bytes({tile, half}, holds_all) : 0);
    };
    return {most_bytes(Config::has_team), most_bytes(true)};
  }

 private:
  /// Weights that grow fast along a row may still fit a float if each lane has half the columns.
  static constexpr bool retries = !Config::in_registers &&
                                  is_block_float<typename Config::Number> &&
                                  sizeof(typename Config::Real) == 4;
  static constexpr int half = (Config::max_columns + 1) / 2;

  /// Whether a sample of the pair's main diagonal foretells that, as with similar sequences.
  static bool is_steep(const Data& data, const Tile& tile) {
    constexpr int samples = 8;
    constexpr double steep_nats = 3.5;
    const int border = data.pairs.rules.border;
    const auto first = bigger<std::int64_t>(bigger(tile.first_row, tile.first_column), border);
    const auto end = smaller(tile.first_row + tile.rows, tile.first_column + tile.columns);
    if (end - first < Config::max_columns) return false;
    const double steep = steep_nats * data.how.temperature.read(tile.pair);
    double sum = 0;
    for (int nth = 0; nth < samples; ++nth) {
      const std::int64_t cell = first - border + (end - first) * nth / samples;
      sum += data.inputs.matches.at(tile.pair, cell, cell);
      if (sum < steep * (nth - 1)) return false;
    }
    return sum > steep * samples;
  }

  SOFTSW_OUTLINE static bool sweep(const Data& data, const Panels<Config>& panels,
                                   const Scratch& scratch) {
    if constexpr (What == Work::forward) {
      return run_forward(data, panels, scratch);
    } else if constexpr (What == Work::trace) {
      return run_trace(data, panels, scratch);
    } else {
      return BackwardTile<Config, What == Work::counts>(data, panels, scratch).run();
    }
  }

  static std::int64_t bytes(const Panels<Config>& panels, bool holds_all) {
    if constexpr (What == Work::posterior || What == Work::counts) {
      return BackwardTile<Config, What == Work::counts>::scratch_bytes(panels, holds_all);
    } else {
      return ForwardTile<Config>::scratch_bytes(panels) +
             (What == Work::trace ? table_bytes(panels, Keep::nodes, holds_all) : 0);
    }
  }
};

/// A line of the table for a GPU's threads, or of that for a CPU's vectors.
template <bool OnGpu, int States, NumberType Type, Work What, Variant Which>
class CompiledWarp {
  static constexpr int floats = OnGpu ? 1 : register_lanes<float>;
  static constexpr int doubles = OnGpu ? 1 : register_lanes<double>;
  using Number = std::tuple_element_t<
      std::size_t(Type),
      std::tuple<std::conditional_t<Which == Variant::warping, Narrow<float, floats>, Fast<floats>>,
                 Fast<floats, true>, LaneBlockFloat<float, floats>, LaneBlockFloat<double, doubles>,
                 LaneBlockFloat<double, doubles, true>, Narrow<float, floats>, Wide<float, doubles>,
                 Wide<double, doubles>, Wide<double, doubles, true>, MaxPlus<doubles>>>;

  // More columns spread a step's fixed cost, but take a GPU's registers and a lane's range. On a
  // CPU, one is to spare for the border, if panels then are still multiples of four columns.
  static constexpr bool is_cheap =
      is_block_float<Number> || is_max_plus<Number> || Which == Variant::warping;
  static constexpr int spare = Number::lanes % least_lane_columns == 0 ? 1 : 0;
  static constexpr int cpu_columns =
      !is_cheap ? 4 : (Number::is_dual && !is_fast<Number> ? 8 : 16) + spare;
  static constexpr int gpu_columns = Which == Variant::team ? team_lane_columns
                                     : Which == Variant::sequences && is_fast<Number>     ? 8
                                     : Which < Variant::general || is_fast_narrow<Number> ? 4
                                     : is_block_float<Number>                             ? 2
                                                                                          : 1;

 public:
  using Code =
      WarpKernel<WarpConfig<Number, States, OnGpu ? gpu_columns : cpu_columns, Which>, What>;
  static constexpr NumberType number = Type;
  static constexpr Work work = What;
  static constexpr Variant variant = Which;
};

template <bool OnGpu>
constexpr const auto& warp_table() {
  if constexpr (OnGpu) {
    return gpu_warp_kernels;
  } else {
    return cpu_warp_kernels;
  }
}

constexpr int states_of(Variant variant, int with_gap_scores) {
  if (variant == Variant::transitions) return general_states;
  return variant == Variant::warping ? 1 : with_gap_scores;
}

/// Calls `use` with the CompiledWarp of the table's first line that can do a kernel's work.
template <bool OnGpu, int States, std::size_t Line = 0, class Use>
void with_warp(const Kernel& kernel, Use use) {
  if constexpr (Line < std::size(warp_table<OnGpu>())) {
    constexpr Kernel line[] = {warp_table<OnGpu>()[Line]};
    if (find_in(line, kernel) == nullptr) return with_warp<OnGpu, States, Line + 1>(kernel, use);
    constexpr int states = states_of(line->variant, States);
    use(CompiledWarp<OnGpu, states, line->number, line->work, line->variant>());
  }
}

/// The same, for a number of states that is data.
template <bool OnGpu, class Use>
void with_warp(const Kernel& kernel, int states, Use use) {
  states == 1 ? with_warp<OnGpu, 1>(kernel, use) : with_warp<OnGpu, 3>(kernel, use);
}

template <bool OnGpu>
WarpScratch scratch_of_warp(const Kernel& kernel, int states, TileSize tile) {
  WarpScratch need;
  with_warp<OnGpu>(kernel, states,
                   [&](auto compiled) { need = decltype(compiled)::Code::scratch(tile); });
  return need;
}

}  // namespace softsw::detail
