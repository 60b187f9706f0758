#include "app/search/evalues.hpp"

#include "app/align/strands.hpp"
#include "app/search/locating.hpp"
#include "app/search/patterns.hpp"

#include <algorithm>
#include <cmath>
#include <deque>
#include <unordered_map>

namespace softsw::search_detail {
namespace {

using align::Aligned;
using align::Detail;

/// Candidates are judged once they have so many.
constexpr std::size_t most_blocks = 1 << 16;

/// A slope of the tail only ever makes a score less surprising.
double at_slope(double slope, double surprise) { return std::min(slope * surprise, surprise); }

}  // namespace

struct Evalues::Candidate {
  struct Block {
    Window window;
    /// Without its bias, and without the hits so far. NaN until that is known.
    float score = NAN;
  };

  Aligned* result;
  PairLengths lengths;
  /// The surprise of its score with its bias. So that the sweep misses no hit, none has more.
  double ceiling;
  double slope;
  std::vector<Block> blocks = {};
  /// Whether each strand is one block.
  bool is_small = true;

  [[nodiscard]] const Block& best() const {
    return *std::max_element(blocks.begin(), blocks.end(),
                             [](const Block& a, const Block& b) { return a.score < b.score; });
  }

  /// In the order of their significance.
  void add(const align::StrandHit& hit) {
    for (Block& block : blocks) {
      if (block.window.meets(hit)) block.score = NAN;
    }
    const auto is_stronger = [](const align::StrandHit& a, const align::StrandHit& b) {
      return a.significance->bits > b.significance->bits;
    };
    auto& hits = result->hits;
    hits.insert(std::upper_bound(hits.begin(), hits.end(), hit, is_stronger), hit);
    result->significance = hits.front().significance;
    result->is_reverse = hits.front().is_reverse;
  }
};

Evalues::Evalues(const align::Aligner& aligner, const LengthSets& lengths, double most,
                 std::int64_t records)
    : aligner_(aligner),
      windows_(aligner.method()),
      chance_(aligner.method(), lengths),
      log_trials_(std::log(double(records) * (aligner.method().strand == Strand::both ? 2 : 1))),
      log_most_(std::log(most)) {
  const std::int64_t usual_query =
      *std::next(lengths.queries.begin(), std::int64_t(lengths.queries.size()) / 2);
  for (const std::int64_t length : lengths.targets)
    target_floors_[length] = chance_.score_for(log_trials_ - log_most_, {usual_query, length});
}

double Evalues::query_floor(std::int64_t length) const {
  const auto [entry, is_new] = query_floors_.emplace(length, HUGE_VAL);
  if (!is_new) return entry->second;
  for (const auto& [columns, floor] : target_floors_)
    entry->second = std::min(entry->second,
                             chance_.score_for(log_trials_ - log_most_, {length, columns}) - floor);
  return entry->second;
}

std::optional<align::Significance> Evalues::significance(const Candidate& candidate,
                                                         double surprise) const {
  surprise = at_slope(candidate.slope, std::min(surprise, candidate.ceiling));
  if (!is_wanted(surprise)) return {};
  const auto [rows, columns] = candidate.lengths;
  return {{(surprise + std::log(double(rows) * double(columns))) / std::log(2.0),
           log_trials_ - surprise}};
}

std::vector<Aligned> Evalues::run(const std::vector<align::RecordPair>& pairs,
                                  std::vector<Aligned> results, Detail detail) const {
  const Strand strand = aligner_.method().strand.value_or(Strand::forward);
  const bool is_protein = !align::has_strands(aligner_.method().scoring);
  std::unordered_map<const io::Record*, io::Record> complements;
  std::unordered_map<const io::Record*, double> slopes;
  std::deque<Candidate> held;
  Candidates waiting;
  std::size_t blocks = 0;
  for (std::size_t nth = 0; nth < pairs.size(); ++nth) {
    const auto [query, target] = pairs[nth];
    if (!std::isfinite(results[nth].score)) continue;
    const double ceiling = chance_.surprise(results[nth].score, pairs[nth].lengths());
    if (!is_wanted(ceiling)) continue;
    if (slopes.count(query) == 0) slopes[query] = is_protein ? tail_slope(query->letters) : 1;
    if (!is_wanted(at_slope(slopes[query], ceiling))) continue;

    Candidate& candidate =
        held.emplace_back(Candidate{&results[nth], pairs[nth].lengths(), ceiling, slopes[query]});
    if (strand != Strand::reverse) add_blocks(candidate, pairs[nth], false);
    if (strand != Strand::forward) {
      if (complements.count(query) == 0) complements[query] = align::reverse_complement(*query);
      add_blocks(candidate, {&complements[query], target}, true);
    }
    if (!candidate.blocks.empty()) waiting.push_back(&candidate);
    if ((blocks += candidate.blocks.size()) < most_blocks) continue;
    judge(waiting, detail);
    waiting.clear();
    held.clear();
    blocks = 0;
  }
  judge(waiting, detail);
  return results;
}

void Evalues::add_blocks(Candidate& candidate, const align::RecordPair& pair,
                         bool is_reverse) const {
  const std::vector<Interval> down = blocks_along(candidate.lengths.rows);
  const std::vector<Interval> across = blocks_along(candidate.lengths.columns);
  candidate.is_small = down.size() == 1 && across.size() == 1;
  for (const Interval& rows : down) {
    std::vector<Window> windows;
    windows.reserve(across.size());
    for (const Interval& columns : across)
      windows.push_back({pair, is_reverse, rows, columns, &candidate.result->hits});
    if (candidate.is_small) return candidate.blocks.push_back({windows.front()});
    const std::vector<float> scores = windows_.plain_scores(windows);
    for (std::size_t nth = 0; nth < windows.size(); ++nth) {
      if (is_wanted(chance_.surprise_of_part(scores[nth], candidate.lengths)))
        candidate.blocks.push_back({windows[nth]});
    }
  }
}

void Evalues::score_blocks(const Candidates& candidates) const {
  std::vector<Candidate::Block*> blocks;
  std::vector<Window> windows;
  for (Candidate* each : candidates) {
    for (Candidate::Block& block : each->blocks) {
      if (!std::isnan(block.score)) continue;
      blocks.push_back(&block);
      windows.push_back(block.window);
    }
  }
  const std::vector<float> scores = windows_.scores(windows);
  for (std::size_t nth = 0; nth < blocks.size(); ++nth) blocks[nth]->score = scores[nth];
}

void Evalues::judge(const Candidates& candidates, Detail detail) const {
  Candidates whole;
  Candidates by_place;
  for (Candidate* each : candidates)
    (each->is_small && !aligner_.method().hits ? whole : by_place).push_back(each);
  judge_whole(whole, detail);
  while (!by_place.empty()) by_place = add_hit(by_place, detail);
}

void Evalues::judge_whole(const Candidates& candidates, Detail detail) const {
  score_blocks(candidates);
  std::vector<Aligned*> results;
  std::vector<Window> windows;
  for (Candidate* each : candidates) {
    const auto& [window, score] = each->best();
    each->result->is_reverse = window.is_reverse;
    each->result->significance = significance(*each, chance_.surprise(score, each->lengths));
    if (!each->result->significance || detail == Detail::score) continue;
    results.push_back(each->result);
    windows.push_back(window);
  }
  std::vector<align::StrandHit> paths = windows_.paths(windows);
  for (std::size_t nth = 0; nth < paths.size(); ++nth) results[nth]->hits = {std::move(paths[nth])};
}

Evalues::Candidates Evalues::add_hit(const Candidates& candidates, Detail detail) const {
  score_blocks(candidates);
  std::vector<Window> windows;
  for (const Candidate* each : candidates) windows.push_back(each->best().window);
  const std::vector<Location> locations = locate(windows_, windows, Growth::within_a_matrix);
  for (std::size_t nth = 0; nth < windows.size(); ++nth) windows[nth] = locations[nth].window;
  const std::vector<float> scores = windows_.scores(windows);

  const bool aligns = detail != Detail::score || aligner_.method().hits;
  std::vector<std::pair<Candidate*, align::Significance>> found;
  windows.clear();
  for (std::size_t nth = 0; nth < candidates.size(); ++nth) {
    Candidate& each = *candidates[nth];
    auto [window, beyond] = locations[nth];
    double surprise = chance_.surprise_of_part(scores[nth], each.lengths);
    // Beyond a matrix nothing is masked, so a later hit would become the first again.
    const bool is_long = beyond && each.result->hits.empty();
    // So long a hit has nearly all of its pair's score, and loses the share that this part has
    // lost.
    if (is_long)
      surprise =
          std::max(surprise, each.ceiling * scores[nth] / windows_.plain_scores({window})[0]);
    const auto judged = significance(each, surprise);
    if (!judged) continue;
    if (aligns) {
      found.emplace_back(&each, *judged);
      windows.push_back(is_long ? locate(windows_, {*beyond}, Growth::unlimited)[0].window
                                : window);
    } else {
      each.result->significance = judged;
      each.result->is_reverse = window.is_reverse;
    }
  }

  std::vector<align::StrandHit> paths = windows_.paths(windows);
  Candidates unfinished;
  for (std::size_t nth = 0; nth < paths.size(); ++nth) {
    const auto [each, judged] = found[nth];
    paths[nth].significance = judged;
    each->add(paths[nth]);
    if (std::int64_t(each->result->hits.size()) < aligner_.method().hits.value_or(1))
      unfinished.push_back(each);
  }
  return unfinished;
}

}  // namespace softsw::search_detail
