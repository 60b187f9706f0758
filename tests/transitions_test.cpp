// Models with transitions.

#include "support/transitions.hpp"

#include "app/call/kernel_log.hpp"
#include "app/call/session.hpp"
#include "support/lettered.hpp"

#include <gmock/gmock.h>

namespace softsw::test {
namespace {

const std::vector<PairLengths> few_cells{{3, 4}, {4, 2}, {1, 1}, {0, 3}, {2, 0}};

/// Every `step`th of all the models.
std::vector<Model> some_models(std::size_t step) {
  std::vector<Model> all = all_models();
  for (const Model& model : restricted_models()) all.push_back(model);
  std::vector<Model> some;
  for (std::size_t nth = 0; nth < all.size(); nth += step) some.push_back(all[nth]);
  return some;
}

class WithTransitions : public EachScorer {
 protected:
  static void expect_enumerated(const jobs::Inputs<double>& inputs, const Model& model) {
    SCOPED_TRACE(describe(model));
    const auto expected = enumerated(inputs, model);
    EXPECT_TRUE(are_close(GetParam().scores(inputs, model), expected.score, 1e-12, 1e-12));
    EXPECT_TRUE(are_close(GetParam().derivatives(inputs, model), expected, 1e-12));
    const auto direction = noisy_direction(inputs);
    EXPECT_TRUE(are_close(GetParam().derivatives(inputs, model, &direction),
                          enumerated(inputs, model, &direction), 1e-12));
  }
};

SOFTSW_FOR_EACH_SCORER(WithTransitions);

TEST_P(WithTransitions, MatchTheEnumeration) {
  unsigned seed = 0;
  for (const Model& model : some_models(2)) {
    auto inputs = noisy_inputs<double>(few_cells, {1, 4, 4},
                                       seed % 3 == 0 ? std::nullopt : std::optional(scalar));
    inputs.weights = {2, -1, 0.5, 3, 1.5};
    expect_enumerated(with_transitions(inputs, model, ++seed), model);
  }
}

TEST_P(WithTransitions, MayBeForbidden) {
  unsigned seed = 0;
  for (const Model& model : some_models(7)) {
    auto inputs = with_transitions(noisy_inputs<double>(few_cells, scalar, scalar), model, ++seed);
    std::mt19937 engine(seed);
    for (auto& [which, array] : inputs.transitions) {
      for (double& score : array.values) score = engine() % 4 == 0 ? -infinity : score;
    }
    expect_enumerated(inputs, model);
  }
}

TEST_P(WithTransitions, AtZeroTemperatureAreThoseOfTheLimit) {
  unsigned seed = 0;
  for (const Model& model : some_models(9)) {
    auto inputs = with_transitions(
        noisy_inputs<double>({{9, 70}, {5, 3}, {0, 2}}, {3, 9, 70}, Shape{1, 9, 70}, 1e-9), model,
        ++seed);
    auto direction = noisy_direction(inputs);
    direction.temperature = 0;
    const auto cold = GetParam().derivatives(inputs, model);
    const auto cold_slopes = GetParam().derivatives(inputs, model, &direction);
    inputs.temperature = 0;
    EXPECT_TRUE(are_close(GetParam().derivatives(inputs, model), cold, 1e-3)) << describe(model);
    EXPECT_TRUE(are_close(GetParam().derivatives(inputs, model, &direction), cold_slopes, 1e-9))
        << describe(model);
  }
}

TEST_P(WithTransitions, GivePathsThatTheModelCountsWithTheirScores) {
  unsigned seed = 0;
  for (const Model& model : some_models(5)) {
    SCOPED_TRACE(describe(model));
    auto inputs = with_transitions(noisy_inputs<double>({{4, 4}}, scalar, scalar), model, ++seed);
    for (auto& [which, array] : inputs.transitions) {
      if (array.values.size() > 1) array.values[which % array.values.size()] = -infinity;
    }
    const auto all = all_alignments(inputs, model, 0);
    if (all.empty()) continue;
    const auto score_of = [&](const Alignment& path) {
      const auto earnings = earnings_of(path, model, {4, 4}, inputs.transitions);
      return earnings ? sum_of(*earnings, 0, inputs.batch, inputs.gap, inputs.transitions)
                      : -infinity;
    };
    double best = -infinity;
    for (const Alignment& each : all) best = std::max(best, each.score);
    EXPECT_NEAR(score_of(GetParam().decode(inputs, model, {Decoder::best})[0]), best, 1e-12);
    EXPECT_GT(score_of(GetParam().decode(inputs, model, {Decoder::accurate})[0]), -infinity);
    constexpr int draws = 256;
    double share_of_best = 0;
    for (const Alignment& each : GetParam().decode(inputs, model, {Decoder::sample, seed}, draws)) {
      EXPECT_NEAR(each.score, score_of(each), 1e-12);
      share_of_best += each.score > best - 1e-9 ? 1.0 / draws : 0;
    }
    const auto ties = std::count_if(
        all.begin(), all.end(), [&](const Alignment& each) { return each.score > best - 1e-9; });
    EXPECT_NEAR(
        share_of_best,
        double(ties) * std::exp((best - GetParam().scores(inputs, model)[0]) / inputs.temperature),
        0.11);
  }
}

TEST_P(WithTransitions, HaveThePlainWavefrontsBitsAcrossTilesAndAreNearThemIfFast) {
  Model banded = preset("smurf-affine");
  banded.band = 5;
  unsigned seed = 0;
  for (const Model& model : {Model{}, Model{Mode::overlap}, banded, Model{Mode::fit, Turns::one}}) {
    SCOPED_TRACE(describe(model));
    const unsigned axes = ++seed % 2 == 0 ? 7 : 3;
    const auto inputs = with_transitions(
        noisy_inputs<float>({{133, 20}, {18, 135}}, scalar, scalar, 1), model, seed, axes);
    const auto expected = baseline_of(GetParam()).derivatives(inputs, model);
    EXPECT_TRUE(are_close(GetParam().derivatives(inputs, model), expected, 0));
    EXPECT_TRUE(are_close(run_fast(GetParam().derivatives_job(inputs, model)), expected, 1e-4));
    auto job = GetParam().derivatives_job(inputs, model);
    job.wanted.d_temperature.reset();
    auto without_entropy = expected;
    without_entropy.d_temperature = {};
    EXPECT_TRUE(are_close(run_fast(job), without_entropy, 2e-5));
    job.wanted = {inputs.batch.shape};
    EXPECT_TRUE(are_close(run_fast(job).posterior.values, expected.posterior.values, 2e-5, 0));
    EXPECT_TRUE(
        are_close(run_fast(GetParam().job(inputs, model)).score, expected.score, 1e-4, 3e-6));
    EXPECT_EQ(texts_of(GetParam().decode(inputs, model, {})),
              texts_of(baseline_of(GetParam()).decode(inputs, model, {})));
  }
}

TEST_P(WithTransitions, ThatRepeatTheGapScoresChangeNothing) {
  for (const auto& batch :
       {lettered<double>({{7, 9}, {3, 40}}), embedded<double>({{7, 9}, {3, 40}}, 3, true)}) {
    jobs::Inputs<double> inputs{batch, jobs::GapArrays<double>::affine(-3, -1)};
    const auto expected = GetParam().derivatives(inputs, {Mode::local, Turns::one});
    for (const auto& [name, score] : {std::pair("mm", 0.0), std::pair("id", -infinity)})
      inputs.transitions[transition_named(name)] = io::HostArray<double>::number(score);
    EXPECT_TRUE(are_close(GetParam().derivatives(inputs, {}), expected, 1e-12));
  }
}

TEST_P(WithTransitions, IgnoreTheirPaddingAndConfineNanToItsPair) {
  for (int which = 0; which < detail::Transition::count; ++which) {
    SCOPED_TRACE(detail::transition_names[which].input);
    auto inputs = noisy_inputs<float>({{6, 9}, {4, 5}}, scalar, scalar, 1);
    auto& cells = inputs.transitions[which] = inputs.batch;
    auto job = GetParam().job(inputs, {});
    job.wanted.posterior = inputs.batch.shape;
    const auto clean = run_fast(job);
    EXPECT_THAT(clean.posterior.values, testing::Each(testing::Ge(0)));
    cells.at(0, 2, 3) = float(not_a_number);
    EXPECT_THAT(run_fast(job).score, testing::ElementsAre(testing::IsNan(), clean.score[1]));
  }
}

/// Weights that leave a float's range, far from where paths start and end.
TEST(FastTransitions, AreRightOnHardInput) {
  const Scorer scorer{"", jobs::backend_names().front()};
  std::mt19937 engine(5);
  const auto uniform = [&](double most) { return most * double(engine() % 1000) / 1000; };
  const jobs::KernelLog log;
  for (int round = 0; round < (jobs::is_gpu({}) ? 8 : 150); ++round) {
    const Model model = round % 4 == 3   ? Model{Mode::global}
                        : round % 4 == 2 ? preset("dedal")
                                         : Model{};
    const double mean = uniform(9) - 6;
    auto inputs = with_transitions<float>(
        {noise<float>({{90, 70}}, mean, uniform(3)), jobs::GapArrays<float>::affine(-3, -1)}, model,
        round, 2);
    for (auto& [which, array] : inputs.transitions) {
      const double spread = engine() % 3 == 0 ? 30 : 2;
      const bool is_rare = array.values.size() > 1 && engine() % 4 == 0;
      for (float& score : array.values)
        score = is_rare && engine() % 30 != 0 ? -float(infinity)
                                              : float(uniform(spread) - 0.55 * spread);
    }
    auto job = scorer.job(inputs, model);
    job.wanted.posterior = inputs.batch.shape;
    const auto expected = jobs::run(job);
    const auto got = run_fast(job);
    EXPECT_TRUE(are_close(got.score, expected.score, 1e-4, 3e-6)) << round;
    EXPECT_TRUE(are_close(got.posterior.values, expected.posterior.values, 2e-5, 0)) << round;
  }
  EXPECT_GT(log.tiles(detail::Executor::warp, detail::NumberType::fast_float), 0);
}

TEST(Transitions, AreRefusedWithTheCause) {
  const auto refusal = [](const char* name, const io::HostArray<double>& array,
                          const Model& model) {
    auto inputs = noisy_inputs<double>({{3, 4}}, scalar, {});
    inputs.transitions[transition_named(name)] = array;
    try {
      jobs::run(Scorer().job(inputs, model));
    } catch (const Error& error) {
      return std::string(error.what());
    }
    return std::string();
  };
  using Array = io::HostArray<double>;
  EXPECT_THAT(refusal("end", Array::number(0), {Mode::fit}),
              testing::HasSubstr("end needs the mode local"));
  EXPECT_THAT(refusal("di", Array::number(infinity), {}),
              testing::HasSubstr("di must be finite or -inf"));
  EXPECT_THAT(refusal("mm", Array::filled({1, 4, 1}, 0), {}),
              testing::HasSubstr("mm has the shape 1 x 4 x 1, which does not broadcast"));
}

}  // namespace
}  // namespace softsw::test
