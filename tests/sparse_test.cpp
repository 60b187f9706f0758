// Sparse posteriors, and the probabilities of known alignments.

#include "support/lettered.hpp"
#include "support/transitions.hpp"

#include <gmock/gmock.h>

namespace softsw::test {
namespace {

using SparsePosteriors = EachScorer;
SOFTSW_FOR_EACH_SCORER(SparsePosteriors);

void expect_likely_cells(const Scorer& scorer, const jobs::Inputs<double>& inputs,
                         const Model& model, double least) {
  const auto dense = scorer.derivatives(inputs, model).posterior;
  std::vector<std::array<std::int64_t, 3>> cells;
  std::vector<double> probabilities;
  const auto [pairs, rows, columns] = dense.shape;
  for (std::int64_t nth = 0; nth < pairs * rows * columns; ++nth) {
    if (dense.values[nth] < least) continue;
    cells.push_back({nth / columns / rows, nth / columns % rows, nth % columns});
    probabilities.push_back(dense.values[nth]);
  }
  ASSERT_FALSE(cells.empty());
  const auto found = jobs::Runner(scorer.job(inputs, model)).find_matches(least);
  ASSERT_EQ(found.size(), cells.size());
  for (std::size_t nth = 0; nth < found.size(); ++nth) {
    EXPECT_THAT(cells[nth],
                testing::ElementsAre(found[nth].pair, found[nth].row, found[nth].column));
    EXPECT_NEAR(found[nth].probability, probabilities[nth], 1e-12);
  }
}

TEST_P(SparsePosteriors, AreTheLikelyCellsInOrder) {
  const std::vector<PairLengths> lengths{{20, 150}, {0, 3}, {33, 7}};
  for (const Model& model : {Model{}, Model{Mode::global}}) {
    const auto inputs = noisy_inputs<double>(lengths, scalar, scalar);
    expect_likely_cells(GetParam(), inputs, model, 0.01);
    expect_likely_cells(GetParam(), with_transitions(inputs, model, 1), model, 0.1);
    expect_likely_cells(GetParam(), {lettered<double>(lengths), inputs.gap}, model, 1e-4);
  }
  expect_likely_cells(GetParam(), noisy_inputs<double>({{150, 6}}, scalar, scalar), {}, 0.01);
}

TEST_P(SparsePosteriors, HaveRoomForARowOfEqualCells) {
  const jobs::Inputs<double> inputs{constant_batch<double>({{1, 8}}, 0),
                                    jobs::GapArrays<double>::linear(-infinity)};
  EXPECT_EQ(jobs::Runner(GetParam().job(inputs, {})).find_matches(0.12499).size(), 8);
}

TEST(SparsePosterior, NeedsAProbability) {
  for (const double least : {0.0, -1.0, 1.5, not_a_number})
    EXPECT_THROW(room_for_matches(least, 5), Error);
}

using KnownAlignments = EachScorer;
SOFTSW_FOR_EACH_SCORER(KnownAlignments);

TEST_P(KnownAlignments, HaveTheirShareOfTheWeightAndItsGradient) {
  const io::HostArray<std::int64_t> columns{{1, 5, 1}, {-1, 1, 2, -1, 5}};
  const Alignment path{{1, 5, 1, 6, 6}, "2M2D1I1M"};
  const Model model = preset("dedal");
  const auto plain = noisy_inputs<double>({{5, 7}}, scalar, scalar, 0.75);
  for (auto inputs : {plain, with_transitions(plain, model, 3)}) {
    const auto run = [&] {
      auto job = GetParam().derivatives_job(inputs, model);
      job.known_columns = &columns;
      return jobs::run(job);
    };
    const auto defined = [&] {
      const auto earnings = earnings_of(path, model, {5, 7}, inputs.transitions).value();
      return (sum_of(earnings, 0, inputs.batch, inputs.gap, inputs.transitions) -
              enumerated(inputs, model).score[0]) /
             inputs.temperature;
    };
    const auto slope_by = [&](double& value) {
      const double given = std::exchange(value, value + 1e-6);
      const double above = defined();
      value = given - 1e-6;
      const double below = defined();
      value = given;
      return (above - below) / 2e-6;
    };
    const auto found = run();
    EXPECT_NEAR(found.score[0], defined(), 1e-12);
    EXPECT_NEAR(found.posterior.at(0, 2, 2), slope_by(inputs.batch.at(0, 2, 2)), 1e-7);
    EXPECT_NEAR(found.posterior.at(0, 3, 2), slope_by(inputs.batch.at(0, 3, 2)), 1e-7);
    EXPECT_NEAR(found.d_open.values[0], slope_by(inputs.gap.open.values[0]), 1e-7);
    EXPECT_NEAR(found.d_extend.values[0], slope_by(inputs.gap.extend->values[0]), 1e-7);
    EXPECT_NEAR(found.d_temperature.values[0], slope_by(inputs.temperature), 1e-7);
    for (auto& [which, array] : inputs.transitions) {
      const std::size_t middle = array.values.size() / 2;
      EXPECT_NEAR(found.d_transitions.at(which).values[middle], slope_by(array.values[middle]),
                  1e-7);
    }
  }
}

TEST_P(KnownAlignments, ThatDoNotCountOrDoNotFitHaveNoGradient) {
  const io::HostArray<std::int64_t> columns{{3, 3, 1}, {0, -1, 2, 2, 1, -1, 0, 1, 4}};
  const auto inputs = noisy_inputs<double>({{3, 4}, {3, 4}, {3, 4}}, scalar, scalar);
  auto job = GetParam().derivatives_job(inputs, {Mode::local, Turns::none});
  job.known_columns = &columns;
  const auto found = jobs::run(job);
  EXPECT_THAT(found.score, testing::ElementsAre(-infinity, testing::IsNan(), testing::IsNan()));
  EXPECT_THAT(found.posterior.values, testing::Each(0));
  EXPECT_THAT(found.d_open.values, testing::Each(0));
}

}  // namespace
}  // namespace softsw::test
