#include "app/align/cigar.hpp"
#include "app/call/session.hpp"
#include "support/batches.hpp"
#include "support/views.hpp"
#include "tool_events.hpp"

#include <softsw/softsw.hpp>

#include <gmock/gmock.h>

namespace softsw::test {
namespace {

using testing::HasSubstr;
using testing::ThrowsMessage;
using Space = DefaultExecutionSpace;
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
  const Options options_ = exactly({}, GetParam().second);
  const io::HostBatch<float> batch_ = noise<float>({{40, 140}, {17, 131}, {33, 5}});
  const Results results_{"results", 3};
  Plan<float> plan_{Space(), batch_.shape, options_};
};

INSTANTIATE_TEST_SUITE_P(, PlanOf, testing::ValuesIn(detail::schedule_names),
                         [](const auto& named) { return named.param.first; });

TEST_P(PlanOf, TakesNewScoresLengthsAndParametersAtEachCall) {
  const auto smaller = noise<float>({{9, 130}, {38, 2}}, 1);
  double temperature = 1;
  for (const auto* batch : {&batch_, &smaller, &batch_}) {
    temperature /= 2;
    const Results results("results", batch->shape.pairs);
    const auto scores = view_of(*batch);
    plan_.run({scores, batch->lengths}, {-temperature, temperature}, {results});
    EXPECT_EQ(to_vector(results), expected_scores(*batch, -temperature, temperature));
  }
}

TEST_P(PlanOf, ReadsParametersFromDeviceViews) {
  const auto scores = view_of(batch_);
  const auto gap = device_scalar(-2);
  const auto temperature = device_scalar(0.5);
  plan_.run({scores, batch_.lengths}, {gap, temperature}, {results_});
  EXPECT_EQ(to_vector(results_), expected_scores(batch_, -2, 0.5));

  Kokkos::deep_copy(temperature, 0);
  plan_.run({scores, batch_.lengths}, {gap, temperature}, {results_});
  EXPECT_EQ(to_vector(results_), expected_scores(batch_, -2, 0));

  Kokkos::deep_copy(temperature, -1);
  plan_.run({scores, batch_.lengths}, {gap, temperature}, {results_});
  EXPECT_THAT(to_vector(results_), testing::Each(testing::IsNan()));
}

TEST_P(PlanOf, TakesATemperatureForEachPair) {
  const auto scores = view_of(batch_);
  const auto temperatures = view_of(io::HostArray<float>{{3, 1, 1}, {0.5, 0x1p-20, 2}});
  plan_.run({scores, batch_.lengths}, {-2, temperatures}, {results_});
  EXPECT_THAT(to_vector(results_), testing::ElementsAre(expected_scores(batch_, -2, 0.5)[0],
                                                        expected_scores(batch_, -2, 0x1p-20)[1],
                                                        expected_scores(batch_, -2, 2)[2]));
}

TEST_P(PlanOf, TakesTransitionsIfItHasRoomForThem) {
  const auto scores = view_of(batch_);
  Plan<float>::Parameters parameters;
  parameters.transitions.mi = parameters.transitions.md = parameters.transitions.ii = -2;
  parameters.transitions.dd = parameters.transitions.id = parameters.transitions.di = -2;
  EXPECT_THAT(
      [&] {
        plan_.run({scores, batch_.lengths}, parameters, {results_});
      },
      ThrowsMessage<Error>(HasSubstr("Operations::transitions")));
  Plan<float>(Space(), batch_.shape, options_, Operations::transitions)
      .run({scores, batch_.lengths}, parameters, {results_});
  EXPECT_TRUE(are_close(to_vector(results_), expected_scores(batch_, -2, 1), 1e-4, 3e-6));
}

TEST_P(PlanOf, GivesTheProbabilityOfThePathsThatItDecodes) {
  const auto scores = view_of(batch_);
  Plan<float> plan(Space(), batch_.shape, options_, Operations::paths);
  const Kokkos::View<Path**, Kokkos::LayoutRight, Memory> paths("paths", 3, 1);
  const Kokkos::View<char***, Kokkos::LayoutRight, Memory> steps("steps", 3, 1, 180);
  plan.decode({scores, batch_.lengths}, {-2, 0.5}, {}, {paths, steps});
  plan.log_prob({scores, batch_.lengths}, {-2, 0.5},
                {{},
                 Kokkos::subview(paths, Kokkos::ALL, 0),
                 Kokkos::subview(steps, Kokkos::ALL, 0, Kokkos::ALL)},
                {results_});
  std::vector<float> expected = expected_scores(batch_, -2, 0.5);
  for (int pair = 0; pair < 3; ++pair)
    expected[pair] = float(to_vector(paths)[pair].score - expected[pair]) * 2;
  EXPECT_TRUE(are_close(to_vector(results_), expected, 1e-4, 0));
}

TEST_P(PlanOf, ReadsLengthsFromDeviceViewsAndGivesNanForBadOnes) {
  const auto scores = view_of(batch_);
  const auto posteriors = view_of(batch_);
  Plan<float> plan(Space(), batch_.shape, options_, Operations::gradients);
  const auto expect_same = [&](auto integer, std::int64_t bad, double temperature) {
    const jobs::Inputs<float> inputs{batch_, jobs::GapArrays<float>::linear(-1), temperature};
    const auto expected = all_scorers().front().derivatives(inputs, {});
    io::HostArray<decltype(integer)> counts{{1, 3, 2}, {40, 140, 17, 131, 33, 5}};
    const auto run = [&] {
      const auto lengths = Kokkos::subview(view_of(counts), 0, Kokkos::ALL, Kokkos::ALL);
      plan.run(Matrices<float>{scores, {}, lengths}, {-1, temperature}, {results_, posteriors});
      return to_vector(results_);
    };
    EXPECT_EQ(run(), expected.score);
    EXPECT_EQ(to_vector(posteriors), expected.posterior.values);
    counts.values[1] = decltype(integer)(bad);
    EXPECT_THAT(run(),
                testing::ElementsAre(testing::IsNan(), expected.score[1], expected.score[2]));
    EXPECT_THAT(to_vector(posteriors)[140 + 7], testing::IsNan());
    // The lengths that the host last sent are no longer those on the device.
    counts.values[1] = 3;
    plan.run({scores, batch_.lengths}, {-1, temperature}, {results_});
    run();
    plan.run({scores, batch_.lengths}, {-1, temperature}, {results_});
    EXPECT_EQ(to_vector(results_), expected_scores(batch_, -1, temperature));
  };
  expect_same(std::int32_t{}, -1, 1);
  expect_same(std::int64_t{}, 141, 0);
  const Kokkos::View<int**, Memory> too_few("too few", 2, 2);
  EXPECT_THAT(
      [&] {
        plan.run(Matrices<float>{scores, {}, too_few}, {}, {results_});
      },
      ThrowsMessage<Error>(HasSubstr("lengths has the shape")));
}

TEST_P(PlanOf, TakesTheOtherLayoutAndAStridedOutput) {
  const Kokkos::View<float***, Kokkos::LayoutLeft, Memory> left("left", 3, 40, 140);
  Kokkos::deep_copy(left, view_of(batch_));
  const Kokkos::View<float**, Kokkos::LayoutRight, Memory> table("table", 3, 2);
  const auto column = Kokkos::subview(table, Kokkos::ALL, 1);
  plan_.run({left, batch_.lengths}, {-1, 1}, {column});
  Kokkos::deep_copy(results_, column);
  EXPECT_EQ(to_vector(results_), expected_scores(batch_, -1, 1));
}

TEST_P(PlanOf, BroadcastsAStrideOfZero) {
  const auto one = noise<float>({{1, 140}});
  const auto row = view_of(one);
  const StridedView<const float***, Memory> repeated(row.data(),
                                                     Kokkos::LayoutStride(3, 0, 40, 0, 140, 1));
  plan_.run({repeated}, {-1, 1}, {results_});
  const auto written_out = make_batch<float>({{40, 140}, {40, 140}, {40, 140}},
                                             [&](int, int, int j) { return one.at(0, 0, j); });
  EXPECT_EQ(to_vector(results_), expected_scores(written_out, -1, 1));
}

TEST_P(PlanOf, WorksAfterAMove) {
  const auto scores = view_of(batch_);
  Plan<float> other(Space(), {});
  other = std::move(plan_);
  other.run({scores, batch_.lengths}, {}, {results_});
  EXPECT_EQ(to_vector(results_), expected_scores(batch_, 0, 1));
  // NOLINTNEXTLINE(bugprone-use-after-move)
  EXPECT_THAT([&] { plan_.run({}, {}, {}); }, ThrowsMessage<Error>(HasSubstr("moved")));
}

TEST_P(PlanOf, LaunchesNothingForASkippedOutputOrARefusal) {
  const auto scores = view_of(batch_);
  const Kokkos::View<float***, Memory> too_wide("too wide", 3, 40, 141);
  const Results too_short("too short", 2);
  const StridedView<float*, Memory> overlapping(results_.data(), Kokkos::LayoutStride(3, 0));
  using Given = std::vector<PairLengths>;
  const auto refuses = [&](const char* cause, const Plan<float>::Source& matrices,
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
    refuses("array score has the shape 2 x 1 x 1", {scores}, {}, {too_short});
    refuses("stride 0", {scores}, {}, {overlapping});
    refuses("no memory", {scores}, {Kokkos::View<float, Memory>(), 1}, {results_});
    for (const double gap : {not_a_number, infinity})
      refuses("gap", {scores}, {gap, 1}, {results_});
    for (const double temperature : {-1.0, 1e-31, not_a_number, infinity}) {
      refuses("temperature", {scores}, {0, temperature}, {results_});
    }
  });
  EXPECT_EQ(events.launches, 0);
}

