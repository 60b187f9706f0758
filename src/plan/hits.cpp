// Waterman and Eggert's method: trace the best path, mask its matches, and compute again only the
// tiles that this changes. Each hit's confidence is then taken from a window around it.

#include <softsw/calls.hpp>

#include "model/cigar.hpp"
#include "plan/chance.hpp"
#include "plan/checks.hpp"
#include "plan/engine.hpp"
#include "plan/hit_list.hpp"
#include "plan/kernel_data.hpp"
#include "plan/kernel_list.hpp"

#include <algorithm>
#include <array>
#include <numeric>

namespace softsw::detail {
namespace {

struct ListLengths {
  Pairs pairs;
  PairLengths* lengths;

  [[nodiscard]] std::int64_t items() const { return pairs.shape.pairs; }
  SOFTSW_FUNCTION void operator()(std::int64_t pair) const { lengths[pair] = pairs.lengths(pair); }
};

template <class ExecutionSpace>
class HitFinder {
  template <class T>
  using List = KernelList<T, ExecutionSpace>;

 public:
  HitFinder(const ExecutionSpace& instance, const Call& call, const HitLimits& limits)
      : instance_(instance), call_(call), limits_(limits), lists_(call.shape.pairs) {}

  std::vector<Hit> run() {
    find_paths();
    add_confidence();
    std::vector<Hit> all;
    for (HitList& list : lists_)
      std::move(list.hits.begin(), list.hits.end(), std::back_inserter(all));
    return all;
  }

 private:
  void find_paths() {
    Engine<ExecutionSpace> engine(
        instance_,
        {call_.shape, call_.options, Operations::paths | call_.operations(), call_.is_double});
    const std::int64_t pairs = call_.shape.pairs;
    const std::int64_t room = call_.shape.rows + call_.shape.columns;
    const Memory<Path, ExecutionSpace> paths("softsw::paths", pairs);
    const Memory<char, ExecutionSpace> steps("softsw::steps", pairs * room);
    Call call = call_;
    call.decoding = Decoding{Decoder::best};
    call.paths = Array::dense(paths.data(), {pairs, 1, 1});
    call.steps = Array::dense(steps.data(), {pairs, 1, room});
    engine.queue(call, {{}, {}, [this](BackwardData& piece) { return take_paths(piece); }});
  }

  /// Adds the paths that have been traced, and readies the piece for the next ones, if any.
  bool take_paths(BackwardData& piece) {
    const std::int64_t pairs = piece.pairs.shape.pairs;
    const std::int64_t first = piece.tracebacks.first_pair;
    const std::int64_t round = piece.inputs.matches.taken.hits;
    if (round == 0) begin(piece);
    instance_.fence();
    const std::vector<Path> paths = List<Path>::fetch(piece.tracebacks.paths.data, pairs);
    bool goes_on = false;
    for (std::int64_t pair = 0; pair < pairs; ++pair) {
      if (round > 0 && paths[pair].steps == 0) least_[pair] = Format<double>::infinity;
      if (round > 0 && least_[pair] == Format<double>::infinity) continue;
      const std::vector<char> steps = List<char>::fetch(
          piece.tracebacks.steps.data + pair * piece.tracebacks.steps.strides.pairs,
          paths[pair].steps);
      const Hit hit{
          {paths[pair], to_cigar({steps.data(), steps.size()})}, first + pair, 0, {}, least_[pair]};
      const bool has_matches = lists_[first + pair].add(hit);
      if (!has_matches) least_[pair] = Format<double>::infinity;
      goes_on |= has_matches && round + 1 < limits_.most;
    }
    if (!goes_on) return false;
    piece.inputs.matches.taken = send_taken(first, pairs);
    piece.inputs.matches.taken.hits = round + 1;
    piece.tracebacks.least_score = {sent_least_.send(least_), {1, 0, 0}};
    // Tiles of one node would take as many flags as there are cells.
    if (piece.pairs.tiling.size().columns > 1) mark_tiles(piece, round);
    return true;
  }

