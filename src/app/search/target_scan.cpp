#include "app/search/target_scan.hpp"

#include "app/align/report.hpp"

#include <algorithm>
#include <locale>
#include <numeric>
#include <sstream>

namespace softsw::search_detail {
namespace {

constexpr std::size_t pairs_at_once = 1 << 14;
/// What a round may hold, so that memory does not grow with the database.
constexpr std::int64_t letter_bytes_per_thread = 1 << 20;
constexpr std::int64_t most_letter_bytes = 64 << 20;
constexpr std::int64_t vector_bytes_per_rank = 64 << 20;

std::vector<std::size_t> in_order_of_targets(const State& state) {
  std::vector<std::size_t> order(state.is_aligning ? state.hits.size() : 0);
  std::iota(order.begin(), order.end(), 0);
  std::stable_sort(order.begin(), order.end(),
                   [&](auto a, auto b) { return state.hits[a].target < state.hits[b].target; });
  return order;
}

std::vector<std::int64_t> in_order_of_length(const std::vector<io::Record>& queries) {
  std::vector<std::int64_t> order(queries.size());
  std::iota(order.begin(), order.end(), 0);
  std::stable_sort(order.begin(), order.end(),
                   [&](auto a, auto b) { return queries[a].length > queries[b].length; });
  return order;
}

}  // namespace

TargetScan::TargetScan(const Context& context, const std::vector<io::Record>& queries, State& state)
    : context_(context),
      queries_(queries),
      state_(state),
      queries_by_length_(in_order_of_length(queries)),
      hits_by_target_(in_order_of_targets(state)),
      slots_(slot_lengths()),
      reader_(context.targets, true),
      ranking_(state.block_queries, context.request.top, state.hits),
      merged_targets_(state.targets_done) {
  if (state.is_aligning) state.rows.resize(state.hits.size());
  if (context.evalues == nullptr) return;
  for (const io::Record& query : queries) masked_queries_.push_back(context.evalues->masked(query));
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
  if (!state_.is_aligning) return {0, state_.block_queries};
  const auto first_from = [this](std::int64_t least) {
    const auto is_before = [&](std::size_t hit) { return state_.hits[hit].target < least; };
    return std::partition_point(hits_by_target_.begin(), hits_by_target_.end(), is_before) -
           hits_by_target_.begin();
  };
  return {first_from(target), first_from(target + 1)};
}

std::int64_t TargetScan::query_in(std::int64_t slot) const {
  return state_.is_aligning ? state_.hits[hits_by_target_[slot]].query : queries_by_length_[slot];
}

std::vector<std::int64_t> TargetScan::slot_lengths() const {
  std::vector<std::int64_t> lengths(state_.is_aligning ? state_.hits.size() : queries_.size());
  for (std::size_t slot = 0; slot < lengths.size(); ++slot)
    lengths[slot] = queries_[query_in(std::int64_t(slot))].length;
  return lengths;
}

double TargetScan::quota() const {
  // Roughly what a cell costs, in cells of a sequence's score.
  const bool aligns = state_.is_aligning && context_.request.columns != HitColumns::score;
  const double effort = (aligns ? 16 : 1) + double(context_.targets.features()) / 64;
  return context_.request.round_cells * context_.threads / effort;
}

std::int64_t TargetScan::letter_room() const {
  return std::min(letter_bytes_per_thread * context_.threads * context_.ranks.size(),
                  most_letter_bytes);
}

std::vector<TargetScan::Target> TargetScan::read_targets(Round& round) {
  std::int64_t letters_left = letter_room();
  std::int64_t vector_room = vector_bytes_per_rank * context_.ranks.size();
  std::vector<Target> targets;
  const std::int64_t first_read = targets_read_;
  while (!is_done() && !round.is_full() && letters_left > 0 && vector_room > 0 &&
         (targets_read_ == first_read || reader_.has_next())) {
    Target target{state_.targets_done++, reader_.next()};
    ++targets_read_;
    positions_done_ += target.record.length;
    const auto [first, end] = slots_of(target.number);
    if (first == end) continue;
    round.add(target.record.length, first, end);
    letters_left -= std::max(target.record.bytes(), target.record.length);
    vector_room -= target.record.length * context_.targets.features() * std::int64_t{sizeof(float)};
    targets.push_back(std::move(target));
  }
  return targets;
}

Effort TargetScan::run_round(const std::vector<double>& speeds) {
  Round round(slots_, context_.ranks.size(), quota());
  std::vector<Target> targets = read_targets(round);
  std::vector<align::RecordPair> pairs;
  std::vector<Place> places;
  const auto run_pairs = [&] {
    state_.is_aligning ? align(pairs, places) : score(pairs, places);
    pairs.clear();
    places.clear();
  };
  Effort effort;
  for (const Item& item : round.items_of(context_.ranks.rank(), speeds)) {
    auto& [number, target] = targets[item.target];
    reader_.load(target);
    effort.cost += item.cost;
    for (std::int64_t slot = item.first; slot < item.end; ++slot) {
      const io::Record& query =
          (masked_queries_.empty() ? queries_ : masked_queries_)[query_in(slot)];
      pairs.push_back({&query, &target});
      places.push_back({slot, number});
      if (!state_.is_aligning) effort.cells += double(query.length) * double(target.length);
      if (pairs.size() == pairs_at_once) run_pairs();
    }
  }
  run_pairs();
  return effort;
}

void TargetScan::score(const std::vector<align::RecordPair>& pairs,
                       const std::vector<Place>& places) {
  const Evalues* evalues = context_.evalues;
  const auto results = evalues != nullptr ? evalues->score(pairs)
                                          : context_.aligner.run(pairs, align::Detail::score);
  for (std::size_t nth = 0; nth < pairs.size(); ++nth) {
    const std::int64_t query = query_in(places[nth].slot);
    const std::int64_t target = places[nth].target;
    if (context_.request.exclude_self && state_.queries_done + query == target) continue;
    const auto& significance = results[nth].significance;
    if (evalues == nullptr) ranking_.offer({query, target, results[nth].score});
    if (significance) ranking_.offer({query, target, -significance->log_evalue});
  }
}

void TargetScan::align(const std::vector<align::RecordPair>& pairs,
                       const std::vector<Place>& places) {
  const HitColumns columns = context_.request.columns;
  const align::Method& method = context_.aligner.method();
  std::vector<align::Aligned> results(pairs.size());
  if (context_.evalues != nullptr) {
    results = context_.evalues->run(
        pairs, columns == HitColumns::score ? align::Detail::score : align::Detail::alignment);
  } else if (columns != HitColumns::score) {
    results = context_.aligner.run(pairs, align::Detail::path);
  } else if (method.strand) {
    results = context_.aligner.run(pairs, align::Detail::score);
  }
  std::ostringstream out;
  out.imbue(std::locale::classic());
  for (std::size_t nth = 0; nth < pairs.size(); ++nth) {
    const std::size_t hit = hits_by_target_[places[nth].slot];
    if (context_.evalues == nullptr) results[nth].score = float(state_.hits[hit].score);
    touches_band_ |= results[nth].touches_band();
    out.str({});
    const align::RecordPair unmasked{&queries_[state_.hits[hit].query], pairs[nth].target};
    align::print_rows(out, unmasked, results[nth], columns, method);
    std::string rows = out.str();
    if (rows.empty()) continue;
    std::replace(rows.begin(), rows.end() - 1, '\n', row_separator);
    new_rows_ += std::to_string(hit) + '\t' + rows;
  }
}

void TargetScan::merge() { state_.is_aligning ? merge_rows() : merge_hits(); }

void TargetScan::merge_hits() {
  const Ranks& ranks = context_.ranks;
  std::string bytes;
  ranks.together([&] {
    if (ranks.rank() == 0) return;
    std::vector<Hit> fresh = ranking_.hits();
    const auto is_known = [this](const Hit& hit) { return hit.target < merged_targets_; };
    fresh.erase(std::remove_if(fresh.begin(), fresh.end(), is_known), fresh.end());
    bytes = to_bytes(fresh);
  });
  ranks.collect(bytes, [this](const std::string& received) {
    for (const Hit& hit : from_bytes<Hit>(received)) ranking_.offer(hit);
  });
  ranks.on_first([&] { bytes = to_bytes(ranking_.hits()); });
  ranks.broadcast(bytes, 0);
  ranks.together([&] {
    state_.hits = from_bytes<Hit>(bytes);
    ranking_ = Ranking(state_.block_queries, context_.request.top, state_.hits);
    merged_targets_ = state_.targets_done;
  });
}

void TargetScan::merge_rows() {
  context_.ranks.collect(new_rows_, [this](const std::string& received) {
    std::istringstream lines(received);
    for (std::string hit; std::getline(lines, hit, '\t');)
      std::getline(lines, state_.rows[std::stoull(hit)]);
  });
  new_rows_.clear();
}

}  // namespace softsw::search_detail
