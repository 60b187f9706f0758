#include "app/search/family.hpp"

#include "app/align/balance.hpp"
#include "app/search/profile_math.hpp"

#include <algorithm>
#include <cmath>
#include <numeric>
#include <utility>

namespace softsw::search_detail {
namespace {

constexpr int certainty_levels = 90;

// docs/profiles.md says how these were chosen.

/// Two sequences count as one if they are identical, and as two up to this identity.
constexpr double unrelated_identity = 0.25;
/// From the first likeness to the second, a member comes to be a hit's close relative.
constexpr double least_closeness = 0.2;
constexpr double full_closeness = 0.5;
/// What the table's guess at a position weighs, beside a power of the sequences after the first.
constexpr double pseudocounts = 10;
constexpr double count_power = 0.8;
/// What the usual steps weigh, out of a match and out of a gap.
constexpr double opening_pseudocounts = 20;
constexpr double extension_pseudocounts = 3;
/// In sequences: a query that is a profile.
constexpr double profile_weight = 8;

/// What one sequence says of its relatives, by the table and the gap scores of a plain search.
struct Kinship {
  std::array<Shares, Profile::letters> letters{};
  StepShares steps{};

  Kinship() {
    const align::Scoring scoring = align::usual_protein_scoring();
    const SubstitutionTable& table = *scoring.table;
    for (int a = 0; a < Profile::letters; ++a) {
      Shares& own = letters[a] = background_shares();
      for (int b = 0; b < Profile::letters; ++b)
        own[b] *= std::exp(
            table.score(table.code(detail::amino_acids[a]), table.code(detail::amino_acids[b])));
      const double all = std::accumulate(own.begin(), own.end(), 0.0);
      for (double& share : own) share /= all;
    }
    const double opens = align::gap_weight(scoring) / (1 + 2 * align::gap_weight(scoring));
    const double extends = std::exp(*scoring.gap_extend);
    steps = {1 - 2 * opens, opens, opens, 1 - extends, extends, 1 - extends, extends};
  }

  static const Kinship& usual() {
    static const Kinship kinship;
    return kinship;
  }
};

/// A member, by position.
struct Row {
  static constexpr std::uint8_t gap = Profile::letters + 1;

  std::vector<std::uint8_t> codes;
  /// After each position.
  std::vector<int> inserted;
  std::vector<float> certainties;
  double weight = 1;

  explicit Row(const Member& member) {
    for (const char letter : member.row) {
      if (letter != detail::to_upper(letter)) {
        if (!inserted.empty()) ++inserted.back();
        continue;
      }
      const bool is_sure = member.certainties.empty();
      certainties.push_back(
          is_sure ? 1 : float(member.certainties.at(codes.size()) - '!') / certainty_levels);
      codes.push_back(letter == '-' ? gap : Profile::code(letter));
      inserted.push_back(0);
    }
  }

  /// How much of it another row makes redundant, from 0 to 1.
  [[nodiscard]] double likeness_to(const Row& other) const {
    int own = 0;
    int common = 0;
    int same = 0;
    for (std::size_t at = 0; at < codes.size(); ++at) {
      const int is_known = codes[at] < Profile::letters ? 1 : 0;
      own += is_known;
      common += is_known & int(other.codes[at] < Profile::letters);
      same += is_known & int(codes[at] == other.codes[at]);
    }
    return std::max(same - unrelated_identity * common, 0.0) / (1 - unrelated_identity) /
           std::max(own, 1);
  }

  void add_letters(double times, std::vector<Shares>& counts) const {
    for (std::size_t at = 0; at < codes.size(); ++at) {
      if (codes[at] < Profile::letters) counts[at][codes[at]] += times * weight * certainties[at];
    }
  }

  /// From its first letter to its last, each as much as the matches around it.
  void add_steps(std::vector<StepShares>& counts) const {
    std::size_t last = codes.size();
    for (std::size_t at = 0; at < codes.size(); ++at) {
      const std::size_t from = codes[at] == gap ? at : std::exchange(last, at);
      if (from >= at) continue;
      const double own = weight * (certainties[from] + certainties[at]) / 2;
      counts[from][at > from + 1        ? Profile::md
                   : inserted[from] > 0 ? Profile::mi
                                        : Profile::mm] += own;
      if (inserted[from] > 0) {
        counts[from][Profile::im] += own;
        counts[from][Profile::ii] += own * (inserted[from] - 1);
      }
      for (std::size_t skipped = from + 1; skipped < at; ++skipped)
        counts[skipped][skipped + 1 < at ? Profile::dd : Profile::dm] += own;
    }
  }
};

class Estimate {
 public:
  /// Only the `hits` can be left out again. `prior` may be null.
  Estimate(const std::vector<Member>& hits, const std::vector<Member>& others, std::int64_t length,
           std::shared_ptr<const Profile> prior)
      : rows_(hits.begin(), hits.end()),
        hits_(hits.size()),
        counts_(length),
        prior_(std::move(prior)) {
    for (const Member& member : others) rows_.emplace_back(member);
    for (Row& row : rows_) {
      double copies = 0;
      for (const Row& other : rows_) copies += row.likeness_to(other);
      row.weight = 1 / std::max(copies, 1.0);
      row.add_letters(1, counts_);
    }
  }

