#include "app/align/shared_sequences.hpp"

#include "app/call/session.hpp"
#include "sweep/simd/whole_pairs.hpp"

#include <algorithm>
#include <atomic>
#include <cmath>
#include <numeric>
#include <unordered_map>

namespace softsw::align {
namespace {

using detail::Codes;
using detail::WholePairs;

/// As measured: the time of a plan's cell over that of a lane's.
constexpr std::int64_t plan_slowdown = 4;

/// The queries or the targets of some pairs, each once.
struct Side {
  std::vector<const io::Record*> records;
  /// For each pair, its place among those.
  std::vector<int> of_pairs;
  std::int64_t letters = 0;

  Side(const std::vector<RecordPair>& pairs, const io::Record* RecordPair::*side) {
    std::unordered_map<const io::Record*, int> places;
    of_pairs.reserve(pairs.size());
    for (const RecordPair& pair : pairs) {
      const auto [entry, is_new] = places.try_emplace(pair.*side, int(records.size()));
      if (is_new) records.push_back(pair.*side);
      if (is_new) letters += (pair.*side)->length;
      of_pairs.push_back(entry->second);
    }
  }

  [[nodiscard]] std::int64_t length(int record) const { return records[record]->length; }
};

/// One side's records in groups of like lengths, a lane for each.
struct Groups {
  /// Group by group, from the longest.
  std::vector<int> records;
  /// For each record, its place among those, or -1.
  std::vector<int> places;
  /// In cells of a lane, for each letter of the other side.
  double cost = 0;

  explicit Groups(const Side& side) : places(side.records.size(), -1) {
    std::vector<int> order(side.records.size());
    std::iota(order.begin(), order.end(), 0);
    std::stable_sort(order.begin(), order.end(),
                     [&](int a, int b) { return side.length(a) > side.length(b); });
    while (!order.empty() && side.length(order.back()) == 0) order.pop_back();
    const int lanes = WholePairs::lanes();
    for (auto first = order.begin(); first != order.end();) {
      const auto end = first + std::min<std::ptrdiff_t>(lanes, order.end() - first);
      const std::int64_t longest = side.length(*first);
      std::int64_t letters = 0;
      for (auto each = first; each != end; ++each) letters += side.length(*each);
      if (longest > WholePairs::max_length || letters * plan_slowdown <= longest * lanes) {
        cost += double(longest * plan_slowdown);
        ++first;
        continue;
      }
      cost += double(longest * lanes);
      for (; first != end; ++first) {
        places[*first] = int(records.size());
        records.push_back(*first);
      }
    }
  }
};

/// The pairs of one group with one shared record.
struct Meeting {
  int group;
  int shared;
  std::vector<std::size_t>::const_iterator first;
  std::vector<std::size_t>::const_iterator end;
};

class Scorer {
 public:
  Scorer(const SubstitutionTable& table, const Side& in_lanes, const Groups& groups,
         const Side& shared, bool has_queries_in_lanes)
      : table_(table),
        in_lanes_(in_lanes),
        groups_(groups),
        shared_(shared),
        has_queries_(has_queries_in_lanes),
        lane_codes_(in_lanes.records.size()),
        shared_codes_(shared.records.size()) {
    sort_pairs();
    list_meetings();
  }

  void run(const detail::LetterScoring& scoring, const std::string& backend,
           std::vector<float>& scores) const {
    if (meetings_.empty()) return;
    const auto threads = std::min<std::size_t>(jobs::backend_threads(backend), meetings_.size());
    std::vector<WholePairs> sweeps;
    while (sweeps.size() < threads) {
      sweeps.emplace_back(scoring, has_queries_, in_lanes_.length(groups_.records.front()),
                          longest_shared_);
    }
    std::atomic<std::size_t> next{0};
    jobs::on_host_threads(backend, int(threads), [&](int thread) {
      int group = -1;
      for (std::size_t nth = next++; nth < meetings_.size(); nth = next++) {
        const Meeting& meeting = meetings_[nth];
        if (std::exchange(group, meeting.group) != meeting.group) fill(sweeps[thread], group);
        const auto found = sweeps[thread].score(codes_of(shared_codes_[meeting.shared]));
        for (auto pair = meeting.first; pair != meeting.end; ++pair)
          scores[*pair] = found[place_of(*pair) % lanes_];
      }
    });
  }

 private:
  using Encoded = std::vector<std::uint8_t>;

