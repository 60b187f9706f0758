// The strip sweep on a GPU. A lane holds one strip of a query, and meets each letter of the warp's
// target one step after the lane to its left, from which it gets the link by a shuffle.

#define SOFTSW_FORCE_GPU_INLINING 1

#ifdef SOFTSW_ENABLE_HIP
#include "sweep/warp/hip_warp.hpp"
#else
#include "sweep/warp/cuda_warp.hpp"
#endif

#include "sweep/strip/launch.hpp"
#include "sweep/strip/strip.hpp"

namespace softsw::detail {
namespace {

using Threads = Warp<1>;
using InThread = StripNumber<1>;
constexpr int width = Threads::width;
constexpr int block_threads = block_warps * width;
/// A target's letters and links come to the chip for so many steps at a time.
constexpr int staged_steps = 64;
constexpr int unrolled_steps = 4;

struct alignas(16) FourWeights {
  InThread each[4];
};

struct OnChip {
  /// Of the panel. A lane has banks of its own, whatever its letter.
  FourWeights profile[row_letters][gpu_strip_size / 4][width];
  /// The pitch puts a letter's weights in different banks.
  float rows[row_letters][row_letters + 1];
  /// Each letter as its offset in the profile, from that of the last lane's first step.
  int letters[block_warps][width + staged_steps];
  /// After each warp's, zeros for the lanes at which a query starts.
  StoredLink links[block_warps + 1][staged_steps];
};

/// One lane's part of a panel, against its warp's target.
struct LaneWork {
  Span query;
  Span target;
  /// Of its strip within the query.
  std::int64_t position;
  /// Null if the bundle is one panel.
  StoredLink* links;
};

template <class Flow>
SOFTSW_INLINE void load(Flow& flow, const StoredLink stored) {
  flow.all = {stored.all};
  if constexpr (!std::is_empty_v<decltype(flow.gap)>) flow.gap = {stored.gap};
}

template <class Flow>
SOFTSW_INLINE StoredLink stored(const Flow& flow) {
  StoredLink link{flow.all.mantissa, 0};
  if constexpr (!std::is_empty_v<decltype(flow.gap)>) link.gap = flow.gap.mantissa;
  return link;
}

/// Adds up each query's lanes, so that its last has the sum. `before` of a lane's query lie to its
/// left.
template <int Distance = 1>
SOFTSW_INLINE double summed_by_query(double own, std::int64_t before) {
  if constexpr (Distance == width) {
    return own;
  } else {
    const double other = Threads::shifted<-Distance>(own);
    return summed_by_query<2 * Distance>(before >= Distance ? own + other : own, before);
  }
}

}  // namespace

template <class Form>
struct StripLaunch {
  using Policy =
      Kokkos::TeamPolicy<Gpu, Kokkos::LaunchBounds<block_threads, is_of_profile<Form> ? 1 : 2>>;
  using Team = typename Policy::member_type;
  using Held = HeldStrip<Form, gpu_strip_size, true>;

  StripData data;
  Bundles bundles;
  const Span* list;
  StoredLink* links;

  KOKKOS_FUNCTION void operator()(const Team& team) const {
    if (!data.is_in_range()) return;
    auto& chip = *reinterpret_cast<OnChip*>(Threads::on_chip<std::byte, sizeof(OnChip), -3>());
    const int thread = team.team_rank();
    for (int nth = thread; !is_of_profile<Form> && nth < row_letters * row_letters;
         nth += block_threads) {
      chip.rows[nth / row_letters][nth % row_letters] =
          data.weight(nth / row_letters, nth % row_letters);
    }
    if (thread < staged_steps) chip.links[block_warps][thread] = {};

    const Span* targets = list + bundles.queries + bundles.skipped;
    const std::int64_t target_count = bundles.targets - bundles.skipped;
    const std::int64_t block = team.league_rank();
    const Span& longest = targets[block / bundles.count * block_warps];
    const std::int64_t own_links =
        bundles.first_link(block, longest) + thread / width * Bundles::links_for(longest.length);
    for (std::int64_t item = block; item < bundles.items(); item += team.league_size()) {
      const Span& bundle = targets[target_count + item % bundles.count];
      const std::int64_t nth = item / bundles.count * block_warps + thread / width;
      score(team, chip, bundle, nth < target_count ? targets[nth] : Span(),
            bundle.place > 1 ? links + own_links : nullptr);
    }
  }

 private:
  SOFTSW_INLINE void score(const Team& team, OnChip& chip, const Span& bundle, const Span& target,
                           StoredLink* own_links) const {
    const int lane = Threads::thread();
    const int warp = team.team_rank() / width;
    double carried = 0;
    for (std::int64_t strip = lane; strip < bundle.place * width; strip += width) {
      const Span query = query_at(bundle, strip);
      const LaneWork work{query, target, (strip - query.key) * gpu_strip_size, own_links};
      team.team_barrier();
      make_profile(chip, work, warp);
      team.team_barrier();
      if (target.length == 0) continue;

      const double own = sweep(chip, work, warp) + (lane == 0 && work.position > 0 ? carried : 0);
      const double total = summed_by_query(own, smaller<std::int64_t>(strip - query.key, lane));
      carried = Threads::shifted<width - 1>(total);
      if (work.position >= query.length || work.position + gpu_strip_size < query.length) continue;
      data.scores[query.place + target.place] =
          data.score(total, Form::start_exponent, {query.length, target.length});
    }
  }

  [[nodiscard]] SOFTSW_INLINE Span query_at(const Span& bundle, std::int64_t strip) const {
    const Span* query = list + bundle.start;
    for (auto left = int(bundle.length); left > 1; left -= left / 2) {
      if (query[left / 2].key <= strip) query += left / 2;
    }
    return *query;
  }

