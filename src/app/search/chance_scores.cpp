#include "app/search/chance_scores.hpp"

#include "app/align/background.hpp"
#include "app/align/balance.hpp"
#include "app/call/session.hpp"

#include <algorithm>
#include <cmath>
#include <numeric>
#include <random>
#include <utility>

namespace softsw::search_detail {
namespace {

/// Fewer samples than this above a score say too little of it.
constexpr int fewest_samples = 12;
constexpr std::int64_t shortest_side = 5;
constexpr int most_sides = 8;
/// The longest side has room for an alignment of so many nats, and so for those of chance.
constexpr double ample_score = 60;
/// That of a hit in a database of middling size.
constexpr int usual_level = 8;

constexpr std::int64_t length_of(int side) { return shortest_side << side; }

/// The distributions of the standard library differ from one to another.
class Random {
 public:
  explicit Random(std::uint64_t seed) : engine_(seed) {}

  double uniform() { return double(std::int64_t(engine_() >> 11)) * 0x1p-53; }

 private:
  std::mt19937_64 engine_;
};

/// Draws an index in proportion to its weight.
class Lottery {
 public:
  explicit Lottery(const std::vector<double>& weights) {
    std::partial_sum(weights.begin(), weights.end(), std::back_inserter(sums_));
    for (int part = 0; part < parts; ++part)
      firsts_[part] = from(part == 0 ? 0 : firsts_[part - 1], double(part) / parts);
  }

  [[nodiscard]] double total() const { return sums_.back(); }

  std::size_t draw(Random& random) const {
    const double share = random.uniform();
    return from(firsts_[int(share * parts)], share);
  }

 private:
  /// So many that most draws need no search.
  static constexpr int parts = 4096;

  [[nodiscard]] std::uint16_t from(std::size_t index, double share) const {
    while (sums_[index] <= share * total() && index + 1 < sums_.size()) ++index;
    return std::uint16_t(index);
  }

  std::vector<double> sums_;
  std::array<std::uint16_t, parts> firsts_{};
};

/// Gives `visit(weight, score)` for each pair of the background's letters.
template <class Visit>
std::vector<double> for_each_match(const SubstitutionTable& table,
                                   const align::Background& background, Visit visit) {
  const auto& [letters, shares] = background;
  std::vector<double> results;
  for (std::size_t a = 0; a < letters.size(); ++a) {
    for (std::size_t b = 0; b < letters.size(); ++b) {
      const double score = table.score(table.code(letters[a]), table.code(letters[b]));
      results.push_back(visit(shares[a] * shares[b] * std::exp(score), score));
    }
  }
  return results;
}

/// Draws alignments in proportion to their weights.
class Planter {
 public:
  struct Sample {
    io::Record query;
    io::Record target;
    /// Its part of the mean of Z. It is 0 if the alignment did not fit.
    double share = 0;
    double span = 0;
  };

  explicit Planter(const align::Scoring& scoring)
      : background_(*scoring.table),
        opening_(align::gap_weight(scoring) / (1 + align::gap_weight(scoring))),
        extension_(std::exp(*scoring.gap_extend)),
        letters_(background_.shares),
        matches_(for_each_match(*scoring.table, background_,
                                [](double weight, double /*score*/) { return weight; })) {
    const auto scores =
        for_each_match(*scoring.table, background_,
                       [](double weight, double score) { return weight > 0 ? weight * score : 0; });
    score_per_match_ = std::accumulate(scores.begin(), scores.end(), 0.0) / matches_.total();
  }

  [[nodiscard]] double score_per_match() const { return score_per_match_; }

  /// The samples spread evenly over the square root of the count of matches, since the short
  /// alignments are those near the scores that matter.
  Sample draw(int nth, int samples, const PairLengths& lengths, Random& random) const {
    const auto most = double(std::min(lengths.rows, lengths.columns));
    const double matches = 1 + std::floor(most * std::pow((nth + random.uniform()) / samples, 2));
    const double probability = std::sqrt(matches / most) - std::sqrt((matches - 1) / most);
    std::string query;
    std::string target;
    for (int match = 0; match < matches; ++match) {
      for (std::string* side : {&query, &target}) {
        double odds = match > 0 ? opening_ : 0;
        while (random.uniform() < std::exchange(odds, extension_)) *side += letter(random);
      }
      const std::size_t both = matches_.draw(random);
      query += background_.letters[both / background_.letters.size()];
      target += background_.letters[both % background_.letters.size()];
    }
    const auto places = [](std::int64_t length, const std::string& part) {
      return double(std::max<std::int64_t>(length + 1 - std::int64_t(part.size()), 0));
    };
    const double share = matches_.total() * places(lengths.rows, query) *
                         places(lengths.columns, target) / probability / samples;
    if (share == 0) return {};
    return {with_flanks(query, lengths.rows, random), with_flanks(target, lengths.columns, random),
            share, double(query.size() + target.size()) / 2};
  }

