// Time warping, against its textbook recurrence.

#include "app/call/kernel_log.hpp"
#include "app/call/session.hpp"
#include "support/transitions.hpp"

namespace softsw::test {
namespace {

using detail::Warping;

/// The soft best of the paths from the first cell to each, or from each to the last.
std::vector<double> soft_table(const io::HostBatch<double>& batch, int pair, Warping warping,
                               const Model& model, double t, bool is_backward) {
  const auto [rows, columns] = batch.lengths[pair];
  const double sign = warping == Warping::dtw ? -1 : 1;
  std::vector<double> table((rows + 1) * (columns + 1), -infinity);
  table[0] = 0;
  for (std::int64_t i = 1; i <= rows; ++i) {
    for (std::int64_t j = 1; j <= columns; ++j) {
      double* own = &table[i * (columns + 1) + j];
      const std::array before{own[-columns - 2], own[-columns - 1],
                              warping == Warping::dtw ? own[-1] : -infinity};
      const double best = *std::max_element(before.begin(), before.end());
      if (best == -infinity || !is_in_band(model, {rows, columns}, i, j)) continue;
      double sum = 0;
      for (const double each : before) sum += std::exp((each - best) / t);
      *own = sign * (is_backward ? batch.at(pair, rows - i, columns - j)
                                 : batch.at(pair, i - 1, j - 1)) +
             best + t * std::log(sum);
    }
  }
  return table;
}

jobs::Results<double> warped(const io::HostBatch<double>& batch, Warping warping,
                             const Model& model, double t) {
  jobs::Results<double> results;
  results.posterior = io::HostArray<double>::filled(batch.shape, 0);
  const double sign = warping == Warping::dtw ? -1 : 1;
  for (int pair = 0; pair < batch.shape.pairs; ++pair) {
    const auto [rows, columns] = batch.lengths[pair];
    const auto to = soft_table(batch, pair, warping, model, t, false);
    const auto from = soft_table(batch, pair, warping, model, t, true);
    results.score.push_back(sign * to.back());
    for (std::int64_t cell = 0; to.back() > -infinity && cell < rows * columns; ++cell) {
      const std::int64_t i = cell / columns;
      const std::int64_t j = cell % columns;
      const double through =
          to[(i + 1) * (columns + 1) + j + 1] + from[(rows - i) * (columns + 1) + columns - j];
      if (through > -infinity)
        results.posterior.at(pair, i, j) =
            std::exp((through - sign * batch.at(pair, i, j) - to.back()) / t);
    }
  }
  return results;
}

template <class Real>
jobs::Job<Real> warping_job(const jobs::Inputs<Real>& inputs, Warping warping, const Model& model,
                            const std::string& backend) {
  jobs::Job<Real> job{&inputs, exactly(model), backend, {inputs.batch.shape}};
  job.warping = warping;
  return job;
}

TEST(TimeWarping, HasTheTextbooksValuesAndGradientsOverAnyRange) {
  for (const std::string& backend : jobs::backend_names()) {
    const std::int64_t side = jobs::is_gpu(backend) ? 140 : 600;
    for (const auto& [warping, spread, band] :
         {std::tuple(Warping::dtw, 1.0, -1), std::tuple(Warping::dtw, 300.0, 6),
          std::tuple(Warping::dtw, 1e6, -1), std::tuple(Warping::monotonic, 100.0, -1)}) {
      SCOPED_TRACE(joined(backend, ", spread ", spread));
      Model model{Mode::global};
      if (band >= 0) model.band = band;
      const std::vector<PairLengths> lengths{{side, side / 2}, {20, side}, {1, 1}, {0, 3}, {0, 0}};
      const jobs::Inputs<float> floats{noise<float>(lengths, spread, spread), {}, 0.5};
      const jobs::Inputs<double> doubles{
          make_batch<double>(lengths,
                             [&](int pair, int i, int j) { return floats.batch.at(pair, i, j); }),
          {},
          0.5};
      const auto expected = warped(doubles.batch, warping, model, 0.5);
      EXPECT_TRUE(are_close(jobs::run(warping_job(doubles, warping, model, backend)), expected,
                            spread > 1e3 ? 1e-5 : 1e-8));
      const jobs::KernelLog log;
      auto job = warping_job(floats, warping, model, backend);
      const auto fast = run_fast(job);
      EXPECT_TRUE(are_close(fast.posterior.values, expected.posterior.values, 2e-5, 0));
      job.wanted = {};
      for (const auto& scores : {fast.score, run_fast(job).score, jobs::run(job).score})
        EXPECT_TRUE(are_close(scores, expected.score, 1e-4, 3e-6));
      EXPECT_GT(log.tiles(detail::Executor::warp, spread > 1e3 ? detail::NumberType::wide_double
                                                               : detail::NumberType::fast_float),
                0);
    }
  }
}

TEST(TimeWarping, HasSecondDerivativesAndALimitAtZeroTemperature) {
  constexpr double h = 1e-5;
  const Model model{Mode::global};
  for (const Warping warping : {Warping::dtw, Warping::monotonic}) {
    jobs::Inputs<double> inputs{noise<double>({{9, 7}, {5, 5}}, 1), {}, 0.75};
    const jobs::Direction<double> direction{
        noise_array<double>(inputs.batch.shape, 0.25, 4), {}, 0.375};
    const auto results_at = [&](double by, const jobs::Direction<double>* along = nullptr) {
      auto moved = inputs;
      for (std::size_t nth = 0; nth < moved.batch.values.size(); ++nth)
        moved.batch.values[nth] += by * direction.scores.values[nth];
      moved.temperature += by * direction.temperature;
      auto job = warping_job(moved, warping, model, "");
      job.wanted.d_temperature = Shape{2, 1, 1};
      job.direction = along;
      const auto results = jobs::run(job);
      std::vector<double> all = results.score;
      for (const auto* each : {&results.d_temperature, &results.posterior})
        all.insert(all.end(), each->values.begin(), each->values.end());
      return all;
    };
    auto slopes = results_at(h);
    const auto behind = results_at(-h);
    for (std::size_t nth = 0; nth < slopes.size(); ++nth)
      slopes[nth] = (slopes[nth] - behind[nth]) / (2 * h);
    EXPECT_TRUE(are_close(results_at(0, &direction), slopes, 1e-7, 1e-7));
    EXPECT_NEAR(results_at(0)[2],
                (warped(inputs.batch, warping, model, 0.75 + h).score[0] -
                 warped(inputs.batch, warping, model, 0.75 - h).score[0]) /
                    (2 * h),
                1e-7);
    inputs.temperature = 0;
    EXPECT_TRUE(are_close(jobs::run(warping_job(inputs, warping, model, "")),
                          warped(inputs.batch, warping, model, 1e-7), 1e-5));
  }
}

}  // namespace
}  // namespace softsw::test