TEST_P(PlanOf, DifferentiatesAndDecodesInAnyLayoutWithTheTemperatureOnTheDevice) {
  using Left = Kokkos::View<float***, Kokkos::LayoutLeft, Memory>;
  const Left scores("scores", 3, 40, 140);
  const Left posteriors("posteriors", 3, 40, 140);
  Kokkos::deep_copy(scores, view_of(batch_));
  const Kokkos::View<float**, Kokkos::LayoutRight, Memory> opens("opens", 3, 40);
  const Kokkos::View<float**, Kokkos::LayoutRight, Memory> d_opens("d_opens", 3, 40);
  const Kokkos::View<float, Memory> d_extend("d_extend");
  Kokkos::deep_copy(opens, -2);
  const jobs::GapArrays<float> gap{io::HostArray<float>::filled({3, 40, 1}, -2),
                                   io::HostArray<float>::number(-1)};

  Plan<float> plan(Space(), {5, 50, 150}, options_, Operations::gradients | Operations::paths);
  for (const float temperature : {0.5F, 0.0F}) {
    const auto held = device_scalar(temperature);
    plan.run({scores, batch_.lengths}, {{per_row(opens), -1}, held},
             {results_, posteriors, {per_row(d_opens), d_extend}});
    const auto expected = all_scorers().front().derivatives<float>({batch_, gap, temperature}, {});
    const auto in_c_order = view_of(io::HostArray<float>::filled(batch_.shape, 0));
    Kokkos::deep_copy(in_c_order, posteriors);
    EXPECT_EQ(to_vector(in_c_order), expected.posterior.values);
    EXPECT_EQ(to_vector(d_opens), expected.d_open.values);
    EXPECT_EQ(to_vector(d_extend), expected.d_extend.values);
  }
  const Kokkos::View<Path**, Kokkos::LayoutLeft, Memory> paths("paths", 3, 2);
  plan.decode({scores, batch_.lengths}, {{-2, -1}}, {}, {paths});
  EXPECT_FLOAT_EQ(float(to_vector(paths)[3 + 1].score), to_vector(results_)[1]);
}

