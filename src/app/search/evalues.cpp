#include "app/search/evalues.hpp"

#include "app/align/background.hpp"
#include "app/align/strands.hpp"

#include <algorithm>
#include <cmath>
#include <numeric>
#include <unordered_map>

namespace softsw::search_detail {
namespace {

/// Related proteins are alike in composition too, so this much affinity is not held against a pair.
constexpr double protein_tolerance = 0.06;
/// Real proteins have patterns, such as those of helices, that give them more chance hits than
/// random ones have.
constexpr double protein_surprise = 0.97;
/// A sequence's composition counts as if it had so many more letters of the database's. That of a
/// short one is mostly chance, which ChanceScores has allowed for.
constexpr double prior_letters = 200;

}  // namespace

Evalues::Evalues(const align::Aligner& aligner, const io::Census& queries,
                 const io::Census& targets, double most, std::int64_t records)
    : aligner_(aligner),
      table_(*aligner.method().scoring.table),
      masker_(table_),
      chance_(aligner.method(), {queries.longest(), targets.longest()}),
      log_trials_(std::log(double(records) * (aligner.method().strand == Strand::both ? 2 : 1))),
      log_most_(std::log(most)) {
  const align::Background background(table_);
  const double mean_weight = background.mean_weight(table_);
  letters_ = background.letters;
  for (const char a : letters_) {
    for (const char b : letters_)
      weights_.push_back(std::exp(table_.score(table_.code(a), table_.code(b))) / mean_weight);
  }
  std::array<std::int64_t, 256> counts{};
  std::transform(targets.letters.begin(), targets.letters.end(), counts.begin(),
                 [](const io::LetterUse& use) { return use.count; });
  database_ = background.shares;
  database_ = composition_of(counts);
}

io::Record Evalues::masked(const io::Record& record) const {
  return {record.name, masker_.masked(record.letters).value_or(record.letters), {}, record.length};
}

Evalues::Composition Evalues::composition_of(const std::array<std::int64_t, 256>& counts) const {
  Composition shares;
  for (const char letter : letters_) {
    const bool is_also_u = letter == 'T' && table_.alphabet() == Alphabet::nucleotide;
    shares.push_back(double(counts[std::uint8_t(letter)] + (is_also_u ? counts['U'] : 0)) +
                     prior_letters * database_[shares.size()]);
  }
  const double sum = std::accumulate(shares.begin(), shares.end(), 0.0);
  for (double& share : shares) share /= sum;
  return shares;
}

Evalues::Composition Evalues::composition_of(const io::Record& record) const {
  std::array<std::int64_t, 256> counts{};
  for (const char letter : record.letters) ++counts[std::uint8_t(letter)];
  return composition_of(counts);
}

double Evalues::affinity(const Composition& query, const Composition& target) const {
  double mean = 0;
  for (std::size_t a = 0; a < query.size(); ++a) {
    mean += query[a] *
            std::inner_product(target.begin(), target.end(), &weights_[a * target.size()], 0.0);
  }
  return std::log(mean);
}

double Evalues::fair_score(const align::RecordPair& pair, const align::Aligned& found) const {
  const Composition query =
      composition_of(found.is_reverse ? align::reverse_complement(*pair.query) : *pair.query);
  const Composition target = composition_of(*pair.target);
  double excess = affinity(query, target);
  if (table_.alphabet() == Alphabet::protein) {
    // What either has with the whole database is no sign of kinship.
    const double common =
        affinity(query, database_) + affinity(database_, target) - affinity(database_, database_);
    excess -= std::clamp(excess - common, -protein_tolerance, protein_tolerance);
  }
  if (!(excess > 0 && found.score > 0)) return found.score;
  // Each match gains the excess. As a factor, it leaves a strong hit some of its score.
  const double matches = std::min(found.score / chance_.score_per_match(),
                                  double(std::min(pair.query->length, pair.target->length)));
  return found.score * std::exp(-excess * matches / found.score);
}

double Evalues::surprise(double score, const PairLengths& lengths) const {
  return chance_.surprise(score, lengths) *
         (table_.alphabet() == Alphabet::protein ? protein_surprise : 1);
}

align::Significance Evalues::significance(double score, const PairLengths& lengths) const {
  const double of_pair = surprise(score, lengths);
  return {(of_pair + std::log(double(lengths.rows) * double(lengths.columns))) / std::log(2.0),
          log_trials_ - of_pair};
}

std::vector<align::Aligned> Evalues::score(const std::vector<align::RecordPair>& pairs) const {
  // Most pairs fail as they are, and are spared the masking of their targets.
  std::vector<align::Aligned> results = aligner_.run(pairs, align::Detail::score);
  std::vector<std::size_t> numbers;
  std::vector<align::RecordPair> passed;
  std::vector<align::Aligned> unmasked;
  for (std::size_t nth = 0; nth < pairs.size(); ++nth) {
    if (!std::isfinite(results[nth].score) ||
        log_trials_ - surprise(results[nth].score, pairs[nth].lengths()) > log_most_)
      continue;
    numbers.push_back(nth);
    passed.push_back(pairs[nth]);
    unmasked.push_back(results[nth]);
  }
  const auto judged = run(passed, align::Detail::score, std::move(unmasked));
  for (std::size_t nth = 0; nth < numbers.size(); ++nth) {
    if (judged[nth].significance->log_evalue <= log_most_) results[numbers[nth]] = judged[nth];
  }
  return results;
}

std::vector<align::Aligned> Evalues::run(const std::vector<align::RecordPair>& pairs,
                                         align::Detail detail) const {
  std::unordered_map<const io::Record*, io::Record> queries;
  std::vector<align::RecordPair> clean;
  for (const auto& [query, target] : pairs) {
    if (queries.count(query) == 0) queries[query] = masked(*query);
    clean.push_back({&queries[query], target});
  }
  std::vector<align::Aligned> results = score(clean);
  for (std::size_t nth = 0; nth < pairs.size() && detail != align::Detail::score; ++nth) {
    if (results[nth].significance) results[nth] = run({clean[nth]}, detail, {}).front();
  }
  return results;
}

/// `unmasked` is empty, or has the results that still hold where a target has no repeat.
std::vector<align::Aligned> Evalues::run(const std::vector<align::RecordPair>& pairs,
                                         align::Detail detail,
                                         std::vector<align::Aligned> unmasked) const {
  std::unordered_map<const io::Record*, io::Record> targets;
  std::vector<align::RecordPair> clean;
  std::vector<align::RecordPair> to_run;
  std::vector<std::size_t> numbers;
  for (const auto& [query, target] : pairs) {
    if (targets.count(target) == 0) targets[target] = masked(*target);
    if (unmasked.empty() || targets[target].letters != target->letters) {
      numbers.push_back(clean.size());
      to_run.push_back({query, &targets[target]});
    }
    clean.push_back({query, &targets[target]});
  }
  std::vector<align::Aligned> results = std::move(unmasked);
  results.resize(pairs.size());
  auto found = aligner_.run(to_run, detail);
  for (std::size_t nth = 0; nth < numbers.size(); ++nth)
    results[numbers[nth]] = std::move(found[nth]);
  for (std::size_t nth = 0; nth < pairs.size(); ++nth) {
    results[nth].significance =
        significance(fair_score(clean[nth], results[nth]), pairs[nth].lengths());
  }
  return results;
}

}  // namespace softsw::search_detail
