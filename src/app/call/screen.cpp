#include "app/call/screen.hpp"

#include "app/call/kernel_log.hpp"
#include "sweep/strip/launch.hpp"

#include <algorithm>
#include <array>
#include <cmath>
#include <utility>

namespace softsw::jobs {
namespace {

using detail::Span;

/// An item has a run of pairs. A first launch counts each run's candidates, and a second lists
/// them.
struct FindCandidates {
  static constexpr int most_runs = 1024;

  const float* scores;
  const float* floors;
  int queries;
  int pairs;
  /// Of each run, and last of all.
  int* counts;
  Screen::Candidate* list;

  [[nodiscard]] KOKKOS_FUNCTION int items() const {
    return detail::smaller(pairs / 256 + 1, +most_runs);
  }

  KOKKOS_FUNCTION void operator()(std::int64_t run) const {
    int count = 0;
    for (int before = 0; list != nullptr && before < run; ++before) count += counts[before];
    const auto end = int(pairs * (run + 1) / items());
    auto pair = int(pairs * run / items());
    for (int target = pair / queries, query = pair % queries; pair < end; ++pair) {
      if (!(scores[pair] < floors[query] + floors[queries + target])) {
        if (list != nullptr) list[count] = {query, target, scores[pair]};
        ++count;
      }
      if (++query < queries) continue;
      query = 0;
      ++target;
    }
    if (list == nullptr) counts[run] = count;
    if (list != nullptr && end == pairs) counts[most_runs] = count;
  }
};

/// Where one block is under way. On the host, its arrays stay where they are.
template <class Space>
struct Queue {
  static Space instance() { return {}; }

  template <class T>
  static const T* sent(const std::vector<T>& values, T* /*room*/) {
    return values.data();
  }

  template <class T>
  static void fetch(T* to, const T* from, std::int64_t count) {
    std::copy_n(from, count, to);
  }
};

#ifdef SOFTSW_GPU_NAME
/// A stream of its own, so that its copies go beside the other's kernels.
template <>
class Queue<detail::Gpu> {
 public:
  [[nodiscard]] const detail::Gpu& instance() const { return instance_; }

  template <class T>
  const T* sent(const std::vector<T>& values, T* room) const {
    copy(room, values.data(), values.size() * sizeof(T));
    return room;
  }

  template <class T>
  void fetch(T* to, const T* from, std::int64_t count) const {
    copy(to, from, count * sizeof(T));
    detail::check_gpu(SOFTSW_GPU(StreamSynchronize)(stream_.get()), "the GPU's work failed");
  }

 private:
  using Stream = std::shared_ptr<std::remove_pointer_t<detail::Stream>>;

  static Stream new_stream() {
    detail::Stream made = nullptr;
    detail::check_gpu(SOFTSW_GPU(StreamCreate)(&made), "the GPU gave no stream");
    return {made, SOFTSW_GPU(StreamDestroy)};
  }

  void copy(void* to, const void* from, std::size_t bytes) const {
    if (bytes == 0) return;
    detail::check_gpu(
        SOFTSW_GPU(MemcpyAsync)(to, from, bytes, SOFTSW_GPU(MemcpyDefault), stream_.get()),
        "a copy failed");
  }

  Stream stream_ = new_stream();
  detail::Gpu instance_{stream_.get()};
};
#endif

template <class Space>
class ScreenOn final : public Screen {
  static constexpr bool on_host = detail::runs_on_host<Space>;
  static constexpr int slot_count = on_host ? 1 : 2;
  using Memory = Kokkos::View<std::byte*, typename Space::memory_space>;

 public:
  ScreenOn(Scoring scoring, CodedSequences queries)
      : scoring_(std::move(scoring)), queries_(std::move(queries)) {}
  ScreenOn(const ScreenOn&) = delete;
  ScreenOn& operator=(const ScreenOn&) = delete;

  ~ScreenOn() override {
    const detail::OnGpuOf<Space> on_gpu{Space()};
    for (; popped_ < pushed_; ++popped_) slots_[popped_ % slot_count]->queue.instance().fence();
    slots_ = {};
  }

  [[nodiscard]] int depth() const override { return slot_count; }

  void push(Block block) override {
    const detail::OnGpuOf<Space> on_gpu{Space()};
    auto& own = slots_[pushed_ % slot_count];
    if (!own) own = std::make_unique<Slot>();
    ++pushed_;
    own->block = std::move(block);
    list_spans(*own);
    make_room(*own);
    queue(*own);
  }

  std::vector<Candidate> pop() override {
    const detail::OnGpuOf<Space> on_gpu{Space()};
    const Slot& slot = *slots_[popped_ % slot_count];
    int count = 0;
    slot.queue.fetch(&count, slot.counts + FindCandidates::most_runs, 1);
    std::vector<Candidate> found(count);
    if (count > 0) slot.queue.fetch(found.data(), slot.candidates, count);
    ++popped_;
    if (KernelLog* log = KernelLog::current()) {
      const auto is_left = [](const Candidate& each) { return std::isnan(each.score); };
      log->add(detail::Executor::strip, detail::NumberType::fast_float,
               slot.pairs() - std::count_if(found.begin(), found.end(), is_left));
    }
    return found;
  }

