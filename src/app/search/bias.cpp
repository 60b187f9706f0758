#include "app/search/bias.hpp"

#include "app/align/background.hpp"

#include <algorithm>
#include <cmath>

namespace softsw::search_detail {
namespace {

using Predictor = BiasModel::Predictor;
using Odds = BiasModel::Odds;

/// The model has all but forgotten what lies further off.
constexpr std::int64_t context_letters = 256;
constexpr std::size_t most_letters = 20;
static_assert(Odds{}.size() > most_letters, "the unknown letter has a place too");
constexpr std::int32_t even_odds = 1 << 16;
/// So that a table's masks leave no infinite gain.
constexpr float least_weight = 0.01F;

// These trade chance hits between biased sequences against relatives, whose compositions are alike
// too. docs/search.md has the measurements.

/// A letter's odds of being related to a neighbour come from the table, made so much sharper. The
/// cap keeps two or three rare letters, such as cysteines, from passing for a stretch.
constexpr double sharpness = 2;
constexpr double most_log_odds = 3;
/// From the first probability of a bias to the second, a prediction goes from the background's to
/// the predictors' alone. In proportion to it, a stretch's ends would keep too much of their gain.
constexpr float least_bias = 0.25F;
constexpr float full_bias = 0.55F;

std::vector<Predictor> predictors_for(Alphabet alphabet) {
  std::vector<Predictor> all;
  if (alphabet == Alphabet::protein) {
    all = {{1, 10, 0.1F, 0.02F, 0.05F}, {1, 48, 0.06F, 0.004F, 0.01F}};
    // Proteins with longer periods are mostly folded, and have true relatives.
    for (int period = 2; period <= 8; ++period) all.push_back({period, 8, 0.15F, 1e-5F, 0.02F});
  } else {
    all = {{1, 10, 0, 0.002F, 0.05F}, {1, 48, 0, 5e-4F, 0.01F}, {1, 192, 0, 5e-4F, 0.003F}};
    for (int period = 2; period <= 32; ++period) all.push_back({period, 4, 0, 1e-5F, 0.03F});
  }
  return all;
}

/// As BiasModel::odds_.
std::vector<Odds> odds_of_kinship(const SubstitutionTable& table,
                                  const align::Background& background) {
  const std::size_t count = background.letters.size();
  std::vector<Odds> odds(count + 1);
  for (Odds& each : odds) each.fill(even_odds);
  for (std::size_t from = 0; from < count; ++from) {
    const auto weight = [&](std::size_t to) {
      const double score =
          table.score(table.code(background.letters[from]), table.code(background.letters[to]));
      return std::exp(std::min(sharpness * score, most_log_odds));
    };
    double mean = 0;
    for (std::size_t to = 0; to < count; ++to) mean += background.shares[to] * weight(to);
    for (std::size_t to = 0; to < count && mean > 0; ++to)
      odds[from][to] = std::int32_t(std::lround(weight(to) / mean * even_odds));
  }
  return odds;
}

}  // namespace

/// Forward and backward over one stretch. Each step is normalised, so nothing drifts.
class BiasModel::Pass {
 public:
  Pass(const BiasModel& model, std::string_view letters)
      : model_(model),
        predictors_(model.predictors_),
        states_(predictors_.size()),
        unknown_(model.shares_.size()),
        length_(std::int64_t(letters.size())),
        odds_(letters.size() * states_),
        posteriors_(odds_.size()),
        biased_(letters.size()) {
    for (const char letter : letters) places_.push_back(model.places_[std::uint8_t(letter)]);
    for (std::size_t state = 0; state < states_; ++state) find_odds(state);
    forward();
    backward();
  }

  [[nodiscard]] bool is_usual(std::int64_t at) const { return biased_[at] <= least_bias; }

  /// The probability of each letter at an unusual position. Its own letter counts too: over the
  /// orders of a stretch's letters, a match then weighs just the mean that is predicted.
  [[nodiscard]] std::array<float, most_letters + 1> prediction(std::int64_t at) const {
    constexpr float negligible = 1e-3F;
    std::array<float, most_letters + 1> shares{};
    const float trust =
        std::min((biased_[at] - least_bias) / (full_bias - least_bias), 1.0F) / biased_[at];
    float of_background = 1;
    for (std::size_t state = 0; state < states_; ++state) {
      const float posterior = trust * posteriors_[at * states_ + state];
      if (posterior < negligible) continue;
      const Predictor& own = predictors_[state];
      const std::int64_t first =
          at - own.period * std::min<std::int64_t>(own.reach, at / own.period);
      const std::int64_t end = std::min(at + own.period * own.reach + 1, length_);
      // Letters beyond a stretch's ends say little of it.
      float all = 0;
      for (auto k = first; k < end; k += own.period) all += biased_[k];
      for (auto k = first; k < end; k += own.period)
        shares[places_[k]] += biased_[k] * (posterior / all);
      of_background -= posterior;
    }
    of_background = std::max(of_background, 0.0F) + shares[unknown_];
    for (std::size_t a = 0; a < unknown_; ++a) shares[a] += of_background * model_.shares_[a];
    return shares;
  }

