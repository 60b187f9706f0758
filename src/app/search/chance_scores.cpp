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

/// Those of the standard library differ from one to another.
class Random {
 public:
  explicit Random(std::uint64_t seed) : engine_(seed) {}

  double uniform() { return std::ldexp(double(engine_() >> 11), -53); }

  std::size_t choose(const std::vector<double>& running_sums) {
    const double drawn = uniform() * running_sums.back();
    return std::upper_bound(running_sums.begin(), running_sums.end() - 1, drawn) -
           running_sums.begin();
  }

 private:
  std::mt19937_64 engine_;
};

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
        extension_(std::exp(*scoring.gap_extend)) {
    const SubstitutionTable& table = *scoring.table;
    const auto& [letters, shares] = background_;
    std::partial_sum(shares.begin(), shares.end(), std::back_inserter(letter_sums_));
    for (std::size_t a = 0; a < letters.size(); ++a) {
      for (std::size_t b = 0; b < letters.size(); ++b) {
        const double score = table.score(table.code(letters[a]), table.code(letters[b]));
        const double weight = shares[a] * shares[b] * std::exp(score);
        match_sums_.push_back(match_weight_ += weight);
        if (weight > 0) score_sum_ += weight * score;
      }
    }
  }

  [[nodiscard]] double score_per_match() const { return score_sum_ / match_weight_; }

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
      const std::size_t both = random.choose(match_sums_);
      query += background_.letters[both / letter_sums_.size()];
      target += background_.letters[both % letter_sums_.size()];
    }
    const auto places = [](std::int64_t length, const std::string& part) {
      return double(std::max<std::int64_t>(length + 1 - std::int64_t(part.size()), 0));
    };
    const double share = match_weight_ * places(lengths.rows, query) *
                         places(lengths.columns, target) / probability / samples;
    if (share == 0) return {};
    return {with_flanks(query, lengths.rows, random), with_flanks(target, lengths.columns, random),
            share, double(query.size() + target.size()) / 2};
  }

 private:
  char letter(Random& random) const { return background_.letters[random.choose(letter_sums_)]; }

  io::Record with_flanks(const std::string& part, std::int64_t length, Random& random) const {
    std::string letters(length - part.size(), ' ');
    for (char& each : letters) each = letter(random);
    letters.insert(std::size_t(random.uniform() * double(letters.size() + 1)), part);
    return {"random", letters, {}, length};
  }

  align::Background background_;
  /// Probabilities, of a gap between two matches and of its going on.
  double opening_;
  double extension_;
  std::vector<double> letter_sums_;
  std::vector<double> match_sums_;
  double match_weight_ = 0;
  double score_sum_ = 0;
};

struct Scored {
  double score;
  double share;
  double span;
};

std::vector<Scored> score_samples(const align::Aligner& aligner, const Planter& planter,
                                  const PairLengths& lengths) {
  Random random((lengths.rows << 16) + lengths.columns);
  // Short alignments seldom score high, even when they are planted.
  const int samples = lengths.rows <= 20 ? 4096 : 1024;
  std::vector<Planter::Sample> drawn;
  for (int nth = 0; nth < samples; ++nth) {
    if (auto sample = planter.draw(nth, samples, lengths, random); sample.share > 0)
      drawn.push_back(std::move(sample));
  }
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

/// A length's place in the grid.
struct Place {
  int side;
  /// How far it lies toward the next side, from 0 to 1.
  double fraction;

  Place(std::int64_t length, int sides) {
    const double place = std::clamp(std::log2(double(length) / shortest_side), 0.0, sides - 1.0);
    side = std::min(int(place), sides - 2);
    fraction = place - side;
  }
};

}  // namespace

ChanceScores::ChanceScores(const align::Method& method, const PairLengths& longest) {
  const Planter planter(method.scoring);
  const double score_per_match = planter.score_per_match();
  if (!(score_per_match * double(length_of(most_sides - 1)) >= ample_score)) {
    refuse("E-values need relatives to gain ", ample_score / double(length_of(most_sides - 1)),
           " nats a match. Once balanced, these scores give ", score_per_match,
           ": lower T, or make gaps dearer");
  }
  while (score_per_match * double(length_of(sides_ - 1)) < ample_score) ++sides_;

  // On the host, so that a GPU has the same E-values.
  const align::Aligner aligner(
      {method.scoring, {method.options.model}, jobs::host_backend_for(method.backend), {}, 0});
  const auto [shorter, longer] = std::minmax(longest.rows, longest.columns);
  curves_.resize(Place(shorter, sides_).side + 2);
  for (int rows = 0; rows < int(curves_.size()); ++rows) {
    for (int columns = 0; columns < Place(longer, sides_).side + 2; ++columns) {
      const PairLengths lengths{length_of(rows), length_of(columns)};
      curves_[rows].push_back(columns < rows ? curves_[columns][rows]
                                             : curve_of(score_samples(aligner, planter, lengths)));
    }
  }
}

double ChanceScores::surprise(double score, const PairLengths& lengths, bool is_whole) const {
  const auto [shorter, longer] = std::minmax(lengths.rows, lengths.columns);
  const Place row(shorter, sides_);
  const Place column(longer, sides_);
  const auto between = [&](int level, double Level::*field) {
    const auto along = [&](const std::vector<Curve>& curves) {
      return (1 - column.fraction) * (curves[column.side][level].*field) +
             column.fraction * (curves[column.side + 1][level].*field);
    };
    return (1 - row.fraction) * along(curves_[row.side]) +
           row.fraction * along(curves_[row.side + 1]);
  };

  // A larger pair counts as so many of the grid's, which overlap by an alignment's length. One of
  // them reaches the level, and each other adds its bulk.
  const double overlap = between(usual_level, &Level::span);
  const auto parts_of = [&](std::int64_t length) {
    return std::max((double(length) - overlap) / (double(length_of(sides_ - 1)) - overlap), 1.0);
  };
  const double parts = parts_of(shorter) * parts_of(longer);
  const auto score_at = [&](int level) {
    const double own = between(level, &Level::score);
    if (parts == 1 || !is_whole) return own;
    return own + std::log1p((parts - 1) * std::exp(between(level, &Level::bulk) - own));
  };

  int low = 0;
  int high = levels - 1;
  while (high - low > 1) {
    const int middle = (low + high) / 2;
    (score_at(middle) <= score ? low : high) = middle;
  }
  const double from = score_at(low);
  const double to = score_at(high);
  const double level = score < from ? low + score - from
                       : score > to ? high + score - to
                                    : low + (score - from) / (to - from);
  return level - std::log(parts);
}

}  // namespace softsw::search_detail
