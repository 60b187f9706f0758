// Pairs as large as those that the manual's accuracy and the largest tiles are for.

#include "app/call/session.hpp"
#include "support/batches.hpp"

#include <numeric>

namespace softsw::test {
namespace {

const Scorer& on_host() {
  static const Scorer scorer{"", jobs::backend_names().back()};
  return scorer;
}

template <class To>
io::HostBatch<To> converted(const io::HostBatch<float>& batch) {
  return {{batch.shape, {batch.values.begin(), batch.values.end()}}, batch.lengths};
}

TEST(Large, TwoThousandSquaredHasTheStatedAccuracy) {
  const auto floats = noise<float>({{2000, 2000}});
  for (const auto& [mode, temperature] : {std::pair(Mode::local, 1.0), std::pair(Mode::global, 2.0),
                                          std::pair(Mode::local, 0x1p-20)}) {
    SCOPED_TRACE(temperature);
    const jobs::Inputs<float> single{floats, jobs::GapArrays<float>::linear(-1), temperature};
    const jobs::Inputs<double> twice{converted<double>(floats), jobs::GapArrays<double>::linear(-1),
                                     temperature};
    const auto expected = plain_loop(twice, {mode});
    const auto precise = on_host().derivatives(twice, {mode});
    EXPECT_TRUE(are_close(on_host().scores(single, {mode}), expected, 1e-4, 3e-6));
    EXPECT_TRUE(are_close(precise.score, expected, 1e-11, 1e-12));
    EXPECT_TRUE(are_close(on_host().derivatives(single, {mode}).posterior.values,
                          precise.posterior.values, 1e-6, 0));
    if (mode != Mode::global) continue;
    // Each row and column is crossed once, by a match or a gap step.
    const auto& posterior = precise.posterior.values;
    EXPECT_NEAR(
        2 * std::accumulate(posterior.begin(), posterior.end(), 0.0) + precise.d_open.values[0],
        4000, 1e-7);
  }
}

TEST(Large, TheLargestTilesGiveWhatTheUsualOnesDo) {
  // It has over 33 million cells, and masks all but a part that can be aligned alone.
  constexpr int side = 5900;
  constexpr int first = 2400;
  const auto part = noise<float>({{700, 700}}, 0.2);
  const auto whole = make_batch<float>({{side, side}}, [&](int, int i, int j) {
    const bool is_inside = std::min(i, j) >= first && std::max(i, j) < first + 700;
    return is_inside ? part.at(0, i - first, j - first) : -infinity;
  });
  const auto gap = jobs::GapArrays<float>::linear(-2);
  const Model model = preset("smurf");
  const auto expected = on_host().derivatives<float>({part, gap}, model);
  const auto got = on_host().derivatives<float>({whole, gap}, model);
  EXPECT_EQ(got.score, expected.score);
  const auto window = make_batch<float>(
      {{700, 700}}, [&](int, int i, int j) { return got.posterior.at(0, first + i, first + j); });
  EXPECT_TRUE(are_close(window.values, expected.posterior.values, 1e-12, 2e-7));
  const Alignment path = on_host().decode<float>({whole, gap}, model, {})[0];
  const Alignment expected_path = on_host().decode<float>({part, gap}, model, {})[0];
  EXPECT_EQ(path.cigar, expected_path.cigar);
  EXPECT_EQ(path.row_begin, first + expected_path.row_begin);
}

}  // namespace
}  // namespace softsw::test
