#pragma once

// The strip sweep's part in a call. It scores what it can, and says which pairs the tiles must do.

#include "plan/kernel_data.hpp"
#include "plan/mirrored_list.hpp"
#include "plan/strip_workspace.hpp"
#include "sweep/strip/launch.hpp"
#include "sweep/strip/profile_rows.hpp"

#include <algorithm>
#include <cmath>
#include <tuple>
#include <vector>

namespace softsw::detail {

/// A GPU cannot tell the host which pairs are left. So the tiles get all, and find the others
/// empty.
struct ListLeftPairs {
  Bundles bundles;
  const Span* list;
  const float* scores;
  PairLengths* nodes;
  PairIndex* starts;

  [[nodiscard]] std::int64_t items() const { return bundles.queries * bundles.targets; }

  KOKKOS_FUNCTION void operator()(std::int64_t item) const {
    const Span& query = list[item / bundles.targets];
    const Span& target = list[bundles.queries + item % bundles.targets];
    const std::int64_t pair = query.place + target.place;
    nodes[pair] = is_nan(scores[pair]) ? PairLengths{query.length, target.length} : PairLengths();
    starts[pair] = {query.start, target.start};
  }
};

struct WriteStripScores {
  const float* scores;
  std::int64_t pairs;
  ArrayRef output;

  [[nodiscard]] std::int64_t items() const { return pairs; }

  KOKKOS_FUNCTION void operator()(std::int64_t pair) const {
    if (!is_nan(scores[pair])) output.write(pair, 0, 0, scores[pair]);
  }
};

struct CountStripScores {
  const float* scores;
  std::int64_t pairs;
  TileCounts counts;
  NumberType number;

  static std::int64_t items() { return 1; }

  KOKKOS_FUNCTION void operator()(std::int64_t /*item*/) const {
    for (std::int64_t pair = 0; pair < pairs; ++pair)
      counts.add(Executor::strip, number, is_nan(scores[pair]) ? 0 : 1);
  }
};

inline std::optional<Grid> grid_of(const Call& call) {
  return grid_of(call.shape.pairs, [&](std::int64_t pair) { return call.pairing.index(pair); });
}

template <class ExecutionSpace>
class StripScores {
  static constexpr bool on_host = runs_on_host<ExecutionSpace>;

 public:
  StripScores(std::byte* memory, const Backend& backend, const Capacity& capacity)
      : memory_(memory, backend, capacity),
        // The tiles take so many letters at once, from pairs of like lengths.
        letter_room_(smaller<std::int64_t>(backend.threads, 32) << 17),
        on_host_(on_host ? 0 : memory_.span_room),
        list_(memory_.spans, memory_.span_room) {}

  /// On the host. `run_tiles` takes calls for the pairs that are left.
  template <class RunTiles>
  void run(const ExecutionSpace& instance, const Call& call, const Kernel& kernel,
           RunTiles run_tiles) {
    const auto grid = grid_of(call);
    Groups groups = grid ? Groups(sides_of(call, *grid, memory_.spans), !call.shape.has_profiles)
                         : Groups(call.pairing, call.shape.pairs, memory_.spans);
    const auto [pairs, rows, columns] = Shape(call.shape);
    if (groups.count(1) == 0 && pairs * (rows + columns) <= letter_room_) return run_tiles(call);
    std::fill_n(memory_.scores, pairs, Format<float>::nan);
    sweep_groups(instance, data_of(instance, call, kernel), groups, memory_.scratch);

    const Span* const end = list_left_pairs(call);
    Call rest = call;
    for (const Span* first = memory_.spans; first != end; first += rest.shape.pairs) {
      static_cast<Shape&>(rest.shape) = batch_from(first, end);
      for (std::int64_t nth = 0; nth < rest.shape.pairs; ++nth) {
        memory_.left_pairs[nth] = call.pairing.index(first[nth].place);
        if (call.lengths.given()) memory_.left_lengths[nth] = call.lengths[first[nth].place];
      }
      if (call.lengths.given()) rest.lengths = {memory_.left_lengths, rest.shape.pairs};
      rest.pairing.pairs = {memory_.left_pairs, rest.shape.pairs};
      rest.score = Array::dense(memory_.left_scores, {rest.shape.pairs, 1, 1});
      run_tiles(rest);
      for (std::int64_t nth = 0; nth < rest.shape.pairs; ++nth)
        reals_of(call.score).write(first[nth].place, 0, 0, memory_.left_scores[nth]);
    }
    finish(instance, call, kernel);
  }