  void begin(const BackwardData& piece) {
    const std::int64_t pairs = piece.pairs.shape.pairs;
    least_.assign(pairs, limits_.least_score.value_or(0));
    double* chance = sent_least_.send(least_);
    if (!limits_.least_score)
      launch_items(instance_, "softsw::find_chance_scores",
                   FindChanceScores{piece.pairs, piece.inputs.matches, chance});
    List<PairLengths> listed;
    PairLengths* lengths = listed.send(std::vector<PairLengths>(pairs));
    launch_items(instance_, "softsw::list_lengths", ListLengths{piece.pairs, lengths});
    instance_.fence();
    least_ = List<double>::fetch(chance, pairs);
    std::int64_t pair = piece.tracebacks.first_pair;
    for (const PairLengths& own : List<PairLengths>::fetch(lengths, pairs))
      lists_[pair++].lengths = own;
  }

  TakenCells send_taken(std::int64_t first, std::int64_t pairs) {
    // A pair with very many hits is mostly alone, and is spared a copy for each.
    if (std::vector<TakenCell>& own = lists_[first].taken; pairs == 1)
      return {cells_.lend(own), firsts_.send({0, std::int64_t(own.size())})};
    std::vector<TakenCell> cells;
    std::vector<std::int64_t> firsts{0};
    for (std::int64_t pair = first; pair < first + pairs; ++pair) {
      cells.insert(cells.end(), lists_[pair].taken.begin(), lists_[pair].taken.end());
      firsts.push_back(std::int64_t(cells.size()));
    }
    return {cells_.send(std::move(cells)), firsts_.send(std::move(firsts))};
  }

  void mark_tiles(BackwardData& piece, std::int64_t hit) {
    const Tiling& tiling = piece.pairs.tiling;
    const std::int64_t each = tiling.down() * tiling.across();
    const int border = piece.pairs.rules.border;
    std::vector<std::byte> flags(piece.pairs.shape.pairs * each);
    for (std::int64_t pair = 0; pair < piece.pairs.shape.pairs; ++pair) {
      const std::vector<Hit>& hits = lists_[piece.tracebacks.first_pair + pair].hits;
      if (std::int64_t(hits.size()) <= hit) continue;
      for_each_step(hits[hit], [&](char step, std::int64_t row, std::int64_t column) {
        if (step == 'M')
          flags[pair * each + tiling.key_at(row + border, column + border)] =
              std::byte{TileChanges::in_cells};
      });
    }
    TileChanges& changes = piece.forward.changes;
    changes.flags = {flags_.send(std::move(flags)), each, tiling.across(), 1};
    if (hit > 0) return;
    constexpr std::int64_t bytes = sizeof(TilePeak);
    const std::int64_t slots = tiling.diagonals() * tiling.longest_diagonal();
    TilePeak* peaks = peaks_.send(std::vector<TilePeak>(piece.pairs.shape.pairs * slots));
    changes.peaks = {reinterpret_cast<std::byte*>(peaks), slots * bytes,
                     tiling.longest_diagonal() * bytes, bytes};
  }

  void add_confidence() {
    struct Item {
      Hit* hit;
      /// The earlier hits, if any of them reaches into the window.
      std::int64_t rivals;
      Window window;
      /// Of its rows, among those of all windows.
      std::int64_t first;
    };
    std::vector<Item> items;
    std::vector<std::int64_t> columns;
    Capacity largest = call_.shape;
    largest.pairs = 1;
    largest.rows = largest.columns = largest.length_difference = 0;
    Options options = call_.options;
    options.model.band = 0;
    for (HitList& list : lists_) {
      for (std::size_t nth = 0; nth < list.hits.size() && !list.taken.empty(); ++nth) {
        const Window window(list.hits[nth], rules_of(call_), list.lengths);
        const auto first = std::int64_t(columns.size());
        items.push_back({&list.hits[nth],
                         window.meets(list, std::int64_t(nth)) ? std::int64_t(nth) : 0, window,
                         first});
        columns.resize(first + window.lengths.rows, -1);
        for_each_step(list.hits[nth], [&](char step, std::int64_t row, std::int64_t column) {
          if (step == 'M')
            columns[first + row - window.origin.rows] = column - window.origin.columns;
        });
        largest.rows = bigger(largest.rows, window.lengths.rows);
        largest.columns = bigger(largest.columns, window.lengths.columns);
        largest.length_difference =
            bigger(largest.length_difference,
                   length_difference({}, {1, window.lengths.rows, window.lengths.columns}));
        options.model.band =
            std::max({*options.model.band, -window.band.lowest, window.band.highest});
      }
    }
    if (items.empty()) return;

    List<std::int64_t> sent_columns;
    List<float> sent_posteriors;
    const std::int64_t* probed = sent_columns.send(columns);
    float* results = sent_posteriors.send(std::vector<float>(columns.size()));
    const TakenCells taken = send_taken(0, call_.shape.pairs);
    Engine<ExecutionSpace> engine(
        instance_, {largest, options, Operations::gradients | call_.operations(), call_.is_double});
    for (const auto& [hit, rivals, window, first] : items) {
      std::array<std::int64_t, 4> offsets{};
      Call call = call_within(hit->pair, window, offsets);
      call.probed_columns = Array::strided(probed + first, {1, window.lengths.rows, 1}, {0, 1, 0});
      call.probed = Array::strided(results + first, call.probed_columns.extents, {0, 1, 0});
      engine.queue(call,
                   {window.band, {taken.cells, taken.firsts + hit->pair, rivals, window.origin}});
    }
    instance_.fence();
    const auto posteriors = List<float>::fetch(results, std::int64_t(columns.size()));
    for (const auto& [hit, rivals, window, first] : items) {
      const auto own = posteriors.begin() + first;
      const auto unmatched =
          std::count(columns.begin() + first, columns.begin() + first + window.lengths.rows, -1);
      hit->confidence = std::accumulate(own, own + window.lengths.rows, 0.0) /
                        double(window.lengths.rows - unmatched);
      hit->match_posteriors.resize(hit->row_end - hit->row_begin);
      for (auto row = bigger(hit->row_begin, window.origin.rows);
           row < smaller(hit->row_end, window.origin.rows + window.lengths.rows); ++row)
        hit->match_posteriors[row - hit->row_begin] = own[row - window.origin.rows];
    }
  }