 private:
  char letter(Random& random) const { return background_.letters[letters_.draw(random)]; }

  io::Record with_flanks(const std::string& part, std::int64_t length, Random& random) const {
    std::string letters(length - part.size(), ' ');
    for (char& each : letters) each = letter(random);
    letters.insert(std::size_t(random.uniform() * double(letters.size() + 1)), part);
    return {"random", std::move(letters), {}, length};
  }

  align::Background background_;
  /// Probabilities, of a gap between two matches and of its going on.
  double opening_;
  double extension_;
  Lottery letters_;
  Lottery matches_;
  double score_per_match_;
};

struct Scored {
  double score;
  double share;
  double span;
};

std::vector<Planter::Sample> draw_samples(const Planter& planter, const PairLengths& lengths) {
  Random random((lengths.rows << 16) + lengths.columns);
  // Short alignments seldom score high, even when they are planted.
  const int samples = lengths.rows <= 20 ? 4096 : 1024;
  std::vector<Planter::Sample> drawn;
  for (int nth = 0; nth < samples; ++nth) {
    if (auto sample = planter.draw(nth, samples, lengths, random); sample.share > 0)
      drawn.push_back(std::move(sample));
  }
  return drawn;
}

std::vector<Scored> score_samples(const align::Aligner& aligner,
                                  const std::vector<Planter::Sample>& drawn) {
  std::vector<align::RecordPair> pairs;
  pairs.reserve(drawn.size());
  for (const auto& sample : drawn) pairs.push_back({&sample.query, &sample.target});
  const auto results = aligner.run(pairs, align::Detail::score);
  std::vector<Scored> scored;
  for (std::size_t nth = 0; nth < drawn.size(); ++nth)
    scored.push_back({results[nth].score, drawn[nth].share, drawn[nth].span});
  return scored;
}

ChanceScores::Curve curve_of(std::vector<Scored> scored) {
  std::stable_sort(scored.begin(), scored.end(),
                   [](const Scored& a, const Scored& b) { return a.score < b.score; });
  std::vector<double> tails(scored.size() + 1);
  std::vector<double> spans(scored.size() + 1);
  for (std::size_t nth = scored.size(); nth-- > 0;) {
    const double probability = scored[nth].share * std::exp(-scored[nth].score);
    tails[nth] = tails[nth + 1] + probability;
    spans[nth] = spans[nth + 1] + probability * scored[nth].span;
  }

  ChanceScores::Curve curve;
  std::size_t nth = 0;
  double bulk = scored.front().share;
  curve[0] = {scored.front().score, std::log(bulk), 0};
  for (int level = 1; level < ChanceScores::levels; ++level) {
    const auto has_samples = [&] { return nth + fewest_samples < scored.size(); };
    while (has_samples() && tails[nth + 1] >= std::exp(-level)) bulk += scored[++nth].share;
    const double before = curve[level - 1].score;
    // Beyond the samples the steps grow to 1, where the tail is exp(-score).
    const double last_step = level > 1 ? before - curve[level - 2].score : 1;
    const double score =
        has_samples() ? scored[nth].score : before + std::min(1.15 * last_step, 1.0);
    curve[level] = {std::max(score, before + 0.01), std::log(bulk), spans[nth] / tails[nth]};
  }
  return curve;
}

}  // namespace

/// A length's place in the grid.
struct ChanceScores::Place {
  int side;
  /// How far it lies toward the next side, from 0 to 1.
  double fraction;