 private:
  struct Slot {
    Queue<Space> queue;
    Block block = {};
    std::vector<Span> spans;
    std::int64_t longest_query = 0;
    std::int64_t longest_target = 0;
    Memory memory;
    // In that memory. The first two are sent once.
    const float* table = nullptr;
    const std::uint8_t* query_codes = nullptr;
    std::uint8_t* target_codes = nullptr;
    Span* list = nullptr;
    float* floors = nullptr;
    float* scores = nullptr;
    int* counts = nullptr;
    Candidate* candidates = nullptr;
    detail::StoredLink* links = nullptr;
    std::int64_t link_room = 0;
    detail::ExecutorScratch scratch;

    [[nodiscard]] std::int64_t pairs() const { return block.queries * block.targets.count(); }
  };

  void list_spans(Slot& slot) const {
    const Block& block = slot.block;
    const auto add = [&](const std::int64_t* offsets, std::int64_t count, std::int64_t stride) {
      std::int64_t longest = 0;
      for (std::int64_t nth = 0; nth < count; ++nth) {
        slot.spans.push_back({offsets[nth], offsets[nth + 1] - offsets[nth], nth * stride});
        longest = std::max(longest, slot.spans.back().length);
      }
      return longest;
    };
    slot.spans.clear();
    slot.longest_query = add(&queries_.offsets[block.first_query], block.queries, 1);
    slot.longest_target = add(block.targets.offsets.data(), block.targets.count(), block.queries);
    if (!on_host) slot.spans.resize(slot.spans.size() + block.queries);
  }

  void make_room(Slot& slot) const {
    slot.link_room = on_host ? 0 : detail::link_room_for(slot.pairs(), slot.longest_target);
    slot.scratch = {
        nullptr, on_host ? Space().concurrency() : 0,
        detail::VectorSweep::scratch_bytes(std::max(slot.longest_query, slot.longest_target))};
    float* table = nullptr;
    std::uint8_t* query_codes = nullptr;
    const auto lay_out = [&](detail::Partition parts) {
      const auto copied = [](const auto& values) {
        return on_host ? 0 : std::int64_t(values.size());
      };
      parts.take(table, copied(scoring_.table));
      parts.take(query_codes, copied(queries_.codes));
      parts.take(slot.target_codes, copied(slot.block.targets.codes));
      parts.take(slot.list, copied(slot.spans));
      parts.take(slot.floors, copied(slot.block.floors));
      parts.take(slot.scores, slot.pairs());
      parts.take(slot.counts, FindCandidates::most_runs + 1);
      parts.take(slot.candidates, slot.pairs());
      parts.take(slot.links, slot.link_room);
      parts.take(slot.scratch.data, slot.scratch.executors * slot.scratch.bytes_each);
      return parts.bytes;
    };
    const std::size_t bytes = lay_out({nullptr});
    const bool grows = bytes > slot.memory.size();
    if (grows) {
      slot.memory = {};
      slot.memory =
          Memory(Kokkos::view_alloc(Kokkos::WithoutInitializing, std::string("softsw::screen")),
                 bytes + bytes / 2);
    }
    lay_out({slot.memory.data()});
    if (!grows) return;
    slot.table = slot.queue.sent(scoring_.table, table);
    slot.query_codes = slot.queue.sent(queries_.codes, query_codes);
  }

  void queue(Slot& slot) const {
    const Block& block = slot.block;
    const Space& instance = slot.queue.instance();
    const auto number = [](double value) { return detail::ArrayRef{nullptr, {}, value}; };
    const detail::StripData data{
        {{const_cast<float*>(slot.table), {0, scoring_.letters, 1}, 0, false},
         {slot.query_codes, slot.queue.sent(block.targets.codes, slot.target_codes), nullptr,
          scoring_.letters}},
        number(scoring_.gap_open),
        number(scoring_.gap_extend.value_or(scoring_.gap_open)),
        number(scoring_.temperature),
        detail::Rules::of(scoring_.model, scoring_.gap_extend.has_value()),
        true,
        detail::max_temperature,
        slot.scores};
    FindCandidates finding{slot.scores,        slot.queue.sent(block.floors, slot.floors),
                           int(block.queries), int(slot.pairs()),
                           slot.counts,        nullptr};
    detail::launch_items(instance, "softsw::clear_scores",
                         detail::ClearScores{slot.scores, slot.pairs()});
    Span* const spans = slot.spans.data();
    if constexpr (on_host) {
      detail::Groups groups({spans, block.queries, spans + block.queries, block.targets.count()},
                            true);
      detail::sweep_groups(instance, data, groups, slot.scratch);
    } else {
      const auto bundles =
          detail::bundled(spans, block.queries, block.targets.count(), slot.link_room);
      detail::sweep_bundles(instance, data, bundles, slot.queue.sent(slot.spans, slot.list),
                            slot.links);
    }
    detail::launch_items(instance, "softsw::find_candidates", finding);
    finding.list = slot.candidates;
    detail::launch_items(instance, "softsw::find_candidates", finding);
  }

  Scoring scoring_;
  CodedSequences queries_;
  std::array<std::unique_ptr<Slot>, slot_count> slots_;
  std::int64_t pushed_ = 0;
  std::int64_t popped_ = 0;
};

}  // namespace

std::unique_ptr<Screen> Screen::make(const std::string& backend, Scoring scoring,
                                     CodedSequences queries) {
  return detail::with_backend(backend, [&](auto* space) -> std::unique_ptr<Screen> {
    return std::make_unique<ScreenOn<std::remove_pointer_t<decltype(space)>>>(std::move(scoring),
                                                                              std::move(queries));
  });
}

}  // namespace softsw::jobs