TEST_P(PlanOf, DecodesWithTheConfidenceThatARunWouldGive) {
  const auto scores = view_of(batch_);
  const auto posteriors = view_of(batch_);
  const auto expected =
      all_scorers().front().derivatives<float>({batch_, jobs::GapArrays<float>::linear(-2)}, {});
  const Kokkos::View<Path**, Kokkos::LayoutRight, Memory> paths("paths", 3, 2);
  const Kokkos::View<char***, Kokkos::LayoutRight, Memory> steps("steps", 3, 2, 180);
  const Kokkos::View<std::int64_t**, Kokkos::LayoutRight, Memory> columns("columns", 3, 40);
  const Kokkos::View<float**, Kokkos::LayoutRight, Memory> matches("matches", 3, 40);
  Plan<float> plan(Space(), batch_.shape, options_,
                   Operations::gradients | Operations::paths | Operations::accurate_paths);
  for (const Decoder decoder : {Decoder::best, Decoder::accurate, Decoder::sample}) {
    Kokkos::deep_copy(posteriors, -1);
    plan.decode({scores, batch_.lengths}, {-2}, {decoder, 0, 0, 0.1, true}, {paths, steps, columns},
                {matches, posteriors});
    EXPECT_EQ(to_vector(posteriors), expected.posterior.values);
    std::vector<std::int64_t> matched(3 * 40, -1);
    std::vector<float> probed(3 * 40);
    for (int pair = 0; pair < 3; ++pair) {
      align::for_each_step(to_alignments(paths, steps)[2 * pair],
                           [&](char step, auto row, auto column) {
                             if (step != 'M') return;
                             matched[40 * pair + row] = column;
                             probed[40 * pair + row] = expected.posterior.at(pair, row, column);
                           });
    }
    EXPECT_EQ(to_vector(columns), matched);
    EXPECT_TRUE(are_close(to_vector(matches), probed, 1e-15, 0));
  }
}