 private:
  /// Of each letter being a relative of one of a predictor's letters, over the background.
  void find_odds(std::size_t state) {
    const auto [period, reach, cost, start, end] = predictors_[state];
    const float factor = std::exp(-cost);
    for (std::int64_t phase = 0; phase < period; ++phase) {
      Odds sums{};
      int seen = 0;
      const auto count = [&](std::int64_t at, int change) {
        if (at < 0 || at >= length_) return;
        const Odds& odds = model_.odds_[places_[at]];
        for (std::size_t a = 0; a < sums.size(); ++a) sums[a] += change * odds[a];
        seen += change;
      };
      for (int k = 0; k < reach; ++k) count(phase + k * period, 1);
      for (std::int64_t at = phase; at < length_; at += period) {
        count(at + reach * period, 1);
        const std::uint8_t own = places_[at];
        // One more letter, of the background, serves where there are no others.
        const std::int32_t sum = even_odds + sums[own] - model_.odds_[own][own];
        odds_[at * states_ + state] = factor * float(sum) / float(seen * even_odds);
        count(at - reach * period, -1);
      }
    }
  }

  /// Leaves each state's probability before its letter is seen, over the background's.
  void forward() {
    std::vector<float> ratios(states_);
    for (std::size_t state = 0; state < states_; ++state) {
      ratios[state] = predictors_[state].start / predictors_[state].end;
      stays_ -= predictors_[state].start;
    }
    for (std::int64_t at = 0; at < length_; ++at) {
      float background = stays_;
      for (std::size_t state = 0; state < states_; ++state) {
        posteriors_[at * states_ + state] = ratios[state];
        ratios[state] *= odds_[at * states_ + state];
        background += ratios[state] * predictors_[state].end;
      }
      for (std::size_t state = 0; state < states_; ++state) {
        const Predictor& own = predictors_[state];
        ratios[state] = (own.start + ratios[state] * (1 - own.end)) / background;
      }
    }
  }

  void backward() {
    std::vector<float> ratios(states_, 1);
    for (std::int64_t at = length_; at-- > 0;) {
      float* posteriors = &posteriors_[at * states_];
      float all = 1;
      float background = stays_;
      for (std::size_t state = 0; state < states_; ++state) {
        all += posteriors[state] *= ratios[state];
        ratios[state] *= odds_[at * states_ + state];
        background += ratios[state] * predictors_[state].start;
      }
      biased_[at] = (all - 1) / all;
      for (std::size_t state = 0; state < states_; ++state) {
        posteriors[state] /= all;
        const float end = predictors_[state].end;
        ratios[state] = (end + ratios[state] * (1 - end)) / background;
      }
    }
  }

  const BiasModel& model_;
  const std::vector<Predictor>& predictors_;
  std::size_t states_;
  std::size_t unknown_;
  std::int64_t length_;
  std::vector<std::uint8_t> places_;
  /// Positions x states.
  std::vector<float> odds_;
  std::vector<float> posteriors_;
  /// Their sums.
  std::vector<float> biased_;
  /// The background's probability of going on.
  float stays_ = 1;
};

BiasModel::BiasModel(const SubstitutionTable& table)
    : codes_(table.letters().size()), predictors_(predictors_for(table.alphabet())) {
  const align::Background background(table);
  const double mean_weight = background.mean_weight(table);
  shares_.assign(background.shares.begin(), background.shares.end());
  places_.fill(std::uint8_t(shares_.size()));
  for (std::size_t place = 0; place < shares_.size(); ++place) {
    const int own = table.code(background.letters[place]);
    places_[std::uint8_t(background.letters[place])] = std::uint8_t(place);
    is_plain_[own] = true;
    for (int other = 0; other < int(codes_); ++other) {
      weights_[int(Side::query)].push_back(float(std::exp(table.score(own, other)) / mean_weight));
      weights_[int(Side::target)].push_back(float(std::exp(table.score(other, own)) / mean_weight));
    }
  }
  odds_ = odds_of_kinship(table, background);
  if (table.alphabet() == Alphabet::nucleotide) places_['U'] = places_['T'];
}

Bias BiasModel::of(std::string_view letters, std::int64_t first, std::int64_t length,
                   Side side) const {
  const std::int64_t before = std::min(first, context_letters);
  const Pass pass(*this, letters.substr(first - before, before + length + context_letters));
  Bias bias{length, std::vector<float>(codes_ * length), std::vector<bool>(length)};
  const Gains usual = gains_of(shares_.data(), side);
  for (std::size_t code = 0; code < codes_; ++code)
    std::fill_n(bias.gains.begin() + std::int64_t(code) * length, length, usual[code]);
  for (std::int64_t at = 0; at < length; ++at) {
    bias.is_usual[at] = pass.is_usual(before + at);
    if (!bias.is_usual[at]) bias.unusual.push_back(at);
  }
  const std::size_t count = bias.unusual.size();
  bias.predictions.resize(shares_.size() * count);
  for (std::size_t nth = 0; nth < count; ++nth) {
    const auto prediction = pass.prediction(before + bias.unusual[nth]);
    const Gains own = gains_of(prediction.data(), side);
    for (std::size_t code = 0; code < codes_; ++code)
      bias.gains[code * length + bias.unusual[nth]] = own[code];
    for (std::size_t a = 0; a < shares_.size(); ++a)
      bias.predictions[a * count + nth] = prediction[a];
  }
  return bias;
}

BiasModel::Gains BiasModel::gains_of(const float* shares, Side side) const {
  Gains gains{};
  for (std::size_t place = 0; place < shares_.size(); ++place) {
    const float* weights = &weights_[int(side)][place * codes_];
    for (std::size_t code = 0; code < codes_; ++code) gains[code] += shares[place] * weights[code];
  }
  // A letter that stands for several is never raised, or a run of it would stop costing.
  for (std::size_t code = 0; code < codes_; ++code)
    gains[code] = std::log(std::max(gains[code], is_plain_[code] ? least_weight : 1));
  return gains;
}

}  // namespace softsw::search_detail
