#include "cli/settings.hpp"
#include "profiling/tool_events.hpp"
#include "support/batches.hpp"

#include <softsw/softsw.hpp>

#include <gmock/gmock.h>

namespace softsw::test {
namespace {

using testing::HasSubstr;
using testing::ThrowsMessage;
using Space = Kokkos::DefaultExecutionSpace;
using Memory = Space::memory_space;
using Results = Kokkos::View<float*, Memory>;

std::vector<float> expected_scores(const io::HostBatch<float>& batch, double gap,
                                   double temperature) {
  return all_scorers().front()(batch, gap, temperature);
}

Kokkos::View<float, Memory> device_scalar(float value) {
  Kokkos::View<float, Memory> scalar("scalar");
  Kokkos::deep_copy(scalar, value);
  return scalar;
}

class PlanOf : public testing::TestWithParam<std::pair<std::string, Schedule>> {
 protected:
  const Options options_{GetParam().second};
  const io::HostBatch<float> batch_ = noise<float>({{40, 140}, {17, 131}, {33, 5}});
  const Results results_{"results", 3};
  Plan<float> plan_{Space(), batch_.shape, options_};
};

INSTANTIATE_TEST_SUITE_P(, PlanOf, testing::ValuesIn(cli::schedule_names),
                         [](const auto& named) { return named.param.first; });

TEST_P(PlanOf, TakesNewScoresLengthsAndParametersAtEachCall) {
  const auto smaller = noise<float>({{9, 130}, {38, 2}}, 1);
  double temperature = 1;
  for (const auto* batch : {&batch_, &smaller, &batch_}) {
    temperature /= 2;
    const Results results("results", batch->shape.pairs);
    const auto scores = batch->scores_on(Space());
    plan_.run({scores, batch->lengths}, {-temperature, temperature}, {results});
    EXPECT_EQ(io::to_vector(results), expected_scores(*batch, -temperature, temperature));
  }
}

TEST_P(PlanOf, ReadsParametersFromDeviceViews) {
  const auto scores = batch_.scores_on(Space());
  const auto gap = device_scalar(-2);
  const auto temperature = device_scalar(0.5);
  plan_.run({scores, batch_.lengths}, {gap, temperature}, {results_});
  EXPECT_EQ(io::to_vector(results_), expected_scores(batch_, -2, 0.5));

  Kokkos::deep_copy(temperature, -1);
  plan_.run({scores, batch_.lengths}, {gap, temperature}, {results_});
  EXPECT_THAT(io::to_vector(results_), testing::Each(testing::IsNan()));
}

TEST_P(PlanOf, TakesTheOtherLayoutAndAStridedOutput) {
  const Kokkos::View<float***, Kokkos::LayoutLeft, Memory> left("left", 3, 40, 140);
  Kokkos::deep_copy(left, batch_.scores_on(Space()));
  const Kokkos::View<float**, Kokkos::LayoutRight, Memory> table("table", 3, 2);
  const auto column = Kokkos::subview(table, Kokkos::ALL, 1);
  plan_.run({left, batch_.lengths}, {-1, 1}, {column});
  Kokkos::deep_copy(results_, column);
  EXPECT_EQ(io::to_vector(results_), expected_scores(batch_, -1, 1));
}

TEST_P(PlanOf, BroadcastsAStrideOfZero) {
  const auto one = noise<float>({{1, 140}});
  const auto row = one.scores_on(Space());
  const StridedView<const float***, Memory> repeated(row.data(),
                                                     Kokkos::LayoutStride(3, 0, 40, 0, 140, 1));
  plan_.run({repeated}, {-1, 1}, {results_});
  const auto written_out = make_batch<float>({{40, 140}, {40, 140}, {40, 140}},
                                             [&](int, int, int j) { return one.at(0, 0, j); });
  EXPECT_EQ(io::to_vector(results_), expected_scores(written_out, -1, 1));
}

TEST_P(PlanOf, WorksAfterAMove) {
  const auto scores = batch_.scores_on(Space());
  Plan<float> other(Space(), {});
  other = std::move(plan_);
  other.run({scores, batch_.lengths}, {}, {results_});
  EXPECT_EQ(io::to_vector(results_), expected_scores(batch_, 0, 1));
  // NOLINTNEXTLINE(bugprone-use-after-move)
  EXPECT_THAT([&] { plan_.run({}, {}, {}); }, ThrowsMessage<Error>(HasSubstr("moved")));
}

TEST_P(PlanOf, LaunchesNothingForASkippedOutputOrARefusal) {
  const auto scores = batch_.scores_on(Space());
  const Kokkos::View<float***, Memory> too_wide("too wide", 3, 40, 141);
  const Results too_short("too short", 2);
  const StridedView<float*, Memory> overlapping(results_.data(), Kokkos::LayoutStride(3, 0));
  using Given = std::vector<PairLengths>;
  const auto refuses = [&](const char* cause, const Plan<float>::Matrices& matrices,
                           const Plan<float>::Parameters& parameters,
                           const Plan<float>::Outputs& outputs) {
    EXPECT_THAT([&] { plan_.run(matrices, parameters, outputs); },
                ThrowsMessage<Error>(HasSubstr(cause)));
  };
  const auto events = profiling::count_events([&] {
    plan_.run({scores}, {}, {});
    refuses("at most 3 x 40 x 140", {too_wide}, {}, {results_});
    refuses("lengths for 0", {scores, Given{}}, {}, {results_});
    refuses("pair 1 has lengths 41 x 1", {scores, Given{{1, 1}, {41, 1}, {1, 1}}}, {}, {results_});
    refuses("pair 2 has lengths 1 x -1", {scores, Given{{1, 1}, {1, 1}, {1, -1}}}, {}, {results_});
    refuses("room for 2", {scores}, {}, {too_short});
    refuses("stride 0", {scores}, {}, {overlapping});
    refuses("no memory", {scores}, {Kokkos::View<float, Memory>(), 1}, {results_});
    for (const double gap : {not_a_number, infinity})
      refuses("gap", {scores}, {gap, 1}, {results_});
    for (const double temperature : {0.0, -1.0, 1e-31, not_a_number, infinity}) {
      refuses("temperature", {scores}, {0, temperature}, {results_});
    }
  });
  EXPECT_EQ(events.launches, 0);
}

TEST(Plan, RefusesShapesThatCannotBe) {
  const auto refuses = [](const char* cause, const Shape& shape, Schedule schedule) {
    EXPECT_THAT([&] { Plan<float>(Space(), shape, {schedule}); },
                ThrowsMessage<Error>(HasSubstr(cause)));
  };
  constexpr std::int64_t huge = std::int64_t{1} << 40;
  refuses("negative", {1, -1, 1}, Schedule::automatic);
  refuses("2^62 cells", {huge, huge, 1}, Schedule::automatic);
  refuses("any memory", {huge << 20, 1, 1}, Schedule::diagonal);
  refuses("another schedule", {1, 1, huge}, Schedule::graph);
  refuses("no schedule", {1, 1, 1}, Schedule(9));
}

}  // namespace
}  // namespace softsw::test