TEST_P(PlanOf, RefusesDerivativesAndPathsThatDoNotFit) {
  const auto scores = view_of(batch_);
  const auto fitting = view_of(batch_);
  const Kokkos::View<float***, Memory> small("small", 3, 40, 139);
  const Kokkos::View<Path**, Memory> paths("paths", 3, 2);
  const Kokkos::View<char***, Memory> steps("steps", 3, 2, 179);
  Plan<float> plan(Space(), batch_.shape, options_,
                   Operations::gradients | Operations::hessian_product | Operations::paths);
  const auto refuses = [](const char* cause, const std::function<void()>& call) {
    EXPECT_THAT(call, ThrowsMessage<Error>(HasSubstr(cause)));
  };
  const auto events = profiling::count_events([&] {
    refuses("Operations::gradients", [&] { plan_.run({scores}, {}, {{}, fitting}); });
    refuses("Operations::accurate_paths",
            [&] { plan.decode({scores}, {}, {Decoder::accurate}, {paths}); });
    refuses("posterior has the shape", [&] { plan.run({scores}, {}, {{}, small}); });
    refuses("overwrite an input", [&] { plan.run({scores}, {}, {{}, scores}); });
    refuses("gap_open has the shape 1 x 1 x 3",
            [&] { plan.run({scores}, {results_}, {results_}); });
    refuses("temperature has the shape", [&] { plan.run({scores}, {0, results_}, {results_}); });
    refuses("d_gap_open has the shape", [&] { plan.run({scores}, {}, {{}, {}, {small}}); });
    refuses("linear", [&] { plan.run({scores}, {}, {{}, {}, {{}, fitting}}); });
    refuses("linear", [&] { plan.hessian_product({scores}, {}, {0, {1, 2}}, {results_}); });
    refuses("direction has the shape",
            [&] { plan.hessian_product({scores}, {}, {small}, {results_}); });
    refuses("must be 3 x 2 x 180", [&] { plan.decode({scores}, {}, {}, {paths, steps}); });
  });
  EXPECT_EQ(events.launches, 0);
}

TEST(Calls, GiveWhatAPlanDoes) {
  const jobs::Inputs<float> inputs{noise<float>({{7, 9}, {3, 0}}),
                                   jobs::GapArrays<float>::affine(-2, -1)};
  const auto scores = view_of(inputs.batch);
  const auto& lengths = inputs.batch.lengths;
  const Options options = exactly(preset("dedal"));
  const Scorer scorer = all_scorers().front();
  EXPECT_EQ(to_vector(score(Space(), scores, lengths, {{-2, -1}}, options)),
            scorer.scores(inputs, options.model));
  EXPECT_EQ(to_vector(posterior(Space(), scores, lengths, {{-2, -1}}, options)),
            scorer.derivatives(inputs, options.model).posterior.values);
  EXPECT_EQ(
      texts_of(decode(Space(), scores, lengths, {{-2, -1}}, options, {Decoder::sample, 5}, 3)),
      texts_of(scorer.decode(inputs, options.model, {Decoder::sample, 5}, 3)));
}

TEST(Plan, RefusesModelsThatCannotBe) {
  const auto refuses = [](const char* cause, const Model& model) {
    EXPECT_THAT([&] { Plan<float>(Space(), {}, {model}); }, ThrowsMessage<Error>(HasSubstr(cause)));
  };
  refuses("end in a match", {Mode::local, Turns::both, TurnCost::open, End::any, 2});
  refuses("0, 1 or 2", {Mode::local, Turns::both, TurnCost::open, End::match, 3});
  refuses("enumeration", {Mode(7)});
  EXPECT_THAT([] { preset("blast"); }, ThrowsMessage<Error>(HasSubstr("smurf-affine")));
}

TEST(Plan, RefusesShapesThatCannotBe) {
  const auto refuses = [](const char* cause, const Shape& shape, Schedule schedule) {
    EXPECT_THAT(
        [&] {
          Plan<float>(Space(), shape, {{}, schedule});
        },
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
