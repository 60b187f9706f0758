#include "app/workloads/reference.hpp"
#include "support/batches.hpp"
#include "support/published.hpp"

namespace softsw::test {
namespace {

TEST(PlainLoop, GivesThePublishedScores) {
  const auto batch = workloads::reference();
  EXPECT_EQ(batch.cells(), 617450);
  EXPECT_TRUE(are_close(plain_loop(batch, -1, 1), published_batch, 2e-4, 0));
}

using Score = EachScorer;
SOFTSW_FOR_EACH_SCORER(Score);

TEST_P(Score, GivesThePublishedScores) {
  EXPECT_TRUE(are_close(GetParam()(workloads::reference(), -1, 1), published_batch, 2e-4, 0));
  EXPECT_TRUE(
      are_close(GetParam()(workloads::reference_single(), 0, 1), {published_single}, 4e-4, 0));
}

TEST_P(Score, CountsTheAlignmentsOfAZeroMatrix) {
  const auto scores = GetParam()(constant_batch<double>({{1, 1}, {1, 3}, {3, 3}}, 0), 0, 1);
  EXPECT_TRUE(are_close(scores, {0, std::log(6), std::log(72)}, 1e-14, 0));
}

TEST_P(Score, HoldsOnBothSidesOfEveryTileAndLaneBoundary) {
  std::vector<PairLengths> lengths;
  for (const int edge : {2, 4, 8, 16, 32, 64, 128, 256}) {
    for (const int side : {edge - 1, edge, edge + 1}) {
      lengths.insert(lengths.end(), {{side, 5}, {5, side}});
    }
  }
  lengths.insert(lengths.end(), {{127, 129}, {128, 128}, {129, 127}, {257, 257}});
  EXPECT_TRUE(matches_plain_loop(GetParam(), noise<float>(lengths), -0.75, 0.6));
  EXPECT_TRUE(matches_plain_loop(GetParam(), noise<double>(lengths), -0.75, 0.6));
}

TEST_P(Score, HoldsForBatchesAroundEveryLaneCount) {
  for (const int pairs : {1, 2, 3, 4, 5, 7, 8, 9, 15, 16, 17, 33}) {
    const std::vector<PairLengths> lengths(pairs, {6, 19});
    EXPECT_TRUE(matches_plain_loop(GetParam(), noise<float>(lengths), -1, 1)) << pairs;
    EXPECT_TRUE(matches_plain_loop(GetParam(), noise<double>(lengths), -1, 1)) << pairs;
  }
}

TEST_P(Score, HoldsForThinMatrices) {
  for (const PairLengths lengths :
       std::vector<PairLengths>{{1, 1}, {2, 1025}, {1100, 1}, {32, 33}, {33, 32}}) {
    EXPECT_TRUE(matches_plain_loop(GetParam(), noise<float>({lengths}), -1, 1));
  }
}

TEST_P(Score, IsMinusInfinityForAPairWithNoCells) {
  EXPECT_TRUE(
      matches_plain_loop(GetParam(), noise<float>({{0, 0}, {140, 0}, {9, 9}, {0, 140}}), -1, 1));
  for (const PairLengths lengths : std::vector<PairLengths>{{0, 0}, {0, 200}, {200, 0}}) {
    EXPECT_TRUE(are_close(GetParam()(noise<float>({lengths}), -1, 1), {-infinity}, 0, 0));
  }
}

TEST_P(Score, TakesABatchOfNoPairs) {
  EXPECT_TRUE(GetParam()(io::HostBatch<float>::zeros({0, 3, 5}), -1, 1).empty());
}

}  // namespace
}  // namespace softsw::test
