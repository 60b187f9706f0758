#include "app/search/trimming.hpp"

#include "app/align/background.hpp"
#include "app/align/cigar.hpp"

#include <algorithm>
#include <cmath>
#include <numeric>

namespace softsw::search_detail {
namespace {

/// In nats: how much better than the scores a close kinship must explain a path for it to be
/// trimmed, and what an end must score to stay even so.
constexpr double least_evidence = 25;
constexpr double least_end_score = 8;

struct Step {
  char kind;
  std::int64_t row;
  std::int64_t column;
  double score;
  /// The chance of its letter, if it matches two identical ones, and else 0.
  double identical_share;
};

/// Between two steps of a CIGAR, before the second of which so many rows have been used.
double transition(const io::Profile& profile, char from, char to, std::int64_t rows) {
  using Profile = io::Profile;
  const auto& steps = profile.positions[rows - 1].steps;
  if (from == 'M') return steps[to == 'M' ? Profile::mm : to == 'D' ? Profile::mi : Profile::md];
  if (from == 'D') return steps[to == 'M' ? Profile::im : Profile::ii];
  return steps[to == 'M' ? Profile::dm : Profile::dd];
}

std::vector<Step> steps_of(const Hit& hit, const align::RecordPair& pair,
                           const align::Scoring& scoring, const ScoreAt& score_at) {
  const SubstitutionTable& table = *scoring.table;
  const align::Background background(table);
  std::array<double, 256> shares{};
  for (std::size_t nth = 0; nth < background.letters.size(); ++nth)
    shares[table.code(background.letters[nth])] = background.shares[nth];
  std::vector<Step> steps;
  align::for_each_step(hit, [&](char kind, std::int64_t row, std::int64_t column) {
    const bool extends = !steps.empty() && steps.back().kind == kind;
    Step step{kind, row, column, extends ? *scoring.gap_extend : scoring.gap_open, 0};
    if (pair.query->profile)
      step.score =
          steps.empty() ? 0 : transition(*pair.query->profile, steps.back().kind, kind, row);
    if (kind == 'M') {
      step.score = score_at(row, column) + (pair.query->profile ? step.score : 0);
      const int code = table.code(pair.query->letters[row]);
      if (code == table.code(pair.target->letters[column])) step.identical_share = shares[code];
    }
    steps.push_back(step);
  });
  return steps;
}

/// The steps [first, end), and their sum.
struct Segment {
  std::size_t first = 0;
  std::size_t end = 0;
  double score = 0;
};

/// The best segment if the share `closeness` of the letters has not changed at all, and the others
/// are related as the scores have it.
Segment best_segment(const std::vector<Step>& steps, const Segment& within, double closeness) {
  Segment best;
  Segment open{within.first, within.first};
  const double changed = std::log1p(-closeness);
  while (open.end < within.end) {
    const Step& step = steps[open.end];
    double score = step.score + (step.kind == 'M' ? changed : 0);
    if (step.identical_share > 0)
      score = std::log(std::exp(score) + closeness / step.identical_share);
    open.score += score;
    ++open.end;
    if (open.score > best.score) best = open;
    if (open.score <= 0) open = {open.end, open.end};
  }
  return best;
}

}  // namespace

void trim(Hit& hit, const align::RecordPair& pair, const align::Scoring& scoring,
          const ScoreAt& score_at) {
  const std::vector<Step> steps = steps_of(hit, pair, scoring, score_at);
  if (steps.empty()) return;
  const Segment whole{0, steps.size()};
  Segment core{0, steps.size(), best_segment(steps, whole, 0).score + least_evidence};
  for (const double closeness : {0.3, 0.5, 0.7, 0.9, 0.99}) {
    const Segment own = best_segment(steps, whole, closeness);
    if (own.score > core.score) core = own;
  }
  if (best_segment(steps, {0, core.first}, 0).score > least_end_score) core.first = 0;
  if (best_segment(steps, {core.end, whole.end}, 0).score > least_end_score) core.end = whole.end;

  const Step& first = steps[core.first];
  const Step& last = steps[core.end - 1];
  std::string kinds;
  double score = 0;
  for (std::size_t nth = core.first; nth < core.end; ++nth) {
    kinds += steps[nth].kind;
    score += steps[nth].score;
  }
  auto& posteriors = hit.match_posteriors;
  posteriors.resize(last.row + 1 - hit.row_begin);
  posteriors.erase(posteriors.begin(), posteriors.begin() + (first.row - hit.row_begin));
  static_cast<Alignment&>(hit) = {
      {first.row, last.row + 1, first.column, last.column + 1, std::int64_t(kinds.size()), score},
      to_cigar(kinds)};
  hit.confidence = std::min(1.0, std::accumulate(posteriors.begin(), posteriors.end(), 0.0) /
                                     double(std::count(kinds.begin(), kinds.end(), 'M')));
}

}  // namespace softsw::search_detail
