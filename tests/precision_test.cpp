// The fast precision against the exact one, which the other tests hold to the definition.

#include "app/call/kernel_log.hpp"
#include "app/call/session.hpp"
#include "support/batches.hpp"
#include "support/definition.hpp"

#include "plan/choice.hpp"

#include <gmock/gmock.h>

namespace softsw::test {
namespace {

using FloatInputs = jobs::Inputs<float>;

/// The default precision and back end, so a GPU where there is one.
jobs::Job<float> fast_job(const FloatInputs& inputs, const Model& model,
                          Schedule schedule = Schedule::automatic) {
  return {&inputs, {model, schedule}};
}

jobs::Results<float> run_exactly(jobs::Job<float> job) {
  job.options.precision = Precision::exact;
  job.backend = jobs::backend_names().back();
  return jobs::run(job);
}

double largest_of(const std::vector<float>& values) {
  double largest = 0;
  for (const float value : values) largest = std::max<double>(largest, std::abs(value));
  return largest;
}

/// To the accuracy that the manual states.
void expect_as_exact(const jobs::Job<float>& job) {
  const auto fast = jobs::run(job);
  const auto exact = run_exactly(job);
  if (job.direction == nullptr) {
    EXPECT_TRUE(are_close(fast.score, exact.score, 1e-4, 3e-6));
    EXPECT_TRUE(are_close(fast.posterior.values, exact.posterior.values, 2e-5, 0));
    for (const float probability : fast.posterior.values)
      ASSERT_TRUE(probability >= 0 && probability <= 1);
    EXPECT_TRUE(are_close(fast.d_open.values, exact.d_open.values, 2e-5, 2e-5));
    EXPECT_TRUE(are_close(fast.d_extend.values, exact.d_extend.values, 2e-5, 2e-5));
    EXPECT_TRUE(are_close(fast.d_table.values, exact.d_table.values, 2e-5, 2e-5));
    EXPECT_TRUE(are_close(fast.d_temperature.values, exact.d_temperature.values, 1e-5, 1e-5));
    return;
  }
  EXPECT_TRUE(are_close(fast.plain_score, exact.plain_score, 1e-4, 3e-6));
  const double noise = 2e-5 * largest_of(job.direction->scores.values) / job.inputs->temperature;
  EXPECT_TRUE(are_close(fast.posterior.values, exact.posterior.values,
                        std::max(2e-4 * largest_of(exact.posterior.values), noise), 0));
}

/// A score, a posterior alone, one with the gaps' gradients, and a VJP.
void expect_as_exact(const FloatInputs& inputs, const Model& model,
                     Schedule schedule = Schedule::automatic) {
  auto job = fast_job(inputs, model, schedule);
  expect_as_exact(job);
  job.wanted.posterior = inputs.batch.shape;
  expect_as_exact(job);
  const jobs::Direction<float> direction{noise_array<float>(inputs.batch.shape, 0.25, 4)};
  job.direction = &direction;
  job.wanted.plain_score = true;
  expect_as_exact(job);
  job.wanted.plain_score = false;
  job.direction = nullptr;
  job.wanted.d_open = inputs.gap.open.shape;
  if (inputs.gap.extend) job.wanted.d_extend = inputs.gap.extend->shape;
  if (inputs.batch.sequences) job.wanted.d_table = inputs.batch.sequences->table.shape;
  expect_as_exact(job);
}

/// Under the interpreter, a GPU takes fewer cases.
unsigned cases(unsigned on_cpu) { return jobs::is_gpu({}) ? on_cpu / 8 : on_cpu; }

/// Two hits of very different strength, a long gap between them, masks, and T from 0.05 to 5.
FloatInputs hard_inputs(std::mt19937& engine) {
  const auto between = [&](double low, double high) {
    return std::uniform_real_distribution<double>(low, high)(engine);
  };
  const auto side = [&] { return std::int64_t(std::exp(between(0, 5.8))); };
  const std::vector<PairLengths> lengths{{side(), side()}, {side() / 2 + 20, side() / 2 + 140}};
  const double spread = std::exp(between(-2, 1.5));
  const double mean = between(-4, 0.5);
  const double gains[] = {between(0, 3), between(0, 16)};
  const auto offset = int(between(-100, 140));
  const auto turn = int(between(0, 100));
  const double masked = engine() % 3 == 0 ? between(0, 0.9) : 0;
  const int band = engine() % 4 == 0 ? int(between(2, 60)) : 1000;
  FloatInputs inputs{make_batch<float>(lengths, [&](int, int i, int j) {
    if (between(0, 1) < masked || std::abs(i - j) > band) return -infinity;
    if (j - i == (i < turn ? 0 : offset)) return gains[(i < turn) == (offset % 2 == 0) ? 0 : 1];
    return mean + spread * between(-1, 1);
  })};
  const auto [pairs, rows, columns] = inputs.batch.shape;
  const Shape shapes[] = {
      scalar, scalar, scalar, {pairs, 1, 1}, {1, rows, 1}, {pairs, 1, columns}, inputs.batch.shape};
  const auto gaps = [&](double least, double closed) {
    auto array = io::HostArray<float>::filled(shapes[engine() % std::size(shapes)], 0);
    for (float& gap : array.values)
      gap = float(between(0, 1) < closed ? -infinity : between(least, 0.3));
    return array;
  };
  inputs.gap.open = gaps(-16, engine() % 8 == 0 ? 0.5 : 0);
  if (engine() % 3 > 0) inputs.gap.extend = gaps(-6, 0);
  inputs.temperature = engine() % 2 == 0 ? 1 : float(std::exp(between(-3, 1.6)));
  return inputs;
}

Model any_model(std::mt19937& engine) {
  static const auto models = all_models();
  Model model = engine() % 3 == 0 ? Model{} : models[engine() % models.size()];
  if (model.mode == Mode::global) model.free_ends = FreeEnds(engine() % 16);
  if (engine() % 4 == 0) model.band = engine() % 70;
  return model;
}

TEST(FastPrecision, WeighsEachScoreWithinTwoUlpOfAFloat) {
  // A pair is two matches that exclude each other. At 30, their weights need doubles.
  for (const double base : {0.0, 30.0}) {
    const std::vector<PairLengths> lengths(cases(400), {1, 2});
    const auto score = [&](int pair, int /*i*/, int j) {
      return float(base + j * (2.0 * pair / double(lengths.size()) - 1));
    };
    const FloatInputs inputs{make_batch<float>(lengths, score),
                             jobs::GapArrays<float>::linear(-infinity), 1};
    auto job = fast_job(inputs, {}, Schedule::tiled);
    job.wanted.posterior = inputs.batch.shape;
    const auto posterior = jobs::run(job).posterior.values;
    for (std::size_t pair = 0; pair < lengths.size(); ++pair) {
      const double odds = double{posterior[2 * pair + 1]} / posterior[2 * pair];
      // Each probability is rounded too.
      EXPECT_NEAR(std::log(odds), score(int(pair), 0, 1) - base, 3 * 0x1p-23) << pair;
    }
  }
}

TEST(FastPrecision, ServesLanesOfEveryNumberOfColumns) {
  for (std::int64_t columns = 49; columns < 272; columns += jobs::is_gpu({}) ? 111 : 15) {
    const Shape shape{2, 35, columns};
    const FloatInputs inputs{
        {noise_array<float>(shape, -0.5, 1), {{35, columns}, {20, columns - 9}}},
        jobs::GapArrays<float>::affine(-3, -1),
        1};
    expect_as_exact(inputs, {});
  }
}

TEST(FastPrecision, KeepsItsBoundsOnBothSidesOfTheFallBack) {
  for (unsigned seed = 0; seed < cases(160); ++seed) {
    std::mt19937 engine(seed);
    const Model model = any_model(engine);
    SCOPED_TRACE(describe(model) + ", seed " + std::to_string(seed));
    expect_as_exact(hard_inputs(engine), model,
                    seed % 2 == 0 ? Schedule::automatic : Schedule::tiled);
  }
}

TEST(FastPrecision, ExactWarpsGiveTheBitsOfSimdLanesOnTheSameInputs) {
  const Scorer warps{"", jobs::backend_names().back(), detail::warps_schedule};
  const Scorer lanes{"", warps.backend};
  for (unsigned seed = 0; seed < 60; ++seed) {
    std::mt19937 engine(seed);
    const Model model = any_model(engine);
    SCOPED_TRACE(describe(model) + ", seed " + std::to_string(seed));
    const auto inputs = hard_inputs(engine);
    const auto direction = noisy_direction(inputs);
    const auto* along = seed % 2 == 0 ? nullptr : &direction;
    EXPECT_EQ(warps.scores(inputs, model), lanes.scores(inputs, model));
    EXPECT_TRUE(are_close(warps.derivatives(inputs, model, along),
                          lanes.derivatives(inputs, model, along), 0));
  }
}

TEST(FastPrecision, ServesEveryWidthOfPanel) {
  std::vector<PairLengths> lengths;
  for (const int side : {0, 1, 3, 4, 5, 17, 63, 65, 127, 129, 255, 257}) {
    lengths.insert(lengths.end(), {{side, 6}, {5, side}});
  }
  expect_as_exact(noisy_inputs<float>({{130, 300}}, scalar, scalar), {Mode::global});
  for (const Model& model : {Model{}, Model{Mode::overlap}}) {
    expect_as_exact(noisy_inputs<float>(lengths, scalar, scalar), model);
  }
}

TEST(FastPrecision, ACpuTurnsTallPairsOnTheirSideIfTheModelIsSymmetric) {
  if (jobs::is_gpu({})) GTEST_SKIP() << "a GPU leaves them as they are";
  const std::vector<PairLengths> lengths{{1500, 20}, {700, 13}};
  const Shape shapes[] = {scalar, {2, 1500, 1}, {1, 1, 20}, {2, 1500, 20}};
  int nth = 0;
  for (const Model& model : all_models()) {
    SCOPED_TRACE(describe(model));
    const Shape& gaps = shapes[nth++ % std::size(shapes)];
    const auto inputs = noisy_inputs<float>(lengths, gaps, scalar);
    const jobs::KernelLog log;
    jobs::run(fast_job(inputs, model));
    const bool is_symmetric = model.turns != Turns::one && model.mode != Mode::fit;
    EXPECT_THAT(log.lines().front(), testing::HasSubstr(is_symmetric ? "48 x 1024" : "1024 x 48"));
    expect_as_exact(inputs, model);
  }
}

TEST(FastPrecision, AVjpGivesTheScoreToo) {
  auto inputs = noisy_inputs<float>({{40, 70}, {0, 3}, {9, 2}}, scalar, scalar);
  const auto direction = noisy_direction(inputs);
  for (const double temperature : {0.0, 0.7, 9.0}) {
    inputs.temperature = temperature;
    auto job = fast_job(inputs, {});
    const auto expected = run_exactly(job).score;
    job.direction = &direction;
    job.wanted.plain_score = true;
    EXPECT_TRUE(are_close(jobs::run(job).plain_score, expected, 1e-4, 3e-6)) << temperature;
  }
}

/// On a GPU, with warps that have nothing to do, and one whose numbers fail.
TEST(FastPrecision, TeamsOfWarpsShareEachPairOfASmallBatch) {
  const std::vector<PairLengths> lengths{{70, 300}, {1, 129}, {33, 64}, {0, 9}, {49, 193}};
  for (const double outlier : {0.0, 40.0}) {
    FloatInputs inputs = noisy_inputs<float>(lengths, scalar, scalar);
    inputs.batch.values[20 * 300 + 150] = float(outlier);
    const jobs::KernelLog log;
    auto job = fast_job(inputs, {});
    job.wanted.posterior = inputs.batch.shape;
    jobs::run(job);
    if (jobs::is_gpu({})) {
      EXPECT_THAT(log.lines().front(), testing::HasSubstr("warp fast float in teams"));
      EXPECT_EQ(log.tiles(detail::Executor::warp, detail::NumberType::fast_float),
                outlier > 0 ? 3 : 4);
    }
    expect_as_exact(inputs, {outlier > 0 ? Mode::local : Mode::global});
    if (outlier > 0) continue;
    inputs.gap.extend.reset();
    expect_as_exact(inputs, preset("smurf"));
  }
}

TEST(FastPrecision, TeamsPassOnChangesOfScaleAndCountGapsInAVjp) {
  const auto score = [](int /*pair*/, int i, int j) {
    return std::sin(i * j) + (j == 2 * i ? 6 : 0);
  };
  const FloatInputs inputs{make_batch<float>({{100, 200}}, score),
                           jobs::GapArrays<float>::affine(-1, -0.5), 1};
  expect_as_exact(inputs, {});
  const jobs::Direction<float> direction{noise_array<float>(inputs.batch.shape, 0.25, 4)};
  auto job = fast_job(inputs, {});
  job.direction = &direction;
  job.wanted = {inputs.batch.shape, scalar, scalar, scalar};
  expect_as_exact(job);
  const auto fast = jobs::run(job);
  const auto exact = run_exactly(job);
  EXPECT_TRUE(are_close(fast.d_open.values, exact.d_open.values, 1e-3, 1e-3));
  EXPECT_TRUE(are_close(fast.d_extend.values, exact.d_extend.values, 1e-3, 1e-3));
}

TEST(FastPrecision, KeepsItsBoundsWhereALargePairIsOneTile) {
  const auto on_one_thread = [](const FloatInputs& inputs, const Model& model) {
    auto job = fast_job(inputs, model);
    job.backend = jobs::backend_names().back();
    job.wanted.posterior = inputs.batch.shape;
    expect_as_exact(job);
    job.wanted.d_open = job.wanted.d_extend = scalar;
    expect_as_exact(job);
    const jobs::Direction<float> direction{noise_array<float>(inputs.batch.shape, 0.25, 4)};
    job.direction = &direction;
    expect_as_exact(job);
  };
  for (const PairLengths lengths : {PairLengths{600, 620}, {330, 340}, {1023, 100}, {100, 1023}}) {
    // The more a late hit gains, the wider the numbers in which the tile starts again.
    for (const double gain : {0.0, 12.0, 500.0}) {
      const auto score = [&](int /*pair*/, int i, int j) {
        return std::sin(i * j) - 0.5 + (i == j && i > 70 ? gain : 0);
      };
      const FloatInputs inputs{make_batch<float>({lengths}, score),
                               jobs::GapArrays<float>::affine(-3, -1), 1};
      on_one_thread(inputs, {gain == 12 ? Mode::overlap : Mode::local});
      if (gain == 0) on_one_thread(inputs, {Mode::global});
    }
  }
}

TEST(FastPrecision, UsesFloatsOnOrdinaryInputAndGivesTheSameBitsAgain) {
  const auto inputs = noisy_inputs<float>({{70, 300}}, scalar, scalar);
  const auto direction = noisy_direction(inputs);
  for (const auto* along : {decltype(&direction)(), &direction}) {
    auto job = fast_job(inputs, {});
    job.wanted.posterior = inputs.batch.shape;
    job.direction = along;
    const auto values = jobs::run(job).posterior.values;
    EXPECT_NE(values, run_exactly(job).posterior.values);
    EXPECT_EQ(values, jobs::run(job).posterior.values);
  }
}

TEST(FastPrecision, LeavesDoublesPathsAndTemperatureZeroExact) {
  const auto doubles = noisy_inputs<double>({{40, 140}}, scalar, scalar);
  auto job = Scorer().derivatives_job(doubles, {});
  const auto exact = jobs::run(job);
  job.options.precision = Precision::fast;
  EXPECT_TRUE(are_close(jobs::run(job), exact, 0));

  auto floats = noisy_inputs<float>({{40, 300}}, scalar, scalar);
  auto paths = fast_job(floats, {});
  for (const Decoder decoder : {Decoder::best, Decoder::accurate, Decoder::sample}) {
    paths.decoding = {decoder};
    EXPECT_EQ(texts_of(jobs::run(paths).alignments), texts_of(run_exactly(paths).alignments));
  }
  floats.temperature = 0;
  auto cold = fast_job(floats, {}, Schedule::tiled);
  cold.wanted.posterior = floats.batch.shape;
  EXPECT_TRUE(are_close(jobs::run(cold), run_exactly(cold), 0));
}

TEST(FastPrecision, ACotangentMayBeConstantOrOfAnySize) {
  const int side = int(cases(1200));
  const FloatInputs inputs{noise<float>({{side, side}}, 0), jobs::GapArrays<float>::affine(-3, -1)};
  for (const float size : {1.0F, 1e-7F, 1e-30F, 1e30F}) {
    const jobs::Direction<float> direction{io::HostArray<float>::filled(inputs.batch.shape, size)};
    auto job = fast_job(inputs, {});
    job.wanted.posterior = inputs.batch.shape;
    job.direction = &direction;
    const auto exact = run_exactly(job).posterior.values;
    EXPECT_TRUE(are_close(jobs::run(job).posterior.values, exact, 2e-4 * largest_of(exact), 0))
        << size;
  }
}

TEST(FastPrecision, AHugelyNegativeScoreIsAMask) {
  const auto posterior_with = [](double mask, double spread) {
    const FloatInputs inputs{make_batch<float>({{40, 50}, {3, 3}}, [&](int pair, int i, int j) {
      return pair == 1 || (i + 2 * j) % 3 == 0 ? mask : spread * std::sin(i * j);
    })};
    auto job = fast_job(inputs, {});
    job.wanted.posterior = inputs.batch.shape;
    return jobs::run(job);
  };
  for (const double spread : {1.0, 40.0, 1e4}) {
    for (const double mask : {-1e9, -1e30}) {
      EXPECT_TRUE(are_close(posterior_with(mask, spread), posterior_with(-infinity, spread), 0));
    }
  }
}

TEST(FastPrecision, NanSpoilsItsOwnPairAlone) {
  auto inputs = noisy_inputs<float>({{40, 300}, {30, 20}}, scalar, scalar);
  auto job = fast_job(inputs, {});
  job.wanted.posterior = inputs.batch.shape;
  const auto clean = jobs::run(job);
  inputs.batch.at(0, 39, 7) = float(not_a_number);
  const auto spoiled = jobs::run(job);
  EXPECT_TRUE(std::isnan(spoiled.score[0]));
  EXPECT_TRUE(std::isnan(spoiled.posterior.values[299]));
  EXPECT_EQ(spoiled.score[1], clean.score[1]);
}

TEST(FastPrecision, TheCallerKeepsItsSubnormalNumbers) {
  jobs::run(fast_job(noisy_inputs<float>({{40, 40}}, scalar, scalar), {}));
  volatile float least = std::numeric_limits<float>::min();
  EXPECT_GT(least / 2, 0);
}

}  // namespace
}  // namespace softsw::test
