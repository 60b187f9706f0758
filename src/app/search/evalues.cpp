#include "app/search/evalues.hpp"

#include "app/align/a3m.hpp"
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
  Trial trial;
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

Evalues::Evalues(const align::Aligner& aligner, const ChanceScores& chance,
                 const LengthSets& lengths, double most, std::int64_t records)
    : Judge(most, double(records) * (aligner.method().strand == Strand::both ? 2 : 1)),
      aligner_(aligner),
      windows_(aligner.method()),
      chance_(chance) {
  const std::int64_t usual_query =
      *std::next(lengths.queries.begin(), std::int64_t(lengths.queries.size()) / 2);
  for (const std::int64_t length : lengths.targets)
    target_floors_[length] = chance_.score_for(least_surprise(), {{usual_query, length}});
}

double Evalues::query_floor(std::int64_t length) const {
  const auto [entry, is_new] = query_floors_.emplace(length, HUGE_VAL);
  if (!is_new) return entry->second;
  for (const auto& [columns, floor] : target_floors_)
    entry->second =
        std::min(entry->second, chance_.score_for(least_surprise(), {{length, columns}}) - floor);
  return entry->second;
}

std::optional<align::Significance> Evalues::significance(const Candidate& candidate,
                                                         double surprise) const {
  return significance_of(at_slope(candidate.slope, surprise), candidate.trial.lengths);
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
    const Trial trial = chance_.trial(*query, target->length);
    const double ceiling = chance_.surprise(results[nth].score, trial);
    if (!is_wanted(ceiling)) continue;
    if (slopes.count(query) == 0) slopes[query] = is_protein ? tail_slope(*query) : 1;
    if (!is_wanted(at_slope(slopes[query], ceiling))) continue;

    Candidate& candidate =
        held.emplace_back(Candidate{&results[nth], trial, ceiling, slopes[query]});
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
  const std::vector<Interval> down = blocks_along(pair.query->length);
  const std::vector<Interval> across = blocks_along(pair.target->length);
  candidate.is_small = down.size() == 1 && across.size() == 1;
  for (const Interval& rows : down) {
    std::vector<Window> windows;
    windows.reserve(across.size());
    for (const Interval& columns : across)
      windows.push_back({pair, is_reverse, rows, columns, &candidate.result->hits});
    if (candidate.is_small) return candidate.blocks.push_back({windows.front()});
    const std::vector<float> scores = windows_.plain_scores(windows);
    for (std::size_t nth = 0; nth < windows.size(); ++nth) {
      if (is_wanted(chance_.surprise_of_part(scores[nth], candidate.trial)))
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

void Evalues::discount(const Candidates& candidates, const std::vector<Window>& windows,
                       std::vector<double>& surprises) const {
  std::vector<std::size_t> numbers;
  std::vector<Window> strong;
  for (std::size_t nth = 0; nth < windows.size(); ++nth) {
    const auto& profile = windows[nth].pair.query->profile;
    surprises[nth] = std::min(surprises[nth], candidates[nth]->ceiling);
    // A close relative of a member is never a weak hit.
    if (!profile || !profile->own_gain || surprises[nth] < surprise_for(0) ||
        !is_wanted(surprises[nth]))
      continue;
    numbers.push_back(nth);
    strong.push_back(windows[nth]);
  }
  const std::vector<align::StrandHit> paths = windows_.best_paths(strong);
  for (std::size_t nth = 0; nth < paths.size(); ++nth) {
    const align::RecordPair& pair = strong[nth].pair;
    surprises[numbers[nth]] -= pair.query->profile->own_gain(align::a3m_row(pair, paths[nth]));
  }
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
  std::vector<Window> best;
  std::vector<double> surprises;
  for (const Candidate* each : candidates) {
    best.push_back(each->best().window);
    surprises.push_back(chance_.surprise(each->best().score, each->trial));
  }
  discount(candidates, best, surprises);
  std::vector<Aligned*> results;
  std::vector<Window> windows;
  for (std::size_t nth = 0; nth < candidates.size(); ++nth) {
    Aligned* result = candidates[nth]->result;
    result->is_reverse = best[nth].is_reverse;
    result->significance = significance(*candidates[nth], surprises[nth]);
    if (!result->significance || detail == Detail::score) continue;
    results.push_back(result);
    windows.push_back(best[nth]);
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

  // Beyond a matrix nothing is masked, so a later hit would become the first again.
  const auto is_long = [&](std::size_t nth) {
    return locations[nth].beyond && candidates[nth]->result->hits.empty();
  };
  std::vector<double> surprises;
  for (std::size_t nth = 0; nth < candidates.size(); ++nth) {
    double& surprise =
        surprises.emplace_back(chance_.surprise_of_part(scores[nth], candidates[nth]->trial));
    // So long a hit has nearly all of its pair's score, and loses the share that this part has
    // lost.
    if (is_long(nth))
      surprise = std::max(surprise, candidates[nth]->ceiling * scores[nth] /
                                        windows_.plain_scores({windows[nth]})[0]);
  }
  discount(candidates, windows, surprises);

  const bool aligns = detail != Detail::score || aligner_.method().hits;
  std::vector<std::pair<Candidate*, align::Significance>> found;
  windows.clear();
  for (std::size_t nth = 0; nth < candidates.size(); ++nth) {
    Candidate& each = *candidates[nth];
    const auto& [window, beyond] = locations[nth];
    const auto judged = significance(each, surprises[nth]);
    if (!judged) continue;
    if (aligns) {
      found.emplace_back(&each, *judged);
      windows.push_back(is_long(nth) ? locate(windows_, {*beyond}, Growth::unlimited)[0].window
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
