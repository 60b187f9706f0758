#include "app/search/profile_math.hpp"

#include "app/align/background.hpp"

#include <algorithm>
#include <cmath>
#include <numeric>

namespace softsw::search_detail {

const Shares& background_shares() {
  static const Shares shares = [] {
    Shares all{};
    std::copy_n(align::Background(SubstitutionTable::built_in("BLOSUM62")).shares.begin(),
                all.size(), all.begin());
    return all;
  }();
  return shares;
}

Profile::Position position_of(const Shares& letters, const StepShares& steps) {
  // So that the mean score, which an unknown letter gets, is finite.
  constexpr double least_odds = 1e-6;
  const Shares& background = background_shares();
  const double all = std::accumulate(letters.begin(), letters.end(), 0.0);
  Profile::Position position{};
  for (int a = 0; a < Profile::letters; ++a) {
    position.scores[a] = std::log(float(std::max(letters[a] / all / background[a], least_odds)));
    position.scores.back() += float(background[a]) * position.scores[a];
  }
  for (const auto [first, end] : steps_by_state) {
    const double of_state = std::accumulate(steps.begin() + first, steps.begin() + end, 0.0);
    for (int step = first; step < end; ++step)
      position.steps[step] = std::log(float(steps[step] / of_state));
  }
  return position;
}

Shares shares_of(const Profile::Position& position) {
  Shares shares = background_shares();
  for (int a = 0; a < Profile::letters; ++a) shares[a] *= std::exp(position.scores[a]);
  return shares;
}

Profile profile_of(std::vector<Profile::Position> positions) {
  double sum = 0;
  for (const Profile::Position& position : positions) {
    const Shares shares = shares_of(position);
    sum += std::inner_product(shares.begin(), shares.end(), position.scores.begin(), 0.0);
  }
  const double information = sum / double(std::max<std::size_t>(positions.size(), 1));
  return {std::move(positions), information};
}

}  // namespace softsw::search_detail
