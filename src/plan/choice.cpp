#include "plan/choice.hpp"

#include "base/text.hpp"
#include "plan/kernel_data.hpp"
#include "plan/partition.hpp"
#include "sweep/strip/data.hpp"
#include "sweep/warp/kernel_table.hpp"

#include <cstdlib>

namespace softsw::detail {
namespace {

/// The workspace's arrays lie in rows that are no longer than the scores'.
bool lies_in_rows(const Array& array, const Call& call) {
  constexpr std::int64_t longest_row = INT32_MAX / sizeof(double);
  return bigger(std::abs(array.strides.rows), call.shape.columns) <= longest_row &&
         (array.data == nullptr || array.strides.columns == 1 || call.shape.columns == 1);
}

Variant forward_variant(const Call& call, const Rules& rules) {
  if (rules.warping != Warping::none) return Variant::warping;
  if (rules.states == general_states) return Variant::transitions;
  if (call.shape.has_profiles) return Variant::general;
  for (const Variables* each : {&call.inputs, &call.direction}) {
    if (reals_of(each->gap_open).varies() || reals_of(each->gap_extend).varies())
      return Variant::general;
  }
  if (rules.has_free_ends || rules.band.is_bounded()) return Variant::general;
  if (call.shape.letters > 0)
    return is_cached(call.shape.letters) ? Variant::sequences : Variant::general;
  return lies_in_rows(call.inputs.scores, call) && lies_in_rows(call.direction.scores, call)
             ? Variant::matrices
             : Variant::general;
}

/// The accurate path's posterior goes to the workspace, whatever else is wanted.
bool writes_whole_rows(const Call& call) {
  const Variables& wanted = call.gradients;
  return call.decoding ||
         (!call.probed.given() && !call.match_counts.given() && lies_in_rows(wanted.scores, call) &&
          wanted.gap_open.strides.columns == 0 && wanted.gap_extend.strides.columns == 0);
}

/// Whether the strips can take all pairs with one set of weights.
bool have_same_steps(const Call& call, const Rules& rules) {
  if (!call.shape.has_profiles)
    return rules.states != general_states && call.inputs.gap_open.size() <= 1 &&
           call.inputs.gap_extend.size() <= 1;
  for (const ArrayRef& each : filled_in(call.inputs, rules.pays).of) {
    if (each.strides.pairs != 0 || each.strides.columns != 0) return false;
  }
  for (std::int64_t pair = 0; pair < call.lengths.size(); ++pair) {
    if (call.lengths[pair].rows != call.shape.rows) return false;
  }
  return call.inputs.profile.extents.pairs == 1 && call.options.precision == Precision::fast &&
         rules.ending != Ending::later_match;
}

/// On a CPU, many small pairs are done sooner side by side, and so exactly.
bool gains_from_warps(const Demand& demand, const Choice& exact) {
  if (exact.executor != Executor::simd) return true;
  Computation how = demand.how;
  how.is_fast = true;
  if (!how.starts_fast()) return false;
  if (demand.options.schedule != Schedule::automatic ||
      demand.max_pairs < exact.backend.threads * register_lanes<double> / 2)
    return true;
  const auto [rows, columns] = demand.longest;
  if (how.goal != Goal::score) return rows >= 24 && columns >= 48;
  return rows >= 48 && columns > (demand.is_local ? usual_tile_side : 64);
}

/// Only a kernel can read one that is on a GPU, or knows which pair's it needs.
bool hides_temperature(const Backend& backend, const Demand& demand) {
  const ArrayRef& temperature = demand.how.temperature;
  return temperature.has_data() && (backend.is_gpu || temperature.strides.pairs != 0);
}

/// Adds the kernels of one pass in one type of number, if there are any.
void add_kernels(Kernels& kernels, const Demand& demand, const Choice& choice,
                 const Kernel& wanted) {
  const NumberType number = wanted.number;
  const auto add = [&](Executor executor, NumberType own, int next_cost = 0) {
    kernels.add({executor, own, wanted.work, wanted.variant, next_cost});
  };
  const bool has_warp = (choice.backend.is_gpu ? find_in(gpu_warp_kernels, wanted)
                                               : find_in(cpu_warp_kernels, wanted)) != nullptr;
  if (choice.executor == Executor::cell) {
    if (!may_fail(number)) add(Executor::cell, number);
  } else if (choice.executor == Executor::warp) {
    if (has_warp) add(Executor::warp, number);
  } else if (number == NumberType::narrow_float) {
    // A warp changes its scales from row to row, and so needs no exponent for each node.
    add(Executor::warp, NumberType::block_float, demand.shape.letters > 0 ? 5 : 2);
    add(Executor::simd, number);
  } else if (has_warp) {
    // Along a border, weights fade faster than a float's one scale can follow. Beside a band they
    // are 0.
    if (number == NumberType::block_float && (!demand.is_local || demand.band.is_bounded())) return;
    if (may_fail(number) || number == NumberType::max_plus) add(Executor::warp, number, 1);
    add(Executor::simd, number);
  }
}

}  // namespace

Demand demand_of(const Call& call, const Rules& rules, const Capacity& capacity) {
  const Variables& wanted = call.gradients;
  Demand demand{call.options, computation_of(call), capacity, call.shape, {}, call.shape.pairs};
  // Pairs that add to the same cells take turns, so that the sum has one order.
  const auto admit = [&](const Array& gradient) {
    if (reals_of(gradient).is_per_cell() && gradient.strides.pairs == 0) demand.max_pairs = 1;
  };
  admit(wanted.gap_open);
  admit(wanted.gap_extend);
  for (int which = 0; which < Transition::count; ++which) admit(wanted.transition(which));
  demand.states = rules.states;
  demand.is_local = rules.border == 0;
  demand.tracebacks =
      call.decoding ? int(smaller<std::int64_t>(call.paths.extents.rows, max_tracebacks)) : 1;
  demand.counts_gaps = wanted.gap_open.given() || wanted.gap_extend.given() ||
                       wanted.temperature.given() || wanted.given_transitions() != 0;
  demand.counts_letters = wanted.table.given() || wanted.profile.given();
  for (const Array* each : {&wanted.queries, &wanted.targets}) {
    demand.holds_posterior |= each->given() && !wanted.scores.given();
    demand.shares_embedding_gradient |= each->given() && each->strides.pairs == 0;
  }
  demand.has_given_paths = call.has_given_paths();
  demand.band = rules.band;
  demand.band_width = rules.band.width();
  demand.forward = forward_variant(call, rules);
  demand.backward =
      writes_whole_rows(call) ? demand.forward : std::max(demand.forward, Variant::general);
  const bool has_many_temperatures =
      call.inputs.temperature.strides.pairs != 0 || call.direction.temperature.strides.pairs != 0;
  demand.needs_warps =
      has_many_temperatures || call.shape.has_profiles || demand.forward > Variant::general;
  demand.suits_strips = !has_many_temperatures && demand.how.goal == Goal::score &&
                        !call.is_double && call.shape.pairs > 1 && !call.stored_lengths.given() &&
                        !call.has_given_paths() && takes_strips(call.options, call.shape.letters) &&
                        have_same_steps(call, rules);
  return demand;
}

Executor executor_for(const Backend& backend, Schedule schedule) {
  if (schedule == Schedule::diagonal || schedule == Schedule::graph) return Executor::cell;
  return backend.is_gpu || schedule == warps_schedule ? Executor::warp : Executor::simd;
}

bool takes_strips(const Options& options, std::int64_t letters) {
  return letters > 0 && letters <= max_strip_letters && options.schedule == Schedule::automatic &&
         options.memory_limit == Options().memory_limit && options.model.mode == Mode::local &&
         !Rules::of(options.model, false).band.is_bounded();
}

std::optional<Kernel> strip_kernel(const Backend& backend, const Demand& demand) {
  if (!demand.suits_strips) return {};
  const bool is_fast = demand.options.precision == Precision::fast;
  const double t = hides_temperature(backend, demand) ? 1 : demand.how.temperature.read();
  if (!(t > 0 && t <= Computation::most_for_floats(is_fast))) return {};
  return Kernel{Executor::strip, is_fast ? NumberType::fast_float : NumberType::block_float,
                Work::forward, Variant::general, backend.is_gpu ? 0 : 1};
}

Choice exact_outline(const Backend& backend, const Demand& demand, std::size_t bytes) {
  Choice choice{backend, executor_for(backend, demand.options.schedule)};
  if (demand.needs_warps && choice.executor == Executor::simd) choice.executor = Executor::warp;
  if (!demand.has_embeddings() || choice.executor == Executor::cell || demand.band.is_bounded() ||
      demand.how.decodes()) {
    return choice;
  }
  // Windows cost a gradient one more product, so a small pair does without them if it fits.
  constexpr double most_whole_cells = 1 << 22;
  choice.has_windows =
      demand.how.goal == Goal::score ||
      double(demand.shape.rows) * double(demand.shape.columns) > most_whole_cells ||
      bytes_for_one_pair(demand, choice, {usual_tile_side, usual_tile_side}) > bytes;
  return choice;
}

std::optional<Choice> fast_outline(const Demand& demand, Choice exact) {
  if (demand.options.precision != Precision::fast || exact.executor == Executor::cell ||
      demand.how.has_doubles || demand.how.decodes()) {
    return {};
  }
  exact.is_fast = true;
  exact.executor = Executor::warp;
  return exact;
}

std::optional<Choice> team_outline(const Demand& demand, Choice fast) {
  const bool is_score = demand.how.goal == Goal::score;
  Computation how = hides_temperature(fast.backend, demand) ? fast.nominal(demand) : demand.how;
  how.is_fast = true;
  const auto [rows, columns] = demand.longest;
  // A team's later warps start late, which a score of one warp's width does not make up for.
  const std::int64_t least_columns = team_panel_width * (is_score ? 2 : 1) + 1;
  const bool suits = fast.backend.is_gpu && demand.options.schedule == Schedule::automatic &&
                     demand.forward == Variant::matrices && demand.backward == Variant::matrices &&
                     how.starts_fast() && !demand.shares_embedding_gradient &&
                     columns >= least_columns && rows >= gpu_warp_width &&
                     demand.tiling(largest_team_tile).is_one_tile();
  if (!suits ||
      demand.max_pairs * divide_up(columns, team_panel_width) > warps_at_once(demand, fast))
    return {};
  fast.has_teams = true;
  fast.has_windows = false;
  return fast;
}

Kernels kernels_for(const Demand& demand, const Choice& choice, bool at_any_temperature) {
  Kernels kernels;
  Computation how = demand.how;
  how.is_fast = choice.is_fast;
  const auto add_pass = [&](Pass pass, Work work, Variant variant) {
    for (int nth = 0; nth < number_type_count; ++nth) {
      const bool in_teams = choice.has_teams && is_fast_type(NumberType(nth));
      const Kernel wanted{choice.executor, NumberType(nth), work,
                          in_teams ? Variant::team : variant};
      if (at_any_temperature ? wanted.could_suit(pass, how) : wanted.suits(pass, how))
        add_kernels(kernels, demand, choice, wanted);
    }
  };
  const auto add_passes = [&](Goal goal) {
    how.goal = goal;
    add_pass(Pass::forward, Work::forward, demand.forward);
    if (goal == Goal::score) return;
    const Variant backward =
        demand.has_sparse_gains() ? std::max(demand.backward, Variant::general) : demand.backward;
    add_pass(Pass::backward, demand.counts_gaps ? Work::counts : Work::posterior, backward);
    add_pass(Pass::backward, Work::trace, std::max(demand.forward, Variant::general));
  };
  // The accurate path needs a posterior first, unless the same kernels trace that too, at T = 0.
  if (demand.how.goal == Goal::accurate_path) {
    add_passes(Goal::gradients);
    if (at_any_temperature || how.traces()) return kernels;
  }
  add_passes(demand.how.goal);
  return kernels;
}

Choice choose(const Backend& backend, const Demand& demand, const PairNodes& nodes,
              std::size_t bytes) {
  const Choice exact = exact_outline(backend, demand, bytes);
  std::optional<Choice> fast = fast_outline(demand, exact);
  if (fast && gains_from_warps(demand, exact)) {
    std::optional<Choice> teams = team_outline(demand, *fast);
    if (teams) teams = partitioned(demand, *teams, nodes, bytes);
    fast = teams && bytes_of(demand, *teams) <= bytes ? teams
                                                      : partitioned(demand, *fast, nodes, bytes);
  }
  const bool is_fast = fast && fast->pairs > 0 && bytes_of(demand, *fast) <= bytes;
  Choice choice = is_fast ? *fast : partitioned(demand, exact, nodes, bytes);

  if (const auto strips = strip_kernel(backend, demand)) choice.kernels.add(*strips);
  const bool is_hidden = hides_temperature(backend, demand);
  for (const Kernel& kernel : kernels_for(demand, choice, is_hidden)) choice.kernels.add(kernel);
  return choice;
}

std::string text_of(Executor executor, NumberType number) {
  constexpr std::array executors{"cell", "simd", "warp", "strip"};
  constexpr std::array numbers{"fast float", "fast dual",    "block float", "block double",
                               "block dual", "narrow float", "wide float",  "wide double",
                               "wide dual",  "max-plus"};
  static_assert(executors.size() == executor_count && numbers.size() == number_type_count);
  return joined(executors.at(int(executor)), " ", numbers.at(int(number)));
}

std::string text_of(const Choice& choice) {
  constexpr std::array works{"forward", "posterior", "counts", "trace"};
  constexpr std::array variants{" for matrices", " for sequences", " in teams", "", "", ""};
  std::string text = joined("tiles of ", choice.tile.rows, " x ", choice.tile.columns);
  std::optional<Work> last;
  for (const Kernel& kernel : choice.kernels) {
    const bool continues = std::exchange(last, kernel.work) == kernel.work;
    const Kernel* line = choice.backend.is_gpu && kernel.executor == Executor::warp
                             ? find_in(gpu_warp_kernels, kernel)
                             : nullptr;
    text += joined(continues ? ", else " : joined("; ", works.at(int(kernel.work)), ": "),
                   text_of(kernel.executor, kernel.number),
                   line != nullptr ? variants.at(int(line->variant)) : "",
                   kernel.next_cost > 0 ? " if quicker" : "");
  }
  return text;
}

}  // namespace softsw::detail