  /// On a GPU, for a grid. It fills in the nodes and the starts for `run_tiles`.
  template <class RunTiles>
  void queue(const ExecutionSpace& instance, const Call& call, const Kernel& kernel,
             PairLengths* nodes, PairIndex* starts, RunTiles run_tiles) {
    const Sides sides = sides_of(call, grid_of(call).value(), on_host_.data());
    const Bundles bundles =
        bundled(sides.queries, sides.query_count, sides.target_count, memory_.link_room);
    list_.fill(instance, bundles.spans(), [&](std::int64_t nth) { return on_host_[nth]; });
    launch_items(instance, "softsw::clear_scores", ClearScores{memory_.scores, call.shape.pairs});
    sweep_bundles(instance, data_of(instance, call, kernel), bundles, memory_.spans, memory_.links);
    launch_items(instance, "softsw::list_left_pairs",
                 ListLeftPairs{bundles, memory_.spans, memory_.scores, nodes, starts});
    run_tiles();
    finish(instance, call, kernel);
  }

 private:
  /// It weighs a profile.
  [[nodiscard]] StripData data_of(const ExecutionSpace& instance, const Call& call,
                                  const Kernel& kernel) const {
    BackwardData data;
    add_arrays(data, call);
    if (call.shape.has_profiles) {
      launch_items(
          instance, "softsw::weigh_profile",
          WeighProfile{data.inputs.matches.array, int(call.shape.letters), call.shape.rows,
                       filled_in(call.inputs, rules_of(call).pays, -Format<double>::infinity),
                       reals_of(call.inputs.temperature, 1), memory_.profile});
    }
    const bool is_fast = is_fast_type(kernel.number);
    return {data.inputs.matches,
            data.inputs.open,
            data.inputs.extend,
            reals_of(call.inputs.temperature, 1),
            rules_of(call),
            is_fast,
            Computation::most_for_floats(is_fast),
            memory_.scores,
            call.shape.has_profiles ? memory_.profile : nullptr};
  }

  static Sides sides_of(const Call& call, const Grid& grid, Span* room) {
    for (std::int64_t nth = 0; nth < grid.queries; ++nth) {
      const std::int64_t pair = nth * grid.strides.query;
      room[nth] = {call.pairing.starts(pair).query, call.lengths_of(pair).rows, pair};
    }
    for (std::int64_t nth = 0; nth < grid.targets; ++nth) {
      const std::int64_t pair = nth * grid.strides.target;
      room[grid.queries + nth] = {call.pairing.starts(pair).target, call.lengths_of(pair).columns,
                                  pair};
    }
    return {room, grid.queries, room + grid.queries, grid.targets};
  }

  /// By their lengths, each as its rows, its columns and its number. Returns the list's end.
  Span* list_left_pairs(const Call& call) {
    Span* end = memory_.spans;
    for (std::int64_t pair = 0; pair < call.shape.pairs; ++pair) {
      if (!is_nan(memory_.scores[pair])) continue;
      const auto [rows, columns] = call.lengths_of(pair);
      *end++ = {rows, columns, pair, std::ilogb(double(rows) * double(rows) + 1)};
    }
    std::sort(memory_.spans, end, [](const Span& a, const Span& b) {
      return std::tie(a.key, a.length, a.place) < std::tie(b.key, b.length, b.place);
    });
    return end;
  }

  [[nodiscard]] Shape batch_from(const Span* first, const Span* end) const {
    Shape shape;
    for (const Span* each = first; each != end; ++each) {
      const Shape more{shape.pairs + 1, bigger(shape.rows, each->start),
                       bigger(shape.columns, each->length)};
      if (shape.pairs > 0 && more.pairs * (more.rows + more.columns + 1) > letter_room_) break;
      shape = more;
    }
    return shape;
  }

  void finish(const ExecutionSpace& instance, const Call& call, const Kernel& kernel) const {
    const std::int64_t pairs = call.shape.pairs;
    launch_items(instance, "softsw::write_strip_scores",
                 WriteStripScores{memory_.scores, pairs, reals_of(call.score)});
    if (!counts_of(call).given()) return;
    launch_items(instance, "softsw::count_strip_scores",
                 CountStripScores{memory_.scores, pairs, counts_of(call), kernel.number});
  }

  StripWorkspace memory_;
  std::int64_t letter_room_;
  /// For a GPU: where its list is sorted.
  std::vector<Span> on_host_;
  MirroredList<Span, ExecutionSpace> list_;
};

}  // namespace softsw::detail