  static Codes codes_of(const Encoded& codes) { return {codes.data(), std::int64_t(codes.size())}; }

  [[nodiscard]] int place_of(std::size_t pair) const {
    return groups_.places[in_lanes_.of_pairs[pair]];
  }

  /// By group, and then by shared record.
  void sort_pairs() {
    std::vector<std::pair<std::int64_t, std::size_t>> keyed;
    for (std::size_t pair = 0; pair < shared_.of_pairs.size(); ++pair) {
      const std::int64_t length = shared_.length(shared_.of_pairs[pair]);
      if (place_of(pair) < 0 || length == 0 || (!has_queries_ && length > WholePairs::max_length))
        continue;
      keyed.emplace_back((std::int64_t{place_of(pair) / lanes_} << 32) + shared_.of_pairs[pair],
                         pair);
    }
    std::sort(keyed.begin(), keyed.end());
    for (const auto& [key, pair] : keyed) order_.push_back(pair);
  }

  /// Only those that fill enough lanes.
  void list_meetings() {
    for (auto next = order_.cbegin(); next != order_.cend();) {
      Meeting meeting{place_of(*next) / lanes_, shared_.of_pairs[*next], next, next};
      std::int64_t letters = 0;
      for (; next != order_.cend() && place_of(*next) / lanes_ == meeting.group &&
             shared_.of_pairs[*next] == meeting.shared;
           ++next) {
        letters += in_lanes_.length(in_lanes_.of_pairs[*next]);
      }
      meeting.end = next;
      const std::int64_t longest = in_lanes_.length(groups_.records[meeting.group * lanes_]);
      if (letters * plan_slowdown <= longest * lanes_) continue;
      meetings_.push_back(meeting);
      longest_shared_ = std::max(longest_shared_, shared_.length(meeting.shared));
      encode(shared_, meeting.shared, shared_codes_);
    }
    if (meetings_.empty()) return;
    for (const int record : groups_.records) encode(in_lanes_, record, lane_codes_);
  }

  void encode(const Side& side, int record, std::vector<Encoded>& codes) const {
    if (codes[record].empty()) table_.encode(side.records[record]->letters, codes[record]);
  }

  void fill(WholePairs& sweep, int group) const {
    std::array<Codes, WholePairs::max_lanes> sequences;
    const int count = std::min(lanes_, int(groups_.records.size()) - group * lanes_);
    for (int lane = 0; lane < count; ++lane)
      sequences[lane] = codes_of(lane_codes_[groups_.records[group * lanes_ + lane]]);
    sweep.put_in_lanes(sequences.data(), count);
  }

  const int lanes_ = WholePairs::lanes();
  const SubstitutionTable& table_;
  const Side& in_lanes_;
  const Groups& groups_;
  const Side& shared_;
  bool has_queries_;
  std::vector<std::size_t> order_;
  std::vector<Meeting> meetings_;
  std::vector<Encoded> lane_codes_;
  std::vector<Encoded> shared_codes_;
  std::int64_t longest_shared_ = 0;
};

}  // namespace

std::vector<float> score_where_shared(const Method& method, const std::vector<RecordPair>& pairs) {
  std::vector<float> scores(pairs.size(), NAN);
  const Scoring& given = method.scoring;
  if (!given.table || jobs::is_gpu(method.backend) ||
      method.options.schedule != Schedule::automatic ||
      method.options.memory_limit != Options().memory_limit) {
    return scores;
  }
  const detail::LetterScoring scoring{
      detail::Rules::of(method.options.model, given.gap_extend.has_value()),
      {given.table->scores().begin(), given.table->scores().end()},
      int(given.table->letters().size()),
      float(given.gap_open),
      float(given.gap_extend.value_or(given.gap_open)),
      float(given.temperature)};
  if (!WholePairs::serves(scoring)) return scores;

  const Side queries(pairs, &RecordPair::query);
  const Side targets(pairs, &RecordPair::target);
  const Groups of_queries(queries);
  const Groups of_targets(targets);
  if (of_queries.cost * double(targets.letters) <= of_targets.cost * double(queries.letters)) {
    Scorer(*given.table, queries, of_queries, targets, true).run(scoring, method.backend, scores);
  } else {
    Scorer(*given.table, targets, of_targets, queries, false).run(scoring, method.backend, scores);
  }
  return scores;
}

}  // namespace softsw::align