  Place(double length, int sides) {
    const double place = std::clamp(std::log2(length / shortest_side), 0.0, sides - 1.0);
    side = std::min(int(place), sides - 2);
    fraction = place - side;
  }
};

ChanceScores::ChanceScores(const align::Method& method, const LengthSets& lengths) {
  const Planter planter(method.scoring);
  const double score_per_match = score_per_match_ = planter.score_per_match();
  if (!(score_per_match * double(length_of(most_sides - 1)) >= ample_score)) {
    refuse("E-values need relatives to gain ", ample_score / double(length_of(most_sides - 1)),
           " nats a match. Once balanced, these scores give ", score_per_match,
           ": lower T, or make gaps dearer");
  }
  while (score_per_match * double(length_of(sides_ - 1)) < ample_score) ++sides_;

  const auto sides_around = [&](const std::set<std::int64_t>& all) {
    std::set<int> sides;
    for (int side = 0; side < sides_ && lengths.has_profiles; ++side) sides.insert(side);
    for (const std::int64_t length : all) {
      const int side = Place(double(length), sides_).side;
      sides.insert({side, side + 1});
    }
    return sides;
  };
  std::set<std::pair<int, int>> needed;
  for (const int columns : sides_around(lengths.targets)) {
    for (const int rows : sides_around(lengths.queries)) needed.insert(std::minmax(rows, columns));
  }
  curves_.assign(sides_, std::vector<Curve>(sides_));
  const std::vector<std::pair<int, int>> grid(needed.rbegin(), needed.rend());
  // On the host, so that a GPU has the same E-values.
  Options options = Search().options;
  options.model = method.options.model;
  const align::Aligner aligner(
      {method.scoring, options, jobs::host_backend_for(method.backend), {}, 0});
  const std::size_t at_once = jobs::backend_threads(aligner.method().backend);
  for (std::size_t first = 0; first < grid.size(); first += at_once) {
    std::vector<std::vector<Planter::Sample>> drawn(std::min(at_once, grid.size() - first));
    jobs::each_on_host(method.backend, drawn.size(), [&](std::size_t nth) {
      const auto [rows, columns] = grid[first + nth];
      drawn[nth] = draw_samples(planter, {length_of(rows), length_of(columns)});
    });
    for (std::size_t nth = 0; nth < drawn.size(); ++nth) {
      const auto [rows, columns] = grid[first + nth];
      curves_[rows][columns] = curves_[columns][rows] =
          curve_of(score_samples(aligner, drawn[nth]));
    }
  }
}

Trial ChanceScores::trial(const io::Record& query, std::int64_t columns) const {
  // A profile that says next to nothing gains nothing by its length either.
  constexpr double least_sharpness = 0.25;
  if (!query.profile) return {{query.length, columns}};
  return {{query.length, columns},
          std::max(query.profile->information / score_per_match_, least_sharpness)};
}

/// The curve of one pair's lengths, between those of the grid.
class ChanceScores::PairCurve {
 public:
  PairCurve(const ChanceScores& grid, const Trial& trial, bool is_whole)
      : curves_(grid.curves_),
        row_(trial.sharpness * double(std::min(trial.lengths.rows, trial.lengths.columns)),
             grid.sides_),
        column_(trial.sharpness * double(std::max(trial.lengths.rows, trial.lengths.columns)),
                grid.sides_),
        shift_(3 * std::log(trial.sharpness)),
        is_whole_(is_whole) {
    // A larger pair counts as so many of the grid's, which overlap by an alignment's length. One of
    // them reaches the level, and each other adds its bulk.
    const double overlap = between(usual_level, &Level::span);
    const auto parts_of = [&](std::int64_t length) {
      return std::max((trial.sharpness * double(length) - overlap) /
                          (double(length_of(grid.sides_ - 1)) - overlap),
                      1.0);
    };
    parts_ = parts_of(trial.lengths.rows) * parts_of(trial.lengths.columns);
  }

  [[nodiscard]] double log_parts() const { return std::log(parts_); }

  [[nodiscard]] double score_at(int level) const {
    const double own = between(level, &Level::score);
    if (parts_ == 1 || !is_whole_) return own - shift_;
    return own - shift_ + std::log1p((parts_ - 1) * std::exp(between(level, &Level::bulk) - own));
  }

 private:
  [[nodiscard]] double between(int level, double Level::*field) const {
    const auto along = [&](const std::vector<Curve>& curves) {
      return (1 - column_.fraction) * (curves[column_.side][level].*field) +
             column_.fraction * (curves[column_.side + 1][level].*field);
    };
    return (1 - row_.fraction) * along(curves_[row_.side]) +
           row_.fraction * along(curves_[row_.side + 1]);
  }

  const std::vector<std::vector<Curve>>& curves_;
  Place row_;
  Place column_;
  double shift_;
  bool is_whole_;
  double parts_;
};

double ChanceScores::surprise(double score, const Trial& trial, bool is_whole) const {
  const PairCurve curve(*this, trial, is_whole);
  int low = 0;
  int high = levels - 1;
  while (high - low > 1) {
    const int middle = (low + high) / 2;
    (curve.score_at(middle) <= score ? low : high) = middle;
  }
  const double from = curve.score_at(low);
  const double to = curve.score_at(high);
  const double level = score < from ? low + score - from
                       : score > to ? high + score - to
                                    : low + (score - from) / (to - from);
  return level - curve.log_parts();
}

double ChanceScores::score_for(double surprise, const Trial& trial) const {
  const PairCurve curve(*this, trial, true);
  const double level = surprise + curve.log_parts();
  const double within = std::clamp(level, 0.0, levels - 1.0);
  const int low = std::min(int(within), levels - 2);
  const double from = curve.score_at(low);
  return from + (within - low) * (curve.score_at(low + 1) - from) + (level - within);
}

}  // namespace softsw::search_detail
