// Derivatives of pairs that span several tiles.

#include "support/batches.hpp"
#include "support/definition.hpp"

#include <gmock/gmock.h>

#include <numeric>

namespace softsw::test {
namespace {

using testing::Each;

const std::vector<Model> varied_models{
    {}, preset("smurf-affine"), {Mode::overlap, Turns::both, TurnCost::extend}};

void add_scaled(std::vector<double>& to, const std::vector<double>& from, double factor) {
  for (std::size_t nth = 0; nth < to.size(); ++nth) to[nth] += factor * from[nth];
}

jobs::Inputs<double> moved(jobs::Inputs<double> inputs, const jobs::Direction<double>& direction,
                           double by) {
  add_scaled(inputs.batch.values, direction.scores.values, by);
  add_scaled(inputs.gap.open.values, direction.gap.open.values, by);
  add_scaled(inputs.gap.extend->values, direction.gap.extend->values, by);
  inputs.temperature += by * direction.temperature;
  return inputs;
}

double dot(const io::HostArray<double>& a, const io::HostArray<double>& b) {
  return std::inner_product(a.values.begin(), a.values.end(), b.values.begin(), 0.0);
}

using Derivatives = EachScorer;
SOFTSW_FOR_EACH_SCORER(Derivatives);

TEST_P(Derivatives, MatchFiniteDifferences) {
  constexpr double h = 1e-5;
  const auto inputs = noisy_inputs<double>({{35, 133}}, {1, 35, 133}, Shape{1, 1, 133});
  const auto direction = noisy_direction(inputs);
  const auto ahead = moved(inputs, direction, h);
  const auto behind = moved(inputs, direction, -h);
  for (const Model& model : varied_models) {
    SCOPED_TRACE(describe(model));
    const auto gradient = GetParam().derivatives(inputs, model);
    EXPECT_NEAR(dot(gradient.posterior, direction.scores) +
                    dot(gradient.d_open, direction.gap.open) +
                    dot(gradient.d_extend, *direction.gap.extend) +
                    gradient.d_temperature.values[0] * direction.temperature,
                (plain_loop(ahead, model)[0] - plain_loop(behind, model)[0]) / (2 * h), 1e-6);

    auto slopes = GetParam().derivatives(ahead, model);
    const auto before = GetParam().derivatives(behind, model);
    const auto difference = [](std::vector<double>& later, const std::vector<double>& earlier) {
      add_scaled(later, earlier, -1);
      for (double& value : later) value /= 2 * h;
    };
    using Results = jobs::Results<double>;
    difference(slopes.score, before.score);
    for (const auto array :
         {&Results::posterior, &Results::d_open, &Results::d_extend, &Results::d_temperature}) {
      difference((slopes.*array).values, (before.*array).values);
    }
    EXPECT_TRUE(are_close(GetParam().derivatives(inputs, model, &direction), slopes, 1e-6));
  }
}

TEST_P(Derivatives, GiveEachRowAndColumnAtMostOneMatch) {
  for (const double temperature : {100.0, 1.0, 1e-2, 1e-7, 0.0}) {
    const auto inputs = noisy_inputs<float>({{133, 35}, {20, 9}}, scalar, scalar, temperature);
    const auto posterior = GetParam().derivatives(inputs, {Mode::fit}).posterior;
    EXPECT_THAT(posterior.values, Each(testing::AllOf(testing::Ge(0), testing::Le(1))));
    auto rows = io::HostArray<double>::filled({2, 133, 1}, 0);
    auto columns = io::HostArray<double>::filled({2, 1, 35}, 0);
    for (int cell = 0; cell < 2 * 133 * 35; ++cell) {
      rows.values[cell / 35] += posterior.values[cell];
      columns.at(cell / (133 * 35), 0, cell % 35) += posterior.values[cell];
    }
    EXPECT_THAT(rows.values, Each(testing::Le(1 + 1e-6))) << temperature;
    EXPECT_THAT(columns.values, Each(testing::Le(1 + 1e-6))) << temperature;
    EXPECT_GT(*std::max_element(columns.values.begin(), columns.values.end()), 0.3);
  }
}

TEST_P(Derivatives, KeepTheDigitsOfTinyProbabilities) {
  auto inputs = noisy_inputs<double>({{3, 3}}, scalar, {});
  inputs.batch.at(0, 1, 2) = -60;
  EXPECT_TRUE(are_close(GetParam().derivatives(inputs, {}).posterior.values,
                        enumerated(inputs, {}).posterior.values, 0, 1e-12));
}

TEST_P(Derivatives, AtZeroTemperatureAreThoseOfTheLimit) {
  for (const Model& model : varied_models) {
    for (const Shape& open : {Shape{3, 35, 133}, Shape{1, 35, 133}, Shape{3, 1, 133}}) {
      auto inputs =
          noisy_inputs<double>({{35, 133}, {20, 1}, {0, 4}}, open, Shape{1, 35, 133}, 1e-9);
      inputs.weights = {2, -3, 5};
      auto direction = noisy_direction(inputs);
      direction.temperature = 0;
      const auto cold = GetParam().derivatives(inputs, model);
      const auto cold_slopes = GetParam().derivatives(inputs, model, &direction);
      inputs.temperature = 0;
      EXPECT_TRUE(are_close(GetParam().derivatives(inputs, model), cold, 1e-3)) << describe(model);
      EXPECT_TRUE(are_close(GetParam().derivatives(inputs, model, &direction), cold_slopes, 1e-9));
    }
  }
}

TEST_P(Derivatives, ConfineNanToItsPair) {
  for (const double temperature : {1.0, 0.0}) {
    const auto clean =
        noisy_inputs<float>({{4, 130}, {3, 129}}, {2, 4, 130}, Shape{2, 1, 1}, temperature);
    const auto expected = GetParam().derivatives(clean, preset("dedal"));
    for (const int poisoned : {0, 1, 2}) {
      auto inputs = clean;
      if (poisoned == 0) inputs.batch.at(1, 0, 0) = float(not_a_number);
      if (poisoned == 1) inputs.batch.at(1, 2, 128) = float(infinity);
      if (poisoned == 2) inputs.gap.open.at(1, 2, 128) = float(not_a_number);
      const auto got = GetParam().derivatives(inputs, preset("dedal"));
      EXPECT_THAT((std::vector{got.score[1], got.posterior.at(1, 1, 5), got.d_open.at(1, 1, 5),
                               got.d_extend.values[1], got.d_temperature.values[1]}),
                  Each(testing::IsNan()))
          << poisoned << " at T " << temperature;
      EXPECT_EQ(got.posterior.at(1, 3, 0), 0);
      EXPECT_TRUE(std::equal(got.posterior.values.begin(), got.posterior.values.begin() + 4L * 130,
                             expected.posterior.values.begin()));
      EXPECT_EQ(got.d_extend.values[0], expected.d_extend.values[0]);
    }
  }
}

TEST_P(Derivatives, IgnoreThePaddingOfGapsAndDirections) {
  auto inputs = noisy_inputs<float>({{9, 20}, {5, 13}}, {2, 9, 20}, {});
  auto direction = noisy_direction(inputs);
  const auto expected = GetParam().derivatives(inputs, {Mode::global}, &direction);
  for (std::size_t cell = 0; cell < inputs.batch.values.size(); ++cell) {
    if (!std::isnan(inputs.batch.values[cell])) continue;
    inputs.gap.open.values[cell] = direction.scores.values[cell] = float(not_a_number);
    direction.gap.open.values[cell] = float(infinity);
  }
  EXPECT_TRUE(are_close(GetParam().derivatives(inputs, {Mode::global}, &direction), expected, 0));
}

TEST_P(Derivatives, SumTheEntropyOverTheBatchWhereThereIsRoomForOne) {
  auto inputs = noisy_inputs<double>({{3, 4}, {4, 2}}, scalar, {});
  inputs.weights = {2, -3};
  auto job = GetParam().job(inputs, {});
  job.wanted.d_temperature = scalar;
  const auto each = enumerated(inputs, {}).d_temperature.values;
  EXPECT_TRUE(are_close(jobs::run(job).d_temperature.values, {each[0] + each[1]}, 1e-12, 0));
}

}  // namespace
}  // namespace softsw::test