  /// The warps share out the letters.
  SOFTSW_INLINE void make_profile(OnChip& chip, const LaneWork& work, int warp) const {
    SOFTSW_UNROLL
    for (int part = 0; part < gpu_strip_size / 4; ++part) {
      const float* rows[4];
      SOFTSW_UNROLL
      for (int k = 0; k < 4; ++k) {
        const std::int64_t position = work.position + 4 * part + k;
        rows[k] = is_of_profile<Form> ? data.profile[smaller(position, work.query.length)].letters
                                      : chip.rows[data.row_at(work.query, position)];
      }
      SOFTSW_UNROLL
      for (int first = 0; first < row_letters; first += block_warps) {
        const int at = first + warp;
        chip.profile[at][part][Threads::thread()] = {
            {{rows[0][at]}, {rows[1][at]}, {rows[2][at]}, {rows[3][at]}}};
      }
    }
  }

  SOFTSW_INLINE void stage(OnChip& chip, const LaneWork& work, int warp, std::int64_t first,
                           bool is_linked) const {
    const int lane = Threads::thread();
    Threads::sync_lanes();
    SOFTSW_UNROLL
    for (int nth = 0; nth < width + staged_steps; nth += width) {
      chip.letters[warp][nth + lane] =
          data.letter_at(work.target, first - width + nth + lane) * int(sizeof chip.profile[0]);
    }
    SOFTSW_UNROLL
    for (int nth = 0; is_linked && nth < staged_steps; nth += width) {
      const std::int64_t at = first + nth + lane;
      chip.links[warp][nth + lane] =
          at < work.target.length ? work.links[at + width - 1] : StoredLink{};
    }
    Threads::sync_lanes();
  }

  /// Returns the weight of the alignments that end in the lane's strip.
  SOFTSW_INLINE double sweep(OnChip& chip, const LaneWork& work, int warp) const {
    const int lane = Threads::thread();
    const bool reads = lane == 0 && work.position > 0;
    const bool is_linked = Threads::any(reads);
    const bool is_first = lane == 0 || work.position == 0;
    const bool writes = lane == width - 1 && work.position + gpu_strip_size < work.query.length;
    const int rows = int(smaller<std::int64_t>(work.query.length - work.position, gpu_strip_size));
    const auto* profile = reinterpret_cast<const std::byte*>(&chip.profile[0][0][lane]);
    Form form(data);
    if constexpr (is_of_profile<Form>) {
      SOFTSW_UNROLL
      for (int k = 0; k < gpu_strip_size; ++k)
        form.set(k, data.profile[smaller(work.position + k, work.query.length)]);
    }
    Held strip{};
    typename Held::Letter letter[1] = {};
    Totals<InThread> total{};
    const std::int64_t steps = work.target.length + width - 1;
    for (std::int64_t first = 0; first < steps; first += staged_steps) {
      stage(chip, work, warp, first, is_linked);
      const int* offsets = &chip.letters[warp][width - lane];
      const StoredLink* from = chip.links[reads ? warp : block_warps];
      StoredLink* to = writes ? work.links + first : nullptr;
      // The step at which the lane starts a sum block, if that is among these.
      int to_sum_block = int((lane - first) & (sum_block_columns<float> - 1));
      for (int left = int(smaller<std::int64_t>(steps - first, staged_steps)); left > 0;
           left -= unrolled_steps) {
        SOFTSW_UNROLL
        for (int nth = 0; nth < unrolled_steps; ++nth) {
          if (Form::sums_by_row && to_sum_block == nth) strip.move_sums_to(total);
          InThread weights[gpu_strip_size];
          SOFTSW_UNROLL
          for (int k = 0; k < gpu_strip_size; k += 4) {
            const FourWeights four =
                reinterpret_cast<const FourWeights*>(profile + offsets[nth])[k / 4 * width];
            for (int own = 0; own < 4; ++own) weights[k + own] = four.each[own];
          }
          letter[0].weights = weights;
          letter[0].link = WarpOf<1>::from_lane<-1>(letter[0].link);
          if (is_first) load(letter[0].link, from[nth]);
          const bool is_letter = offsets[nth] != blank_code * int(sizeof chip.profile[0]);
          strip.advance(form, letter, [&](int k) SOFTSW_LAMBDA { return is_letter && k < rows; });
          if (writes) to[nth] = stored(letter[0].link);
        }
        offsets += unrolled_steps;
        from += unrolled_steps;
        if (writes) to += unrolled_steps;
        to_sum_block -= unrolled_steps;
      }
      if (!Form::sums_by_row) strip.move_sums_to(total);
    }
    strip.move_sums_to(total);
    return total.of_lane[0];
  }
};

template <class ExecutionSpace>
void sweep_bundles(const ExecutionSpace& instance, const StripData& data, const Bundles& bundles,
                   const Span* list, StoredLink* links) {
  // Kokkos 3 takes no more teams.
  constexpr std::int64_t most_blocks = 65535;
  if (bundles.blocks == 0) return;
  with_form<InThread, gpu_strip_size>(data, [&](auto* form) {
    using Own = StripLaunch<std::remove_pointer_t<decltype(form)>>;
    static const std::string label = "softsw::strips";
    const typename Own::Policy policy(instance, int(smaller(bundles.blocks, most_blocks)),
                                      block_threads);
    launch(label, as_argument(policy), Own{data, bundles, list, links});
  });
}

template void sweep_bundles(const Gpu&, const StripData&, const Bundles&, const Span*, StoredLink*);

}  // namespace softsw::detail
