#include "app/search/patterns.hpp"

#include "app/search/profile_math.hpp"

#include <algorithm>
#include <array>
#include <numeric>
#include <vector>

namespace softsw::search_detail {
namespace {

// docs/search.md says how these were measured.

/// In the order of `amino_acids`, with a variance of 1 between random letters.
constexpr std::array<double, 20> hydrophobicity{-0.03, 0.56,  -1.1, -0.77, 1.33,  -1.66, -0.34,
                                                1.7,   -0.6,  1.53, 0.96,  -0.87, -0.56, -0.47,
                                                -0.49, -0.49, -0.1, 1.31,  0.91,  0.73};
/// Its mean covariance in folded proteins, between letters that are 1, 2 and so on apart.
constexpr std::array<double, 9> usual_covariance{-0.017, -0.046, -0.021, -0.022, -0.047,
                                                 -0.04,  -0.008, -0.009, -0.01};
/// The slopes of real queries that show none of that pattern, and all of it.
constexpr double most_slope = 0.985;
constexpr double least_slope = 0.89;
/// A profile's slope falls with its pattern over its information, which holds chance matches back.
constexpr double most_profile_slope = 0.96;
constexpr double fall_by_pattern = 0.1;
constexpr double most_pattern = 3;
constexpr double least_information = 0.1;
/// A short query counts as if it had so many more letters with no pattern.
constexpr double prior_letters = 20;

}  // namespace

double tail_slope(const io::Record& protein) {
  std::vector<double> values;
  for (std::int64_t at = 0; at < protein.length; ++at) {
    const int place = Profile::code(protein.letters[at]);
    double value = place < Profile::letters ? hydrophobicity[place] : 0;
    if (protein.profile) {
      const Shares shares = shares_of(protein.profile->positions[at]);
      value = std::inner_product(shares.begin(), shares.end(), hydrophobicity.begin(), 0.0);
    }
    values.push_back(value);
  }
  if (values.size() <= usual_covariance.size()) return most_slope;
  const auto count = double(values.size());
  const double mean = std::accumulate(values.begin(), values.end(), 0.0) / count;
  for (double& value : values) value -= mean;
  const auto products = [&](int lag) {
    return std::inner_product(values.begin() + lag, values.end(), values.begin(), 0.0);
  };
  // Taking the mean away leaves any two letters with this covariance.
  const double by_chance = -products(0) / count / (count - 1);
  double along = 0;
  double whole = 0;
  int lag = 0;
  for (const double usual : usual_covariance) {
    ++lag;
    along += usual * (products(lag) - (count - lag) * by_chance) / (count + prior_letters);
    whole += usual * usual;
  }
  if (protein.profile) {
    const double pattern =
        along / whole / std::max(protein.profile->information, least_information);
    return most_profile_slope - fall_by_pattern * std::clamp(pattern, 0.0, most_pattern);
  }
  return most_slope + (least_slope - most_slope) * std::clamp(along / whole, 0.0, 1.0);
}

}  // namespace softsw::search_detail
