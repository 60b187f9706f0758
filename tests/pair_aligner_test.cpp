// Alignment inside a kernel of the user's own.

#include "support/batches.hpp"
#include "support/views.hpp"

#include <softsw/softsw.hpp>

#include <gmock/gmock.h>

namespace softsw::test {

/// nvcc wants a kernel's function to have linkage.
template <class Real>
jobs::Results<Real> in_own_kernel(const io::HostBatch<Real>& batch, PairAligner<Real> aligner) {
  using Memory = DefaultMemorySpace;
  const auto scores = view_of(batch);
  io::HostArray<Real> extents{{batch.shape.pairs, 1, 2}};
  for (const auto& [rows, columns] : batch.lengths)
    extents.values.insert(extents.values.end(), {Real(rows), Real(columns)});
  const auto lengths = view_of(extents);
  const auto [pairs, rows, columns] = batch.shape;
  const Kokkos::View<typename PairAligner<Real>::Scratch**, Kokkos::LayoutRight, Memory> scratch(
      "scratch", pairs, aligner.scratch_for_posterior(rows, columns));
  const Kokkos::View<Real*, Memory> alone("alone", pairs);
  const Kokkos::View<Real*, Memory> beside("beside", pairs);
  const Kokkos::View<Real***, Kokkos::LayoutRight, Memory> posterior("posterior", pairs, rows,
                                                                     columns);
  Kokkos::parallel_for(
      Kokkos::RangePolicy<DefaultExecutionSpace>(0, pairs), KOKKOS_LAMBDA(int pair) {
        const int n = int(lengths(pair, 0, 0));
        const int m = int(lengths(pair, 0, 1));
        const auto score = [&](int i, int j) { return scores(pair, i, j); };
        alone(pair) = aligner.score(n, m, score, &scratch(pair, 0));
        beside(pair) = aligner.posterior(n, m, score, &scratch(pair, 0),
                                         [&](int i, int j, Real p) { posterior(pair, i, j) = p; });
      });
  jobs::Results<Real> results;
  results.score = to_vector(alone);
  results.posterior = {batch.shape, to_vector(posterior)};
  results.plain_score = to_vector(beside);
  return results;
}

namespace {

template <class Real>
void expect_the_plans(const io::HostBatch<Real>& batch, double temperature, double tolerance) {
  for (const Mode mode : {Mode::local, Mode::global}) {
    SCOPED_TRACE(joined("mode ", int(mode), " at ", temperature));
    const jobs::Inputs<Real> inputs{batch, jobs::GapArrays<Real>::affine(-2, -0.5), temperature};
    const auto expected = all_scorers().back().derivatives(inputs, {mode});
    const auto found =
        in_own_kernel<Real>(batch, {-2, -0.5, Real(temperature), mode == Mode::global});
    EXPECT_TRUE(are_close(found.score, expected.score, tolerance, tolerance));
    EXPECT_EQ(found.plain_score, found.score);
    EXPECT_TRUE(are_close(found.posterior.values, expected.posterior.values, tolerance, 0));
  }
}

TEST(InOwnKernel, GivesWhatAPlanDoes) {
  const std::vector<PairLengths> lengths{{12, 17}, {1, 1}, {0, 3}, {4, 0}, {0, 0}, {9, 2}};
  for (const double temperature : {1.0, 0.0625, 0x1p-14}) {
    expect_the_plans(noise<float>(lengths), temperature, 2e-5);
    expect_the_plans(noise<double>(lengths), temperature, 1e-10);
  }
}

TEST(InOwnKernel, HasTheRangeForLongHitsAndMasks) {
  const auto score_at = [](int pair, int i, int j) {
    if ((i + 2 * j) % 7 == 3) return pair == 0 ? -infinity : -1e30;
    return i == j ? 40.0 : -30.0;
  };
  expect_the_plans(make_batch<float>({{40, 44}, {40, 44}}, score_at), 1, 2e-5);
  expect_the_plans(make_batch<double>({{40, 44}, {40, 44}}, score_at), 1, 1e-10);
}

TEST(InOwnKernel, GivesNanForNanAndForNoTemperature) {
  auto batch = noise<float>({{3, 4}});
  EXPECT_THAT(in_own_kernel<float>(batch, {-1, -1, 0}).score[0], testing::IsNan());
  batch.at(0, 1, 2) = float(not_a_number);
  for (const bool is_global : {false, true})
    EXPECT_THAT(in_own_kernel<float>(batch, {-1, -1, 1, is_global}).score[0], testing::IsNan());
}

}  // namespace
}  // namespace softsw::test
