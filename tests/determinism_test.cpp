// A pair's bits depend on that pair alone.

#include "support/batches.hpp"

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
io::HostBatch<Real> pair_alone(const io::HostBatch<Real>& batch, int pair) {
  return make_batch<Real>({batch.lengths[pair]},
                          [&](int, int i, int j) { return batch.at(pair, i, j); });
}

/// The plain wavefront, on one thread unless the scorer runs on a GPU.
Scorer baseline_of(const Scorer& scorer) {
  const bool is_gpu = scorer.backend == "cuda";
  return {"baseline", is_gpu ? scorer.backend : all_scorers().back().backend, Schedule::diagonal};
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

TEST_P(Determinism, PaddingChangesNoBit) {
  auto batch = noise<float>({{40, 140}, {17, 131}, {33, 5}});
  const auto expected = GetParam()(batch, -1, 1);
  for (const double padding : {0.0, 10.0, 1e30, infinity, -infinity}) {
    auto repadded = batch;
    for (float& score : repadded.scores) score = std::isnan(score) ? float(padding) : score;
    EXPECT_EQ(GetParam()(repadded, -1, 1), expected) << padding;
  }
}

}  // namespace
}  // namespace softsw::test