  /// The inputs of one pair's window. Sequences get their offsets put in `offsets`.
  [[nodiscard]] Call call_within(std::int64_t pair, const Window& window,
                                 std::array<std::int64_t, 4>& offsets) const {
    const auto [row, column] = window.origin;
    const auto [rows, columns] = window.lengths;
    Call call = call_.piece(pair, 1);
    call.shape.rows = rows;
    call.shape.columns = columns;
    call.lengths = {};
    call.stored_lengths = call.copied_lengths = {};
    Variables& inputs = call.inputs;
    const auto narrow = [&](Array& cells) {
      cells.narrow(&Shape::rows, window.origin.rows, window.lengths.rows);
      cells.narrow(&Shape::columns, window.origin.columns, window.lengths.columns);
    };
    for (Array* cells : {&inputs.scores, &inputs.gap_open, &inputs.gap_extend}) narrow(*cells);
    for (int which = 0; which < Transition::count; ++which) narrow(inputs.transition(which));
    inputs.profile.narrow(&Shape::rows, row, rows);
    inputs.queries.narrow(&Shape::rows, row, rows);
    inputs.targets.narrow(&Shape::rows, column, columns);
    if (call.shape.letters > 0) {
      const auto [query, target] = call.pairing.starts(0);
      offsets = {query + row, query + row + rows, target + column, target + column + columns};
      call.pairing = {{offsets.data(), 2}, {&offsets[2], 2}, {}};
    }
    return call;
  }

  const ExecutionSpace& instance_;
  const Call& call_;
  const HitLimits& limits_;
  std::vector<HitList> lists_;
  /// For each pair of the piece: what its next hit must exceed.
  std::vector<double> least_;
  List<double> sent_least_;
  List<TakenCell> cells_;
  List<std::int64_t> firsts_;
  List<std::byte> flags_;
  List<TilePeak> peaks_;
};

}  // namespace

template <class ExecutionSpace>
std::vector<Hit> hits_of(const ExecutionSpace& instance, const Call& call,
                         const HitLimits& limits) {
  if (limits.most < 1) refuse("the number of hits must be at least 1, not ", limits.most);
  if (is_nan(limits.least_score.value_or(0))) refuse("the least score of a hit cannot be NaN");
  const OnGpuOf<ExecutionSpace> on_gpu(instance);
  const Call inputs = checked_inputs(instance, call, "find hits");
  return HitFinder<ExecutionSpace>(instance, inputs, limits).run();
}

#define SOFTSW_INSTANTIATE(Space, name) \
  template std::vector<Hit> hits_of(const Space&, const Call&, const HitLimits&);
SOFTSW_FOR_EACH_BACKEND(SOFTSW_INSTANTIATE)
#undef SOFTSW_INSTANTIATE

}  // namespace softsw::detail
