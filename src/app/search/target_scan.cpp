#include "app/search/target_scan.hpp"

#include "app/align/report.hpp"
#include "app/search/checkpoint.hpp"
#include "app/search/iterating.hpp"

#include <algorithm>
#include <cmath>
#include <locale>
#include <map>
#include <numeric>
#include <sstream>

namespace softsw::search_detail {
namespace {

constexpr std::size_t pairs_at_once = 1 << 14;
/// What a round may hold, so that memory does not grow with the database.
constexpr std::int64_t letter_bytes_per_thread = 4 << 20;
constexpr std::int64_t most_letter_bytes = 64 << 20;
constexpr std::int64_t vector_bytes_per_rank = 64 << 20;

std::vector<std::size_t> in_order_of_targets(const State& state) {
  std::vector<std::size_t> order(state.scan == Scan::align ? state.hits.size() : 0);
  std::iota(order.begin(), order.end(), 0);
  std::stable_sort(order.begin(), order.end(),
                   [&](auto a, auto b) { return state.hits[a].target < state.hits[b].target; });
  return order;
}

std::vector<std::int64_t> in_order_of_length(const std::vector<io::Record>& queries,
                                             const std::vector<bool>& rests) {
  std::vector<std::int64_t> order;
  for (std::size_t query = 0; query < queries.size(); ++query) {
    if (!rests[query]) order.push_back(std::int64_t(query));
  }
  const auto key = [&](auto query) {
    return std::pair(bool(queries[query].profile), -queries[query].length);
  };
  std::stable_sort(order.begin(), order.end(), [&](auto a, auto b) { return key(a) < key(b); });
  return order;
}

/// Embedded proteins are known by their numbers. A table gets their names and letters at the end,
/// and the other formats here.
void print_rows(std::ostream& out, const align::RecordPair& pair, const align::Aligned& result,
                const Context& context) {
  const HitColumns columns = context.request.columns;
  if (columns < HitColumns::paf || context.targets.proteins() == nullptr)
    return align::print_rows(out, pair, result, columns, context.aligner.method());
  const io::Record query = context.queries.proteins()->lettered(*pair.query);
  const io::Record target = context.targets.proteins()->lettered(*pair.target);
  align::print_rows(out, {&query, &target}, result, columns, context.aligner.method());
}

}  // namespace

TargetScan::TargetScan(const Context& context, const std::vector<io::Record>& queries,
                       const std::vector<bool>& rests, State& state)
    : context_(context),
      queries_(queries),
      state_(state),
      queries_by_length_(in_order_of_length(queries, rests)),
      hits_by_target_(in_order_of_targets(state)),
      slots_(slot_lengths()),
      reader_(context.targets, true),
      ranking_(ranking_of_state()),
      merged_targets_(state.targets_done) {
  if (!has_every_pair() || !Screening::serves(context)) return;
  std::vector<Screening::Query> in_slots;
  for (const std::int64_t query : queries_by_length_) {
    if (!queries[query].profile) in_slots.push_back({&queries[query], query, self_of(query)});
  }
  sequence_slots_ = std::int64_t(in_slots.size());
  screening_.emplace(context, std::move(in_slots), ranking_);
}

std::int64_t TargetScan::self_of(std::int64_t query) const {
  return context_.request.exclude_self ? state_.queries_done + query : -1;
}

Ranking TargetScan::ranking_of_state() const {
  const std::int64_t records = context_.targets.census().records;
  return {state_.block_queries, std::min(context_.request.top.value_or(records), records) + 1,
          state_.hits};
}

void TargetScan::look_ahead() {
  reader_.look_ahead(letter_room(), context_.ranks);
  // An earlier run has done these.
  while (targets_read_ < state_.targets_done) {
    context_.ranks.together([&] {
      do {
        positions_done_ += reader_.next().length;
      } while (++targets_read_ < state_.targets_done && reader_.has_next());
    });
    reader_.look_ahead(letter_room(), context_.ranks);
  }
}

std::pair<std::int64_t, std::int64_t> TargetScan::slots_of(std::int64_t target) const {
  if (has_every_pair()) return {0, queries_by_length_.size()};
  const auto first_from = [this](std::int64_t least) {
    const auto is_before = [&](std::size_t hit) { return state_.hits[hit].target < least; };
    return std::partition_point(hits_by_target_.begin(), hits_by_target_.end(), is_before) -
           hits_by_target_.begin();
  };
  return {first_from(target), first_from(target + 1)};
}

std::int64_t TargetScan::query_in(std::int64_t slot) const {
  return has_every_pair() ? queries_by_length_[slot] : state_.hits[hits_by_target_[slot]].query;
}

std::vector<std::int64_t> TargetScan::slot_lengths() const {
  std::vector<std::int64_t> lengths(has_every_pair() ? queries_by_length_.size()
                                                     : state_.hits.size());
  for (std::size_t slot = 0; slot < lengths.size(); ++slot)
    lengths[slot] = queries_[query_in(std::int64_t(slot))].length;
  return lengths;
}

double TargetScan::quota() const {
  // Roughly what a cell costs, in cells of a sequence's score.
  const bool aligns_all =
      context_.judge == nullptr ? state_.scan != Scan::select : !has_every_pair();
  const bool aligns = aligns_all && context_.request.columns != HitColumns::score;
  const double effort = (aligns ? 16 : 1) + double(context_.targets.features()) / 64;
  return context_.request.round_cells * context_.threads / effort;
}

std::int64_t TargetScan::letter_room() const {
  return std::min(letter_bytes_per_thread * context_.threads * context_.ranks.size(),
                  most_letter_bytes);
}

bool TargetScan::can_read() const {
  return targets_read_ < context_.targets.census().records && reader_.has_next();
}

void TargetScan::read_round(const std::vector<double>& speeds) {
  Round round(slots_, context_.ranks.size(), quota());
  Work& work = ahead_.emplace_back();
  std::int64_t letters_left = letter_room();
  std::int64_t vector_room = vector_bytes_per_rank * context_.ranks.size();
  do {
    Target target{targets_read_++, reader_.next()};
    ++work.records;
    work.positions += target.record.length;
    const auto [first, end] = slots_of(target.number);
    if (first == end) continue;
    round.add(target.record.length, first, end);
    letters_left -= std::max(target.record.bytes(), target.record.length);
    if (context_.targets.codebooks() == nullptr)
      vector_room -=
          target.record.length * context_.targets.features() * std::int64_t{sizeof(float)};
    work.targets.push_back(std::move(target));
  } while (can_read() && !round.is_full() && letters_left > 0 && vector_room > 0);
  work.items = round.items_of(context_.ranks.rank(), speeds);
  for (const Item& item : work.items) reader_.load(work.targets[item.target].record);
  if (screening_) screen(work);
}

void TargetScan::screen(Work& work) {
  std::map<std::pair<std::int64_t, std::int64_t>, std::vector<const Target*>> by_slots;
  for (const Item& item : work.items) {
    if (item.first < sequence_slots_)
      by_slots[{item.first, std::min(item.end, sequence_slots_)}].push_back(
          &work.targets[item.target]);
  }
  for (const auto& [slots, targets] : by_slots)
    work.screened_blocks += screening_->add(slots.first, slots.second, targets);
}

void TargetScan::screen_profiles(const Work& work,
                                 const std::function<void(const Screening::Pair&)>& take) const {
  for (auto slot = sequence_slots_; slot < std::int64_t(queries_by_length_.size()); ++slot) {
    std::vector<const Target*> targets;
    for (const Item& item : work.items) {
      const Target& target = work.targets[item.target];
      if (item.first <= slot && slot < item.end && target.number != self_of(query_in(slot)))
        targets.push_back(&target);
    }
    for (const Target* target : screening_->passed(queries_[query_in(slot)], targets))
      take({slot, target});
  }
}

Effort TargetScan::run_round(const std::vector<double>& speeds) {
  if (is_done()) return {};
  if (ahead_.empty()) read_round(speeds);
  if (screening_ && screening_->works_ahead() && can_read()) read_round(speeds);
  const Work& work = ahead_.front();
  std::vector<Screening::Pair> places;
  const auto run_if_many = [&] {
    if (places.size() >= pairs_at_once) run_pairs(std::exchange(places, {}));
  };
  const auto take = [&](const Screening::Pair& candidate) {
    places.push_back(candidate);
    run_if_many();
  };
  for (int block = 0; block < work.screened_blocks; ++block) {
    for (const Screening::Pair& candidate : screening_->take()) take(candidate);
  }
  if (screening_) screen_profiles(work, take);
  Effort effort;
  for (const Item& item : work.items) {
    const Target& target = work.targets[item.target];
    effort.cost += item.cost;
    if (has_every_pair())
      effort.cells += slots_.positions(item.first, item.end) * double(target.record.length);
    for (std::int64_t slot = item.first; !screening_ && slot < item.end; ++slot) {
      if (self_of(query_in(slot)) != target.number) places.emplace_back(slot, &target);
    }
    run_if_many();
  }
  run_pairs(places);
  state_.targets_done += work.records;
  positions_done_ += work.positions;
  ahead_.pop_front();
  return effort;
}

std::vector<align::Aligned> TargetScan::results_of(
    const std::vector<align::RecordPair>& pairs) const {
  using align::Detail;
  const bool aligns = state_.scan != Scan::select && context_.request.columns != HitColumns::score;
  const align::Aligner& aligner = context_.aligner;
  const auto scores = [&] {
    return screening_ ? screening_->rescore(pairs) : aligner.run(pairs, Detail::score);
  };
  if (context_.judge != nullptr)
    return context_.judge->run(pairs, scores(), aligns ? Detail::alignment : Detail::score);
  if (aligns) return aligner.run(pairs, has_every_pair() ? Detail::alignment : Detail::path);
  // The hits have their scores, but not their strands.
  return has_every_pair() || aligner.method().strand ? scores()
                                                     : std::vector<align::Aligned>(pairs.size());
}

double TargetScan::ranked_by(const align::Aligned& result) const {
  if (context_.judge == nullptr) return result.score;
  return result.significance ? -result.significance->log_evalue : -HUGE_VAL;
}

void TargetScan::run_pairs(const std::vector<Screening::Pair>& places) {
  if (places.empty()) return;
  std::vector<align::RecordPair> pairs;
  pairs.reserve(places.size());
  for (const auto& [slot, target] : places)
    pairs.push_back({&queries_[query_in(slot)], &target->record});
  std::vector<align::Aligned> results = results_of(pairs);
  std::ostringstream out;
  out.imbue(std::locale::classic());
  for (std::size_t nth = 0; nth < pairs.size(); ++nth) {
    const auto [slot, target] = places[nth];
    align::Aligned& result = results[nth];
    if (!has_every_pair() && context_.judge == nullptr)
      result.score = float(state_.hits[hits_by_target_[slot]].score);
    const RankedPair hit{query_in(slot), target->number, ranked_by(result)};
    if (state_.scan == Scan::select) ranking_.offer(hit);
    if (state_.scan == Scan::select || hit.score == -HUGE_VAL) continue;
    if (state_.scan == Scan::gather) {
      found_ += member_line(hit, state_.iterations_done, pairs[nth], result);
      continue;
    }
    touches_band_ |= result.touches_band();
    out.str({});
    print_rows(out, pairs[nth], result, context_);
    if (out.tellp() > 0) found_ += found_line(hit, out.str());
  }
}

void TargetScan::merge_hits() {
  const Ranks& ranks = context_.ranks;
  std::string bytes;
  ranks.together([&] {
    if (ranks.rank() == 0) return;
    std::vector<RankedPair> fresh = ranking_.hits();
    const auto is_known = [this](const RankedPair& hit) { return hit.target < merged_targets_; };
    fresh.erase(std::remove_if(fresh.begin(), fresh.end(), is_known), fresh.end());
    bytes = to_bytes(fresh);
  });
  ranks.collect(bytes, [this](const std::string& received) {
    for (const RankedPair& hit : from_bytes<RankedPair>(received)) ranking_.offer(hit);
  });
  ranks.on_first([&] { bytes = to_bytes(ranking_.hits()); });
  ranks.broadcast(bytes, 0);
  ranks.together([&] {
    state_.hits = from_bytes<RankedPair>(bytes);
    ranking_ = ranking_of_state();
    merged_targets_ = state_.targets_done;
  });
}

}  // namespace softsw::search_detail
