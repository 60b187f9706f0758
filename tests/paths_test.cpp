#include "app/call/session.hpp"
#include "support/batches.hpp"
#include "support/definition.hpp"

#include <gmock/gmock.h>

#include <map>
#include <set>

namespace softsw::test {
namespace {

using testing::ElementsAre;
using Inputs = jobs::Inputs<double>;

/// Small pairs with a masked match and a masked gap.
Inputs masked_inputs() {
  auto inputs = noisy_inputs<double>({{3, 4}, {4, 2}, {1, 1}, {0, 3}}, {4, 4, 4}, scalar);
  inputs.batch.at(0, 1, 1) = inputs.gap.open.at(1, 2, 0) = -infinity;
  return inputs;
}

/// NaN if the model does not count it.
double score_of(const Alignment& path, const Inputs& inputs, const Model& model,
                std::int64_t pair) {
  const auto earnings = earnings_of(path, model, inputs.batch.lengths[pair]);
  return earnings ? sum_of(*earnings, pair, inputs.batch, inputs.gap) : not_a_number;
}

using Decoded = EachScorer;
SOFTSW_FOR_EACH_SCORER(Decoded);

TEST_P(Decoded, BestAndAccuratePathsAreTheBestOfTheEnumeration) {
  const Inputs inputs = masked_inputs();
  for (const Model& model : all_models()) {
    SCOPED_TRACE(describe(model));
    const Inputs gains{{enumerated(inputs, model).posterior, inputs.batch.lengths}};
    for (const auto& [decoder, judged] :
         {std::pair(Decoder::best, &inputs), std::pair(Decoder::accurate, &gains)}) {
      const auto paths = GetParam().decode(inputs, model, {decoder, 0, 0, /*span cost*/ 0});
      for (int pair = 0; pair < inputs.batch.shape.pairs; ++pair) {
        double best = -infinity;
        for (const Alignment& each : all_alignments(inputs, model, pair)) {
          best = std::max(best, score_of(each, *judged, model, pair));
        }
        EXPECT_TRUE(are_close<double>({paths[pair].score}, {best}, 1e-12, 0)) << pair;
        if (best == -infinity) continue;
        EXPECT_NEAR(score_of(paths[pair], *judged, model, pair), best, 1e-12) << pair;
        EXPECT_GT(score_of(paths[pair], inputs, model, pair), -infinity) << pair;
      }
    }
  }
}

TEST_P(Decoded, NoPathTakesAForbiddenStepAtAnyTemperature) {
  for (const double temperature : {0.0, 1e-3, 1.0}) {
    Inputs inputs = masked_inputs();
    inputs.temperature = temperature;
    inputs.batch.at(2, 0, 0) = inputs.gap.open.at(3, 0, 0) = -infinity;
    for (const Model& model : {Model{}, Model{Mode::global, Turns::one}, Model{Mode::fit}}) {
      const auto scores = GetParam().scores(inputs, model);
      for (const Decoder decoder : {Decoder::best, Decoder::accurate, Decoder::sample}) {
        const auto paths = GetParam().decode(inputs, model, {decoder});
        for (int pair = 0; pair < inputs.batch.shape.pairs; ++pair) {
          SCOPED_TRACE(describe(model) + ", pair " + std::to_string(pair));
          EXPECT_EQ(paths[pair].score == -infinity, scores[pair] == -infinity) << temperature;
          if (paths[pair].steps == 0) continue;
          EXPECT_GT(score_of(paths[pair], inputs, model, pair), -infinity) << temperature;
        }
      }
    }
  }
}

TEST_P(Decoded, PathsThatCrossTilesAreLegalAmongMasksAndInABand) {
  // On a CPU, enough pairs to fill every lane.
  const std::vector<PairLengths> lengths(jobs::is_gpu(GetParam().backend) ? 1 : 13, {70, 131});
  auto inputs = noisy_inputs<double>(lengths, scalar, scalar);
  for (std::size_t cell = 0; cell < inputs.batch.values.size(); cell += 7)
    inputs.batch.values[cell] = -infinity;
  Model banded{Mode::global, Turns::none};
  banded.band = 2;
  for (const Model& model : {preset("smurf-affine"), banded}) {
    for (const Decoder decoder : {Decoder::best, Decoder::accurate, Decoder::sample}) {
      const auto paths = GetParam().decode(inputs, model, {decoder});
      for (int pair = 0; pair < inputs.batch.shape.pairs; ++pair) {
        ASSERT_GT(paths[pair].steps, 0);
        EXPECT_GT(score_of(paths[pair], inputs, model, pair), -infinity) << describe(model);
      }
    }
  }
}

TEST_P(Decoded, AScaledSpanCostFollowsThePeakOfThePosterior) {
  // Six copies have a posterior of 1/6 each, and a lone one has 1.
  const Inputs inputs{make_batch<double>({{3, 18}, {3, 3}},
                                         [](int, int i, int j) { return j % 3 == i ? 30 : -30; }),
                      jobs::GapArrays<double>::linear(-60)};
  const auto paths = GetParam().decode(inputs, {}, {Decoder::accurate});
  EXPECT_EQ(paths[0].cigar, "3M");
  EXPECT_NEAR(paths[0].score, 3 / 6.0 - 6 * 0.1 / 6 / 0.7, 1e-9);
  EXPECT_NEAR(paths[1].score, 3 - 6 * 0.1, 1e-9);
  EXPECT_EQ(GetParam().decode(inputs, {}, {Decoder::accurate, 0, 0, 0.1, false})[0].cigar, "1M");
}

TEST_P(Decoded, SamplesHaveTheEnumeratedFrequencies) {
  constexpr int count = 2000;
  const auto inputs = noisy_inputs<double>({{3, 3}}, {1, 3, 3}, scalar, 2);
  const auto models = all_models();
  for (std::size_t nth = 0; nth < models.size(); nth += 3) {
    const Model& model = models[nth];
    std::map<std::string, int> seen;
    for (const auto& text :
         texts_of(GetParam().decode(inputs, model, {Decoder::sample, nth}, count)))
      ++seen[text];
    const double score = plain_loop(inputs, model)[0];
    int legal = 0;
    for (const Alignment& each : all_alignments(inputs, model, 0)) {
      const double expected = count * std::exp((each.score - score) / inputs.temperature);
      const int observed = seen[texts_of({each})[0]];
      EXPECT_NEAR(observed, expected, 4.5 * std::sqrt(expected) + 1)
          << describe(model) << ": " << each.cigar;
      legal += observed;
    }
    EXPECT_EQ(legal, count) << describe(model);
  }
}

TEST_P(Decoded, LongSamplesAreLegalFollowThePosteriorAndNeverBeatTheBest) {
  constexpr int count = 256;
  const auto inputs = noisy_inputs<double>({{9, 300}}, scalar, {}, 0.4);
  for (const Model& model : {Model{}, preset("smurf-affine"), Model{Mode::fit}}) {
    SCOPED_TRACE(describe(model));
    const Alignment best = GetParam().decode(inputs, model, {})[0];
    EXPECT_NEAR(score_of(best, inputs, model, 0),
                plain_loop<double>({inputs.batch, inputs.gap, 0}, model)[0], 1e-12);
    auto matches = io::HostArray<double>::filled(inputs.batch.shape, 0);
    for (const Alignment& sample : GetParam().decode(inputs, model, {Decoder::sample}, count)) {
      ASSERT_NEAR(score_of(sample, inputs, model, 0), sample.score, 1e-12);
      EXPECT_LE(sample.score, best.score);
      const auto earnings = *earnings_of(sample, model, {9, 300});
      for (const auto& [kind, row, column, which] : earnings)
        matches.at(0, row, column) += kind == Earning::match ? 1 : 0;
    }
    const auto posterior = GetParam().derivatives(inputs, model).posterior.values;
    for (std::size_t cell = 0; cell < posterior.size(); ++cell) {
      const double expected = count * posterior[cell];
      EXPECT_NEAR(matches.values[cell], expected, 4.5 * std::sqrt(expected) + 2);
    }
  }
}

TEST_P(Decoded, ASampleDependsOnItsSeedItsPairAndItsNumberAlone) {
  const jobs::Inputs<float> inputs{noise<float>({{30, 40}, {25, 35}}, 0)};
  const auto both = texts_of(GetParam().decode(inputs, {}, {Decoder::sample, 7}, 70));
  const jobs::Inputs<float> second{pair_alone(inputs.batch, 1)};
  EXPECT_THAT(texts_of(GetParam().decode(second, {}, {Decoder::sample, 7, 1}, 2)),
              ElementsAre(both[70], both[71]));
  EXPECT_NE(texts_of(GetParam().decode(second, {}, {Decoder::sample, 8, 1}))[0], both[70]);
  EXPECT_NE(texts_of(GetParam().decode(second, {}, {Decoder::sample, 7, 0}))[0], both[70]);
  EXPECT_EQ(std::set(both.begin(), both.end()).size(), both.size());
}

TEST_P(Decoded, TiesGoToTheFirstEndTheLatestStartAndThenMatchesBeforeIBeforeD) {
  const auto best = [&](const io::HostBatch<float>& batch, const Model& model) {
    const auto linear = texts_of(GetParam().decode<float>({batch}, model, {}));
    const auto zeros = jobs::GapArrays<float>::affine(0, 0);
    EXPECT_EQ(texts_of(GetParam().decode<float>({batch, zeros, 0}, model, {Decoder::sample})),
              linear);
    return linear[0];
  };
  const auto two_hits = make_batch<float>(
      {{5, 300}}, [](int, int i, int j) { return i == 1 && (j == 280 || j == 290) ? 1 : 0; });
  EXPECT_EQ(best(two_hits, {}), "1,280 1M");
  EXPECT_EQ(best(constant_batch<float>({{2, 2}}, 0), preset("orihime")), "0,0 ");
  EXPECT_EQ(best(constant_batch<float>({{2, 4}}, 0), {Mode::global}), "0,0 2D2M");
  EXPECT_EQ(best(constant_batch<float>({{2, 3}}, -1), {Mode::global}), "0,0 3D2I");
}

TEST_P(Decoded, APairWithNanHasNoPath) {
  auto inputs = noisy_inputs<float>({{4, 5}, {4, 5}}, scalar, {});
  inputs.batch.at(0, 2, 2) = float(not_a_number);
  for (const Decoder decoder : {Decoder::best, Decoder::accurate, Decoder::sample}) {
    const auto paths = GetParam().decode(inputs, {}, {decoder});
    EXPECT_TRUE(std::isnan(paths[0].score));
    EXPECT_EQ(paths[0].steps, 0);
    EXPECT_GT(paths[1].steps, 0);
  }
}

}  // namespace
}  // namespace softsw::test
