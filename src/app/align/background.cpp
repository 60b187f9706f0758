#include "app/align/background.hpp"

#include "sources/alphabets.hpp"

#include <array>
#include <cmath>
#include <numeric>

namespace softsw::align {

Background::Background(const SubstitutionTable& table) {
  // Robinson and Robinson's, as BLAST has them.
  constexpr std::array<double, 20> amino_acid_percents{7.8, 1.9, 5.4, 6.3, 3.9, 7.4, 2.2,
                                                       5.1, 5.7, 9.0, 2.2, 4.5, 5.2, 4.3,
                                                       5.1, 7.1, 5.8, 6.4, 1.3, 3.2};
  const bool is_protein = table.alphabet() == Alphabet::protein;
  const std::string_view usual = is_protein ? detail::amino_acids : detail::bases;
  for (std::size_t nth = 0; nth < usual.size(); ++nth) {
    if (table.code(usual[nth]) < 0) continue;
    letters += usual[nth];
    shares.push_back(is_protein ? amino_acid_percents[nth] : 1);
  }
  const double sum = std::accumulate(shares.begin(), shares.end(), 0.0);
  for (double& share : shares) share /= sum;
}

double Background::mean_weight(const SubstitutionTable& table, double temperature) const {
  double mean = 0;
  for (std::size_t a = 0; a < letters.size(); ++a) {
    for (std::size_t b = 0; b < letters.size(); ++b) {
      const double score = table.score(table.code(letters[a]), table.code(letters[b]));
      mean += shares[a] * shares[b] * std::exp(score / temperature);
    }
  }
  return mean;
}

std::optional<double> unit_of(const SubstitutionTable& table) {
  const Background background(table);
  // The margin is over the sum's rounding, which decides where all scores are near 0.
  const auto gains_weight = [&](double t) { return background.mean_weight(table, t) > 1 + 1e-13; };
  double low = 1e-6;
  double high = 1e6;
  if (!gains_weight(low) || gains_weight(high)) return {};
  while (high > low * 1.000001) {
    const double middle = std::sqrt(low * high);
    (gains_weight(middle) ? low : high) = middle;
  }
  return low;
}

}  // namespace softsw::align
