#include "app/search/repeats.hpp"

#include "app/align/background.hpp"
#include "app/align/balance.hpp"

#include <array>
#include <cmath>
#include <numeric>
#include <utility>

namespace softsw::search_detail {
namespace {

constexpr int longest_period = 32;
/// Proteins with longer periods are mostly folded, and have true relatives.
constexpr std::size_t longest_protein_period = 8;
constexpr float start_probability = 0.0005F;
constexpr float end_probability = 0.05F;
/// Each period is this much rarer than the one before.
constexpr float period_decay = 0.9F;

using ByPeriod = std::array<float, longest_period>;

ByPeriod starts_of_periods() {
  ByPeriod starts{};
  float start = start_probability * (1 - period_decay);
  for (float& each : starts) each = std::exchange(start, start * period_decay);
  return starts;
}

}  // namespace

RepeatMasker::RepeatMasker(const SubstitutionTable& table) : table_(table) {
  const double mean_weight = align::Background(table).mean_weight(table);
  for (const double score : table.scores()) odds_.push_back(float(std::exp(score) / mean_weight));
}

std::optional<std::string> RepeatMasker::masked(const std::string& letters) const {
  static const ByPeriod starts = starts_of_periods();
  std::vector<std::uint8_t> codes;
  table_.encode(letters, codes);
  const std::size_t periods =
      table_.alphabet() == Alphabet::protein ? longest_protein_period : longest_period;
  const auto odds_at = [&](std::size_t i) {
    ByPeriod odds{};
    const float* row = &odds_[codes[i] * table_.letters().size()];
    for (std::size_t k = 0; k < std::min(periods, i); ++k) odds[k] = row[codes[i - 1 - k]];
    return odds;
  };

  // Both passes hold the repeat states over the random one, whose own growth is kept apart.
  std::vector<float> growths(codes.size());
  ByPeriod states{};
  for (std::size_t i = 0; i < codes.size(); ++i) {
    const ByPeriod odds = odds_at(i);
    growths[i] = 1 - start_probability +
                 end_probability * std::accumulate(states.begin(), states.begin() + periods, 0.0F);
    for (std::size_t k = 0; k < periods; ++k)
      states[k] = (starts[k] + states[k] * (1 - end_probability)) * odds[k] / growths[i];
  }

  std::optional<std::string> result;
  double log_random = -std::log1p(std::accumulate(states.begin(), states.end(), 0.0));
  states.fill(1);
  for (std::size_t i = codes.size(); i-- > 0;) {
    if (log_random < std::log(0.5)) {
      if (!result) result = letters;
      (*result)[i] = align::unknown_letter(table_.alphabet());
    }
    const ByPeriod odds = odds_at(i);
    float growth = 1 - start_probability;
    for (std::size_t k = 0; k < periods; ++k) growth += starts[k] * (states[k] *= odds[k]);
    for (std::size_t k = 0; k < periods; ++k)
      states[k] = (end_probability + states[k] * (1 - end_probability)) / growth;
    log_random += std::log(double(growth) / growths[i]);
  }
  return result;
}

}  // namespace softsw::search_detail
