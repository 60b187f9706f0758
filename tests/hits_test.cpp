// Hits against the plain way to find them: mask a path's matches, and decode the whole pair again.

#include "app/call/session.hpp"
#include "support/definition.hpp"
#include "support/lettered.hpp"

#include <gmock/gmock.h>

#include <numeric>

namespace softsw::test {
namespace {

std::vector<Hit> hits_of(const jobs::Job<float>& job, const HitLimits& limits) {
  return jobs::Runner<float>(job).find_hits(limits);
}

std::vector<std::string> paths_of(const std::vector<Hit>& hits) {
  return texts_of({hits.begin(), hits.end()});
}

/// Noise, with a diagonal of 30 good scores at each place. Each is weaker than the one before.
jobs::Inputs<float> planted(const std::vector<PairLengths>& lengths,
                            const std::vector<PairLengths>& places) {
  jobs::Inputs<float> inputs{noise<float>(lengths, -1.5), jobs::GapArrays<float>::affine(-5, -0.5)};
  float gain = 5;
  for (const auto& [row, column] : places) {
    for (int k = 0; k < 30; ++k) inputs.batch.at(0, row + k, column + k) += gain;
    gain -= 0.5F;
  }
  return inputs;
}

using Hits = EachScorer;
SOFTSW_FOR_EACH_SCORER(Hits);

TEST_P(Hits, AreWhatDecodingGivesOnceEarlierMatchesAreMasked) {
  const std::vector<PairLengths> lengths{{150, 280}, {0, 4}, {2, 2}, {40, 130}};
  // The second lies in the shadow of the first, and the third crosses the edges of tiles.
  const auto inputs = planted(lengths, {{10, 20}, {15, 32}, {115, 240}, {100, 5}});
  const Scorer host{"", jobs::backend_names().back()};
  Model banded = preset("dedal");
  banded.band = 20;
  for (const Model& model : {preset("dedal"), Model{Mode::fit}, banded}) {
    SCOPED_TRACE(describe(model));
    auto masked = inputs;
    std::vector<std::vector<Alignment>> by_pair(lengths.size());
    for (int round = 0; round < 5; ++round) {
      const auto paths = host.decode(masked, model, {});
      for (std::size_t pair = 0; pair < paths.size(); ++pair) {
        const bool has_matches = paths[pair].cigar.find('M') != std::string::npos;
        if (has_matches || round == 0) by_pair[pair].push_back(paths[pair]);
        for (const auto& [kind, row, column, which] :
             earnings_of(paths[pair], model, lengths[pair]).value_or(std::vector<Earning>())) {
          if (kind == Earning::match)
            masked.batch.at(std::int64_t(pair), row, column) = -float(infinity);
        }
      }
    }
    std::vector<Alignment> expected;
    for (const auto& paths : by_pair) expected.insert(expected.end(), paths.begin(), paths.end());
    const auto hits = hits_of(GetParam().job(inputs, model), {5, -infinity});
    ASSERT_EQ(paths_of(hits), texts_of(expected));
    for (std::size_t nth = 0; nth < hits.size(); ++nth)
      EXPECT_EQ(hits[nth].score, expected[nth].score);
  }
}

TEST_P(Hits, HaveTheConfidenceThatThePairHasWithoutTheEarlierOnes) {
  // Each window is the whole pair.
  auto inputs = planted({{34, 50}}, {{2, 3}, {1, 18}});
  inputs.gap.open = noise_array<float>({1, 34, 50}, -5, 2);
  const Model model = preset("dedal");
  const auto hits = hits_of(GetParam().job(inputs, model), {2});
  ASSERT_EQ(hits.size(), 2);
  for (const Hit& hit : hits) {
    const auto posterior = GetParam().derivatives(inputs, model).posterior;
    const auto earnings = earnings_of(hit, model, {34, 50});
    std::vector<double> expected(hit.row_end - hit.row_begin);
    int matches = 0;
    for (const auto& [kind, row, column, which] : earnings.value()) {
      if (kind != Earning::match) continue;
      expected[row - hit.row_begin] = posterior.at(0, row, column);
      inputs.batch.at(0, row, column) = -float(infinity);
      ++matches;
    }
    EXPECT_TRUE(are_close(hit.match_posteriors, expected, 1e-6, 0));
    EXPECT_NEAR(hit.confidence, std::accumulate(expected.begin(), expected.end(), 0.0) / matches,
                1e-6);
    EXPECT_GT(hit.confidence, 0.9);
  }
}

TEST_P(Hits, AreTheSameFromAnySourceAndInAnyMemory) {
  const std::vector<PairLengths> lengths{{20, 33}, {140, 150}};
  const jobs::Inputs<float> sequences{lettered<float>(lengths),
                                      {noise_array<float>({2, 1, 150}, -2, 2)}};
  const jobs::Inputs<float> vectors{embedded<float>(lengths, 1, false), sequences.gap};
  const auto& factors = *vectors.batch.embeddings;
  const jobs::Inputs<float> products{make_batch<float>(lengths,
                                                       [&](int pair, int i, int j) {
                                                         return factors.queries.at(pair, i, 0) *
                                                                factors.targets.at(pair, j, 0);
                                                       }),
                                     sequences.gap};
  for (const auto& [source, matrices] :
       {std::pair(sequences, looked_up(sequences)), std::pair(vectors, products)}) {
    const auto expected =
        hits_of(Scorer{"", jobs::backend_names().back()}.job(matrices, {}), {3, 0});
    auto job = GetParam().job(source, {});
    auto whole = GetParam().derivatives_job(source, {});
    job.options.memory_limit = least_memory(whole) * 5 / 4;
    const auto hits = hits_of(job, {3, 0});
    ASSERT_EQ(paths_of(hits), paths_of(expected));
    EXPECT_EQ(hits.back().pair, 1);
    for (std::size_t nth = 0; nth < hits.size(); ++nth)
      EXPECT_EQ(hits[nth].match_posteriors, expected[nth].match_posteriors);
  }
}

TEST(HitLimits, StopAtChanceButAlwaysGiveTheFirst) {
  const auto inputs = planted({{100, 400}, {100, 400}}, {{60, 10}, {5, 200}, {40, 100}});
  const auto job = Scorer().job(inputs, preset("dedal"));
  const auto hits = hits_of(job, {20});
  std::vector<std::int64_t> pairs;
  pairs.reserve(hits.size());
  for (const Hit& hit : hits) pairs.push_back(hit.pair);
  ASSERT_THAT(pairs, testing::ElementsAre(0, 0, 0, 1));
  EXPECT_GT(hits[2].confidence, 0.9);
  // For scores from normal(mean, 1), the unit is -1 / (2 * mean).
  EXPECT_NEAR(hits[3].least_score, (std::log(100 * 400) + 3) / 3, 0.5);
  EXPECT_EQ(hits_of(job, {20, hits[1].score}).size(), 2);
  EXPECT_THAT([&] { hits_of(job, {0}); },
              testing::ThrowsMessage<Error>(testing::HasSubstr("at least 1")));
}

}  // namespace
}  // namespace softsw::test
