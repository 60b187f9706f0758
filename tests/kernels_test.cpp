// Each executor in each of its numbers: a call that leads there, proof that it ran, and its
// results.

#include "app/call/kernel_log.hpp"
#include "app/call/session.hpp"
#include "support/batches.hpp"

#include <gmock/gmock.h>

namespace softsw::test {
namespace {

using detail::Executor;
using detail::NumberType;

enum class Wants { score, derivatives, slopes };

/// What forces a number: at that temperature, the weights are too large for the one before it.
struct Forcing {
  NumberType number;
  Wants wants;
  double temperature;
  Precision precision = Precision::exact;
};

const std::vector<Forcing> forcings{{NumberType::fast_float, Wants::score, 1, Precision::fast},
                                    {NumberType::fast_dual, Wants::slopes, 1, Precision::fast},
                                    {NumberType::block_float, Wants::score, 1},
                                    {NumberType::block_double, Wants::derivatives, 1},
                                    {NumberType::block_dual, Wants::slopes, 1},
                                    {NumberType::narrow_float, Wants::score, 1e-2},
                                    {NumberType::wide_float, Wants::score, 1e-6},
                                    {NumberType::wide_double, Wants::derivatives, 1e-3},
                                    {NumberType::wide_dual, Wants::slopes, 1e-3},
                                    {NumberType::max_plus, Wants::derivatives, 0}};

bool has_number(Executor executor, NumberType number) {
  if (executor == Executor::cell) return !detail::may_fail(number);
  return executor == Executor::simd ? !detail::is_fast_type(number)
                                    : number != NumberType::narrow_float;
}

Executor executor_of(const Scorer& scorer) {
  return detail::executor_for({jobs::is_gpu(scorer.backend), 1}, scorer.schedule);
}

void expect_forced(const Scorer& scorer, const Forcing& forcing, jobs::Inputs<float> inputs) {
  const Executor executor = executor_of(scorer);
  SCOPED_TRACE(detail::text_of(executor, forcing.number));
  inputs.temperature = forcing.temperature;
  const auto direction = noisy_direction(inputs);
  const auto* along = forcing.wants == Wants::slopes ? &direction : nullptr;
  const auto results_of = [&](const Scorer& own, Precision precision) {
    auto job = forcing.wants == Wants::score ? own.job(inputs, {})
                                             : own.derivatives_job(inputs, {}, along);
    job.options.precision = precision;
    return jobs::run(job);
  };
  const auto expected = results_of(baseline_of(scorer), Precision::exact);
  const jobs::KernelLog log;
  EXPECT_TRUE(are_close(results_of(scorer, forcing.precision), expected,
                        forcing.precision == Precision::fast ? 1e-4 : 0));
  EXPECT_GE(log.tiles(executor, forcing.number), inputs.batch.shape.pairs);
  for (const Forcing& other : forcings) {
    if (other.number == forcing.number) continue;
    EXPECT_EQ(log.tiles(executor, other.number), 0) << detail::text_of(executor, other.number);
  }
}

using EachNumber = EachScorer;
SOFTSW_FOR_EACH_SCORER(EachNumber);

TEST_P(EachNumber, CanBeForcedAndGivesThePlainWavefrontsResults) {
  ASSERT_EQ(int(forcings.size()), detail::number_type_count);
  const Scorer& scorer = GetParam();
  const Executor executor = executor_of(scorer);
  // Enough pairs to fill the lanes of every thread.
  const int pairs = executor == Executor::simd ? 16 * jobs::backend_threads(scorer.backend) : 2;
  for (const auto& extend : {std::optional<Shape>(), std::optional(scalar)}) {
    const auto inputs =
        noisy_inputs<float>(std::vector<PairLengths>(pairs, {9, 12}), scalar, extend);
    for (const Forcing& forcing : forcings) {
      if (has_number(executor, forcing.number)) expect_forced(scorer, forcing, inputs);
    }
  }
}

TEST(Kernels, ALonePairGoesToAWarpAndTheChoiceSaysWhatFollows) {
  const Scorer scorer{"", jobs::backend_names().back(), Schedule::tiled};
  const jobs::KernelLog log;
  scorer(noise<float>({{120, 120}}), -1, 1);
  EXPECT_EQ(log.tiles(Executor::warp, NumberType::block_float), 1);
  EXPECT_THAT(
      log.lines(),
      testing::ElementsAre(
          "chosen 1 x: tiles of 128 x 128; forward: warp block float if quicker, else simd "
          "block float, else warp block float if quicker, else simd narrow float, else simd "
          "wide float",
          "tiles in warp block float: 1"));
}

}  // namespace
}  // namespace softsw::test
