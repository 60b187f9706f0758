// Inputs on which a shared scale, a finite sentinel or a narrow exponent would go wrong.

#include "support/batches.hpp"

#include <gmock/gmock.h>

#include <array>

namespace softsw::test {
namespace {

using Numerics = EachScorer;
SOFTSW_FOR_EACH_SCORER(Numerics);

TEST_P(Numerics, HoldsAtAnyTemperature) {
  const std::vector<PairLengths> lengths{{135, 140}, {20, 7}};
  for (const double temperature : {1e6, 100.0, 1.0, 0.2, 1e-2, 1e-4, 1e-5, 1e-7, 1e-11}) {
    EXPECT_TRUE(matches_plain_loop(GetParam(), noise<float>(lengths), -1, temperature));
    EXPECT_TRUE(matches_plain_loop(GetParam(), noise<double>(lengths), -1, temperature));
  }
}

TEST_P(Numerics, HoldsForAnyGap) {
  for (const double gap : {0.5, 40.0, 0.0, -17.0, -18.0, -1e6, -1e30, -infinity}) {
    EXPECT_TRUE(matches_plain_loop(GetParam(), noise<float>({{40, 135}}), gap, 1));
    EXPECT_TRUE(matches_plain_loop(GetParam(), noise<double>({{40, 135}}), gap, 1));
  }
}

TEST_P(Numerics, HoldsForScoresFarFromZero) {
  EXPECT_TRUE(matches_plain_loop(GetParam(), noise<float>({{20, 140}}, -200), -1, 1));
  EXPECT_TRUE(matches_plain_loop(GetParam(), noise<float>({{50, 140}}, 0, 1e4), -9e3, 1));
  EXPECT_TRUE(matches_plain_loop(GetParam(), noise<float>({{9, 140}}, -1e9), -1, 1));
}

TEST_P(Numerics, FindsAStrongerHitThatStartsBesideAHugeWeight) {
  const auto batch = make_batch<float>({{280, 160}}, [](int, int i, int j) {
    if (i < 40 && j == 100 + i) return 30;
    if (i >= 180 && i < 270 && j == i - 175) return 15;
    return -60;
  });
  EXPECT_GT(GetParam()(batch, -0.5, 1)[0], 1350);
  EXPECT_TRUE(matches_plain_loop(GetParam(), batch, -0.5, 1));
}

TEST_P(Numerics, KeepsAWeightThatFadesAndRecoversWithinOneTile) {
  // The last tile is entered at about 2^370. The best path loses 2^108 there, and then gains 2^325.
  const auto batch = make_batch<float>({{148, 148}}, [](int, int i, int j) {
    const int depth = std::min(i, j) - 128;
    return depth < 0 ? 2 : (depth < 5 ? -15 : 15);
  });
  EXPECT_TRUE(matches_plain_loop(GetParam(), batch, -15, 1));
}

TEST_P(Numerics, CarriesAnExponentPast32Bits) {
  // Each step fits a narrow exponent, and their sum does not.
  const auto batch = constant_batch<float>({{1, 26000}}, 0);
  EXPECT_TRUE(matches_plain_loop(GetParam(), batch, 6, 1e-4));
}

TEST_P(Numerics, SumsManyEqualTerms) {
  EXPECT_TRUE(matches_plain_loop(GetParam(), constant_batch<float>({{400, 900}}, -5), -5, 1));
}

TEST_P(Numerics, SkipsMaskedCells) {
  const double lowest = std::numeric_limits<float>::lowest();
  for (const double mask : {-infinity, lowest, -1e30, -1e9, -1e7}) {
    auto batch = noise<float>({{30, 140}, {3, 3}});
    for (float& score : batch.values) score = score < -0.7F ? float(mask) : score;
    EXPECT_TRUE(matches_plain_loop(GetParam(), batch, -1, 1)) << mask;
  }
}

TEST_P(Numerics, IsMinusInfinityWhenEveryCellIsMasked) {
  for (const double mask : {-infinity, -1e30}) {
    const auto scores = GetParam()(constant_batch<float>({{5, 140}}, mask), 2, 1);
    EXPECT_TRUE(are_close(scores, {-infinity}, 0, 0)) << mask;
  }
}

TEST_P(Numerics, ConfinesNanAndOverflowToTheirPair) {
  const auto clean = noise<float>({{9, 140}, {9, 140}, {9, 140}});
  const auto expected = GetParam()(clean, -1, 1);
  for (const double poison : {not_a_number, -not_a_number, infinity, 1e30, 1.5e14}) {
    for (const auto& [i, j] : {std::pair{0, 0}, std::pair{8, 139}}) {
      auto batch = clean;
      batch.at(1, i, j) = float(poison);
      const auto scores = GetParam()(batch, -1, 1);
      EXPECT_TRUE(std::isnan(scores[1])) << poison << " gave " << scores[1];
      EXPECT_EQ(scores[0], expected[0]);
      EXPECT_EQ(scores[2], expected[2]);
    }
  }
}

TEST_P(Numerics, KeepsALongGlobalGap) {
  const auto batch = make_batch<float>(
      {{40, 400}}, [](int, int i, int j) { return j == (i < 20 ? i : i + 360) ? 5 : -20; });
  const jobs::Inputs<float> inputs{batch, jobs::GapArrays<float>::affine(-11, -4)};
  EXPECT_TRUE(are_close(GetParam().scores(inputs, {Mode::global}),
                        plain_loop(inputs, {Mode::global}), 1e-4, 3e-6));
  EXPECT_GT(GetParam().derivatives(inputs, {Mode::global}).posterior.at(0, 30, 390), 0.999);
}

TEST_P(Numerics, HoldsAScoreNearZeroThatSumsLongPathsAtAHighTemperature) {
  jobs::Inputs<float> inputs{constant_batch<float>({{4, 3000}}, 7),
                             jobs::GapArrays<float>::linear(-1), 100};
  inputs.batch.at(0, 0, 0) = -float(infinity);
  // Each step's rounding in float, times T, would be far more than the tolerance at this score.
  inputs.gap.open.values[0] -= float(plain_loop(inputs, {Mode::global})[0] / 2996);
  EXPECT_TRUE(are_close(GetParam().scores(inputs, {Mode::global}),
                        plain_loop(inputs, {Mode::global}), 1e-4, 0));
}

TEST_P(Numerics, SplitsTiesEvenlyAtAnyLowTemperature) {
  std::mt19937 engine(3);
  const auto ties = make_batch<float>({{60, 135}}, [&](int, int, int) {
    return std::array{5, -4, 1}[engine() % 3];
  });
  const auto at = [&](double temperature) {
    return GetParam().derivatives<float>({ties, jobs::GapArrays<float>::linear(-3), temperature},
                                         {});
  };
  // At this temperature every worse path weighs under e^-50.
  const auto limit = at(0.02);
  EXPECT_GT(limit.d_temperature.values[0], 1);
  for (const double temperature : {1e-4, 1e-7}) {
    const auto cold = at(temperature);
    EXPECT_TRUE(are_close(cold.posterior.values, limit.posterior.values, 1e-6, 0));
    EXPECT_TRUE(are_close(cold.d_temperature.values, limit.d_temperature.values, 1e-4, 0));
  }
}

TEST_P(Numerics, GivesNoSlopeWhereOnePathIsCertain) {
  const auto inputs = noisy_inputs<float>({{50, 135}}, scalar, scalar, 1e-7);
  const auto direction = noisy_direction(inputs);
  auto slopes = GetParam().derivatives(inputs, {Mode::global}, &direction);
  EXPECT_THAT(slopes.posterior.values, testing::Each(0));
  EXPECT_THAT(slopes.d_temperature.values, testing::Each(0));
}

TEST_P(Numerics, HoldsTheSlopeOfARowWhoseSumDwarfsItsLastNodes) {
  // For some of these gaps, the sum is just within a double's range in the second tile.
  const std::vector<PairLengths> lengths(16, {1, 129});
  jobs::Inputs<float> inputs{
      make_batch<float>(lengths, [](int, int, int j) { return j == 0 ? 40 : -infinity; })};
  inputs.gap.open = io::HostArray<float>::filled({16, 1, 1}, 0);
  for (int pair = 0; pair < 16; ++pair) inputs.gap.open.values[pair] = -7.2F - 0.02F * float(pair);
  const jobs::Direction<float> direction{io::HostArray<float>::number(1000)};
  EXPECT_THAT(GetParam().derivatives(inputs, {}, &direction).score, testing::Each(1000));
}

TEST_P(Numerics, GivesNoSlopeAlongAConstantThatEveryPathEarnsAlike) {
  // Each global path crosses every row and column once.
  const auto inputs = noisy_inputs<float>({{30, 300}}, scalar, {});
  const jobs::Direction<float> direction{io::HostArray<float>::number(2000),
                                         jobs::GapArrays<float>::linear(1000)};
  const auto slopes = GetParam().derivatives(inputs, {Mode::global}, &direction);
  EXPECT_THAT(slopes.posterior.values, testing::Each(testing::FloatNear(0, 1e-8)));
  EXPECT_FLOAT_EQ(slopes.score[0], 330000);
}

}  // namespace
}  // namespace softsw::test