  [[nodiscard]] Profile profile() const {
    std::vector<StepShares> steps(counts_.size());
    for (const Row& row : rows_) row.add_steps(steps);
    std::vector<Profile::Position> positions;
    for (std::size_t at = 0; at < counts_.size(); ++at) {
      Shares letters{};
      for (int a = 0; a < Profile::letters; ++a) letters[a] = share_of(a, at, counts_[at]);
      // A lone sequence's steps are all matches, whatever its relatives' are.
      if (!prior_) steps[at][Profile::mm] = std::max(steps[at][Profile::mm] - 1, 0.0);
      for (int step = 0; step < Profile::step_count; ++step) {
        steps[at][step] +=
            (step < Profile::im ? opening_pseudocounts : extension_pseudocounts) *
            (prior_ ? std::exp(prior_->positions[at].steps[step]) : Kinship::usual().steps[step]);
      }
      positions.push_back(position_of(letters, steps[at]));
    }
    return profile_of(std::move(positions));
  }

  [[nodiscard]] double own_gain(const Row& row) const {
    std::vector<Shares> without;
    for (std::size_t nth = 0; nth < hits_; ++nth) {
      const double closeness =
          (row.likeness_to(rows_[nth]) - least_closeness) / (full_closeness - least_closeness);
      if (closeness <= 0) continue;
      if (without.empty()) without = counts_;
      rows_[nth].add_letters(-std::min(closeness, 1.0), without);
    }
    double gain = 0;
    for (std::size_t at = 0; at < without.size(); ++at) {
      if (const int code = row.codes[at]; code < Profile::letters)
        gain += std::log(share_of(code, at, counts_[at]) / share_of(code, at, without[at]));
    }
    return std::max(gain, 0.0);
  }

 private:
  /// The probability of a letter at a position, if that has these counts.
  [[nodiscard]] double share_of(int letter, std::size_t at, const Shares& counts) const {
    const Kinship& kinship = Kinship::usual();
    double sequences = 0;
    double guess = 0;
    for (int a = 0; a < Profile::letters; ++a) {
      sequences += counts[a];
      guess += counts[a] * kinship.letters[a][letter];
    }
    const double evidence = std::pow(std::max(sequences - 1, 0.0), count_power);
    const double trust = evidence / (evidence + pseudocounts);
    const double of_prior = prior_ ? profile_weight : std::max(1 - sequences, 0.0);
    const double in_prior =
        background_shares()[letter] * (prior_ ? std::exp(prior_->positions[at].scores[letter]) : 1);
    return (trust * counts[letter] + (1 - trust) * guess + of_prior * in_prior) /
           (sequences + of_prior);
  }

  std::vector<Row> rows_;
  std::size_t hits_;
  std::vector<Shares> counts_;
  std::shared_ptr<const Profile> prior_;
};

}  // namespace

char certainty_of(double probability) {
  return char('!' + std::lround(std::clamp(probability, 0.0, 1.0) * certainty_levels));
}

void Family::add(Member member) {
  if (given_++ % stride_ != 0) return;
  members_.push_back(std::move(member));
  if (members_.size() <= most_members) return;
  for (std::size_t nth = 1; 2 * nth < members_.size(); ++nth)
    members_[nth] = std::move(members_[2 * nth]);
  members_.resize(most_members / 2 + 1);
  stride_ *= 2;
}

Profile profile_of_alignment(const Family& family, std::int64_t positions) {
  return Estimate({}, family.members(), positions, nullptr).profile();
}

Profile profile_of_hits(const io::Record& query, const std::vector<Member>& hits) {
  const std::vector<Member> own(query.profile ? 0 : 1, {query.letters});
  const auto estimate = std::make_shared<const Estimate>(hits, own, query.length, query.profile);
  Profile profile = estimate->profile();
  profile.own_gain = [estimate](const std::string& row) { return estimate->own_gain(Row({row})); };
  return profile;
}

}  // namespace softsw::search_detail
