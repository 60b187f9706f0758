// Bands across many tiles. models_test.cpp holds small ones to the enumeration.

#include "app/call/session.hpp"
#include "support/definition.hpp"
#include "support/lettered.hpp"

#include <gmock/gmock.h>

namespace softsw::test {
namespace {

Model banded(Model model, std::int64_t band) {
  model.band = band;
  return model;
}

void fill_outside(io::HostArray<float>& array, const jobs::Inputs<float>& inputs,
                  const Model& model, double value) {
  for (int pair = 0; pair < array.shape.pairs; ++pair) {
    for (int i = 0; i < array.shape.rows; ++i) {
      for (int j = 0; j < array.shape.columns; ++j) {
        if (!is_in_band(model, inputs.batch.lengths[pair], i, j))
          array.at(pair, i, j) = float(value);
      }
    }
  }
}

class Band : public EachScorer {
 protected:
  const Scorer host_{"", jobs::backend_names().back(), Schedule::tiled};
};

SOFTSW_FOR_EACH_SCORER(Band);

TEST_P(Band, GivesThePlainLoopsScoreAndThePlainWavefrontsBitsAndReadsNoScoreOutside) {
  const std::vector<PairLengths> lengths{{270, 290}, {140, 129}, {3, 140}};
  const Scorer plain{"", host_.backend,
                     GetParam().name == "serial_diagonal" ? Schedule::tiled : Schedule::diagonal};
  int nth = 0;
  for (const Model& model : {banded({}, 0), banded(preset("dedal"), 9), banded({Mode::global}, 1),
                             banded({Mode::overlap}, 130)}) {
    SCOPED_TRACE(describe(model));
    auto inputs =
        noisy_inputs<float>(lengths, scalar, nth++ == 0 ? std::nullopt : std::optional(scalar));
    fill_outside(inputs.batch, inputs, model, not_a_number);
    const auto scores = GetParam().scores(inputs, model);
    EXPECT_TRUE(are_close(scores, plain_loop(inputs, model), 1e-5, 2e-6));
    EXPECT_EQ(scores, plain.scores(inputs, model));
    const auto direction = noisy_direction(inputs);
    const auto* along = nth % 2 == 0 ? &direction : nullptr;
    EXPECT_TRUE(are_close(GetParam().derivatives(inputs, model, along),
                          plain.derivatives(inputs, model, along), 0));
    const Decoding decoding{Decoder(nth % 3), 5, 0, 0.05};
    const auto paths = GetParam().decode(inputs, model, decoding);
    EXPECT_EQ(texts_of(paths), texts_of(plain.decode(inputs, model, decoding)));
    for (std::size_t pair = 0; pair < paths.size(); ++pair)
      EXPECT_TRUE(earnings_of(paths[pair], model, lengths[pair]));
  }
}

TEST_P(Band, InTheLocalModeIsAMaskOnEveryStep) {
  const Model model = banded(preset("dedal"), 6);
  const Shape cells{2, 150, 170};
  for (const double temperature : {0.0, 1.0}) {
    const auto inputs = noisy_inputs<float>({{150, 170}, {140, 100}}, cells, cells, temperature);
    auto masked = inputs;
    for (auto* array :
         std::vector<io::HostArray<float>*>{&masked.batch, &masked.gap.open, &*masked.gap.extend})
      fill_outside(*array, inputs, model, -infinity);
    EXPECT_TRUE(are_close(GetParam().derivatives(inputs, model),
                          host_.derivatives(masked, preset("dedal")), 0));
  }
}

/// So long that the rows of the workspace's matrices overlap.
const std::vector<PairLengths> long_pair{{1100, 1104}, {20, 17}};

TEST_P(Band, ServesSequencesAndTheirAccuratePath) {
  const jobs::Inputs<float> inputs{lettered<float>(long_pair),
                                   jobs::GapArrays<float>::affine(-2, -0.5)};
  for (const Model& model : {banded({}, 2), banded({Mode::global}, 2)}) {
    auto masked = looked_up(inputs);
    EXPECT_EQ(GetParam().scores(inputs, model), host_.scores(masked, model));
    auto job = GetParam().job(inputs, model);
    job.decoding = {Decoder::accurate};
    job.wanted.posterior = inputs.batch.shape;
    job.wanted.confidence = true;
    const auto found = jobs::run(job);
    const auto posterior = host_.derivatives(masked, model).posterior;
    EXPECT_EQ(found.posterior.values, posterior.values);
    EXPECT_EQ(texts_of(found.alignments), texts_of(host_.decode(masked, model, *job.decoding)));
    const auto earnings = earnings_of(found.alignments[0], model, long_pair[0]);
    ASSERT_TRUE(earnings);
    for (const auto& [kind, row, column, which] : *earnings) {
      if (kind != Earning::match) continue;
      ASSERT_NEAR(found.probed.at(0, row, 0), posterior.at(0, row, column), 1e-6);
    }
  }
}

TEST_P(Band, ServesEmbeddingsAndTheirGradients) {
  const Model model = banded({}, 3);
  const jobs::Inputs<double> inputs{embedded<double>(long_pair, 2, false),
                                    jobs::GapArrays<double>::linear(-1)};
  const auto& vectors = *inputs.batch.embeddings;
  const jobs::Inputs<double> products{
      make_batch<double>(long_pair,
                         [&](int pair, int i, int j) {
                           return vectors.queries.at(pair, i, 0) * vectors.targets.at(pair, j, 0) +
                                  vectors.queries.at(pair, i, 1) * vectors.targets.at(pair, j, 1);
                         }),
      inputs.gap};
  const auto expected = host_.derivatives(products, model);
  auto d_queries = io::HostArray<double>::filled(vectors.queries.shape, 0);
  auto d_targets = io::HostArray<double>::filled(vectors.targets.shape, 0);
  for (int pair = 0; pair < 2; ++pair) {
    for (int i = 0; i < long_pair[pair].rows; ++i) {
      for (int j = 0; j < long_pair[pair].columns; ++j) {
        for (const int k : {0, 1}) {
          d_queries.at(pair, i, k) +=
              expected.posterior.at(pair, i, j) * vectors.targets.at(pair, j, k);
          d_targets.at(pair, j, k) +=
              expected.posterior.at(pair, i, j) * vectors.queries.at(pair, i, k);
        }
      }
    }
  }
  auto job = GetParam().derivatives_job(inputs, model);
  job.wanted.posterior.reset();
  const auto found = jobs::run(job);
  EXPECT_TRUE(are_close(found.score, expected.score, 1e-10, 0));
  EXPECT_TRUE(are_close(found.d_queries.values, d_queries.values, 1e-10, 0));
  EXPECT_TRUE(are_close(found.d_targets.values, d_targets.values, 1e-10, 0));
}

TEST(Bands, TakeMemoryInProportionToTheirArea) {
  const auto bytes_for = [&](std::int64_t side) {
    jobs::PlanSettings plan{
        {1, side, side}, {banded({Mode::global}, 200)}, Operations::paths, false};
    plan.capacity.letters = 5;
    plan.capacity.length_difference = 0;
    return double(jobs::workspace_bytes({jobs::backend_names().back()}, plan));
  };
  EXPECT_LT(bytes_for(1'000'000), 0.7e9);
  EXPECT_NEAR(bytes_for(10'000'000) / bytes_for(1'000'000), 9, 1.1);
}

TEST(Bands, AndFreeEndsAreRefusedWhereTheyMakeNoSense) {
  const auto inputs = noisy_inputs<float>({{3, 4}}, scalar, {});
  const auto expect_refused = [&](const Model& model, const char* cause) {
    EXPECT_THAT([&] { return Scorer().scores(inputs, model); },
                testing::ThrowsMessage<Error>(testing::HasSubstr(cause)));
  };
  expect_refused(banded({}, -1), "band cannot be negative");
  Model model;
  model.free_ends = FreeEnds::query_start;
  expect_refused(model, "free ends need the mode global");
  model = {Mode::global};
  model.free_ends = FreeEnds(17);
  expect_refused(model, "free ends must be");
  EXPECT_EQ(Scorer().scores(inputs, banded({}, INT64_MAX)), Scorer().scores(inputs, {}));
}

}  // namespace
}  // namespace softsw::test
