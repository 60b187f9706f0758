// A pair's bits depend on that pair alone.

#include "app/call/session.hpp"
#include "support/batches.hpp"
#include "support/definition.hpp"

namespace softsw::test {
namespace {

/// Pairs that need plain, narrow and wide numbers, and some on the verge between two of them.
template <class Real>
io::HostBatch<Real> mixed_batch() {
  const std::vector<double> spreads{1, 2, 3, 4, 6, 20, 60, 3e4, 1e6};
  std::mt19937 engine(2);
  std::uniform_int_distribution<std::int64_t> side(1, 150);
  std::vector<PairLengths> lengths(2 * spreads.size());
  for (PairLengths& pair : lengths) pair = {side(engine), side(engine)};
  std::uniform_real_distribution<double> uniform(-1, 0.5);
  return make_batch<Real>(lengths, [&](int pair, int, int) {
    return uniform(engine) * spreads[pair % spreads.size()];
  });
}

template <class Real>
void expect_same_bits(const Scorer& scorer, const io::HostBatch<Real>& batch, double gap) {
  const auto expected = baseline_of(scorer)(batch, gap, 1);
  EXPECT_EQ(scorer(batch, gap, 1), expected) << "gap " << gap;
  for (int pair = 0; pair < batch.shape.pairs; ++pair) {
    EXPECT_EQ(scorer(pair_alone(batch, pair), gap, 1)[0], expected[pair])
        << "pair " << pair << ", gap " << gap;
  }
}

using Determinism = EachScorer;
SOFTSW_FOR_EACH_SCORER(Determinism);

TEST_P(Determinism, NeitherBatchNorScheduleNorThreadsChangeABit) {
  expect_same_bits(GetParam(), mixed_batch<float>(), -1);
  expect_same_bits(GetParam(), mixed_batch<double>(), -1);
}

TEST_P(Determinism, WeightsThatFadeOrSoarWithinATileChangeNoBit) {
  // A hit grows along the first tile's diagonal, and fades at different rates in the tiles beyond.
  const std::vector<double> gains{0.5, 1, 1.2, 1.4, 2, 5};
  const auto batch = make_batch<float>(
      std::vector<PairLengths>(gains.size(), {150, 170}),
      [&](int pair, int i, int j) { return i < 128 && i == j ? gains[pair] : -3.0 - 2 * pair; });
  for (const double gap : {-0.8, -17.0}) expect_same_bits(GetParam(), batch, gap);
}

TEST_P(Determinism, WeightsThatFitOnlyHalfOfATileChangeNoBit) {
  expect_same_bits(GetParam(),
                   noise<float>({{200, 290}, {140, 150}, {260, 100}, {150, 40}}, 0.8, 0.3), -1);
}

TEST_P(Determinism, DerivativesAndPathsHaveTheSameBitsOnBothSidesOfEveryBoundary) {
  std::vector<PairLengths> thin;
  for (const int edge : {2, 4, 8, 16, 32, 64, 128}) {
    for (const int side : {edge - 1, edge, edge + 1})
      thin.insert(thin.end(), {{side, 3}, {2, side}});
  }
  const Scorer baseline = baseline_of(GetParam());
  const auto expect_same = [&](const jobs::Inputs<double>& inputs, const Model& model) {
    SCOPED_TRACE(describe(model));
    const auto direction = noisy_direction(inputs);
    for (const auto* along : {decltype(&direction)(), &direction}) {
      EXPECT_TRUE(are_close(GetParam().derivatives(inputs, model, along),
                            baseline.derivatives(inputs, model, along), 0));
    }
    for (const Decoder decoder : {Decoder::best, Decoder::sample}) {
      EXPECT_EQ(texts_of(GetParam().decode(inputs, model, {decoder}, 2)),
                texts_of(baseline.decode(inputs, model, {decoder}, 2)));
    }
  };
  expect_same(noisy_inputs<double>(thin, scalar, {}), {});
  expect_same(noisy_inputs<double>(thin, {1, 129, 1}, Shape{1, 1, 129}), {Mode::overlap});
  expect_same(noisy_inputs<double>({{129, 131}}, {1, 129, 131}, scalar), {Mode::fit, Turns::one});
  expect_same(noisy_inputs<double>({{3, 515}}, scalar, {}), preset("smurf"));
}

TEST_P(Determinism, NumbersOfAnyWidthGiveTheSameDerivatives) {
  // Each pair alone takes the cheapest number that it fits, and in the batch its neighbours' too.
  const std::vector<double> spreads{1, 8, 14, 40, 1e4};
  auto batch = noise<double>(std::vector<PairLengths>(spreads.size(), {37, 70}), 0.3);
  for (std::size_t nth = 0; nth < batch.values.size(); ++nth) {
    batch.values[nth] = nth % 11 == 0 ? -infinity : batch.values[nth] * spreads[nth / (37UL * 70)];
  }
  for (const Model& model : {Model{}, preset("dedal"), Model{Mode::global}}) {
    const auto gap = jobs::GapArrays<double>::linear(-2);
    const auto together = baseline_of(GetParam()).derivatives<double>({batch, gap}, model);
    EXPECT_TRUE(are_close(GetParam().derivatives<double>({batch, gap}, model), together, 0));
    for (int pair = 0; pair < batch.shape.pairs; ++pair) {
      const auto alone = GetParam().derivatives<double>({pair_alone(batch, pair), gap}, model);
      const auto first = together.posterior.values.begin() + pair * 37 * 70;
      EXPECT_TRUE(are_close(alone.posterior.values, std::vector(first, first + 37 * 70), 0, 0))
          << describe(model) << ", pair " << pair;
    }
  }
}

/// Scores and gaps of any spread, with some masks, so that tiles fall on both sides of every limit.
template <class Real>
jobs::Inputs<Real> rough_inputs(const std::vector<PairLengths>& lengths, std::mt19937& engine) {
  const auto between = [&](double low, double high) {
    return std::uniform_real_distribution<double>(low, high)(engine);
  };
  const double spread = std::exp(between(-1, 3.7));
  const double highest = between(0, 1);
  const double masked = engine() % 3 == 0 ? between(0, 0.9) : 0;
  const auto score = [&](int, int, int) {
    return between(0, 1) < masked ? -infinity : spread * between(-1, highest);
  };
  jobs::Inputs<Real> inputs{make_batch<Real>(lengths, score)};
  const auto gaps = [&, shape = engine() % 3 == 0 ? inputs.batch.shape : scalar] {
    auto array = io::HostArray<Real>::filled(shape, 0);
    for (Real& gap : array.values) gap = Real(spread * between(-1, 0.05));
    return array;
  };
  inputs.gap.open = gaps();
  if (engine() % 2 == 0) inputs.gap.extend = gaps();
  return inputs;
}

TEST(Lanes, BlockFloatsGiveTheBitsOfScaledOnesOrStandDown) {
  const Scorer lanes{"", jobs::backend_names().back()};
  const Scorer baseline = baseline_of(lanes);
  const auto models = all_models();
  for (unsigned seed = 0; seed < 100; ++seed) {
    std::mt19937 engine(seed);
    const Model model = engine() % 2 == 0 ? Model{} : models[engine() % models.size()];
    const auto side = [&](int most) { return std::int64_t(1 + engine() % most); };
    const std::vector<PairLengths> lengths{
        {side(150), side(40)}, {side(40), side(150)}, {side(70), side(70)}};
    SCOPED_TRACE(describe(model) + ", seed " + std::to_string(seed));
    const auto floats = rough_inputs<float>(lengths, engine);
    EXPECT_EQ(lanes.scores(floats, model), baseline.scores(floats, model));
    const auto doubles = rough_inputs<double>(lengths, engine);
    const auto direction = noisy_direction(doubles);
    const auto* along = seed % 2 == 0 ? nullptr : &direction;
    EXPECT_TRUE(are_close(lanes.derivatives(doubles, model, along),
                          baseline.derivatives(doubles, model, along), 0));
  }
}

TEST(Lanes, PairsOfOneTileAndOblongTilesChangeNoBit) {
  const Scorer automatic{"", jobs::backend_names().back()};
  const Scorer tiled{"", automatic.backend, Schedule::tiled};
  std::vector<PairLengths> many(9, {130, 9});
  many.insert(many.end(), {{256, 256}, {201, 255}, {7, 140}, {0, 3}});
  for (const auto& lengths : {many, {{600, 1100}}, {{300, 330}}}) {
    const auto inputs = noisy_inputs<float>(lengths, scalar, scalar);
    const auto direction = noisy_direction(inputs);
    EXPECT_EQ(automatic.scores(inputs, {}), tiled.scores(inputs, {}));
    for (const auto* along : {decltype(&direction)(), &direction}) {
      EXPECT_TRUE(are_close(automatic.derivatives(inputs, {}, along),
                            tiled.derivatives(inputs, {}, along), 0));
    }
    EXPECT_EQ(texts_of(automatic.decode(inputs, {}, {Decoder::sample}, 2)),
              texts_of(tiled.decode(inputs, {}, {Decoder::sample}, 2)));
  }
}

TEST_P(Determinism, ThePosteriorAloneHasTheBitsThatItHasBesideTheOtherDerivatives) {
  for (const auto& extend : {std::optional<Shape>(), std::optional(scalar)}) {
    const auto inputs = noisy_inputs<double>({{33, 140}, {20, 131}}, scalar, extend);
    for (const Model& model : {Model{}, preset("smurf"), Model{Mode::global}}) {
      auto job = GetParam().job(inputs, model);
      job.wanted.posterior = inputs.batch.shape;
      EXPECT_EQ(jobs::run(job).posterior.values,
                GetParam().derivatives(inputs, model).posterior.values);
    }
  }
}

TEST_P(Determinism, PaddingChangesNoBit) {
  auto batch = noise<float>({{40, 140}, {17, 131}, {33, 5}});
  const auto expected = GetParam()(batch, -1, 1);
  for (const double padding : {0.0, 10.0, 1e30, infinity, -infinity}) {
    auto repadded = batch;
    for (float& score : repadded.values) score = std::isnan(score) ? float(padding) : score;
    EXPECT_EQ(GetParam()(repadded, -1, 1), expected) << padding;
  }
}

}  // namespace
}  // namespace softsw::test
