#include "app/call/session.hpp"
#include "support/batches.hpp"

#include <gmock/gmock.h>

namespace softsw::test {
namespace {

template <class Real>
jobs::Inputs<double> multiplied(const jobs::Inputs<Real>& inputs) {
  const io::HostEmbeddings<Real>& vectors = *inputs.batch.embeddings;
  const auto dot = [&](int pair, int i, int j) {
    double sum = 0;
    for (int k = 0; k < vectors.queries.shape.columns; ++k)
      sum += double(vectors.queries.at(pair, i, k)) * vectors.targets.at(pair, j, k);
    return sum;
  };
  return {make_batch<double>(inputs.batch.lengths, dot), jobs::GapArrays<double>::linear(-1),
          inputs.temperature};
}

/// The chain rule, from the derivatives by the scores.
void add_embedding_gradients(const io::HostBatch<double>& batch, jobs::Results<double>& results) {
  const auto& [queries, targets] = *batch.embeddings;
  results.d_queries = io::HostArray<double>::filled(queries.shape, 0);
  results.d_targets = io::HostArray<double>::filled(targets.shape, 0);
  for (int pair = 0; pair < batch.shape.pairs; ++pair) {
    const auto [rows, columns] = batch.lengths[pair];
    for (std::int64_t cell = 0; cell < rows * columns; ++cell) {
      const std::int64_t i = cell / columns;
      const std::int64_t j = cell % columns;
      for (int k = 0; k < queries.shape.columns; ++k) {
        results.d_queries.at(pair, i, k) +=
            results.posterior.at(pair, i, j) * targets.at(pair, j, k);
        results.d_targets.at(pair, j, k) +=
            results.posterior.at(pair, i, j) * queries.at(pair, i, k);
      }
    }
  }
}

using FromEmbeddings = EachScorer;
SOFTSW_FOR_EACH_SCORER(FromEmbeddings);

TEST_P(FromEmbeddings, GradientsAndTheirSlopesFlowBackToBothSides) {
  for (const bool shares_target : {false, true}) {
    const jobs::Inputs<double> inputs{
        embedded<double>({{5, 259}, {0, 4}, {1, 1}, {7, 6}, {3, 0}}, 3, shares_target),
        jobs::GapArrays<double>::linear(-1)};
    const Model model{shares_target ? Mode::global : Mode::local};
    const auto moved = noisy_direction(inputs);
    for (const auto* direction : {static_cast<const jobs::Direction<double>*>(nullptr), &moved}) {
      auto expected = GetParam().derivatives(multiplied(inputs), model, direction);
      add_embedding_gradients(inputs.batch, expected);
      EXPECT_TRUE(are_close(GetParam().derivatives(inputs, model, direction), expected, 1e-10));
    }
  }
}

TEST(Products, HoldOnBothSidesOfEveryBlocksEdge) {
  const Scorer host{"", jobs::backend_names().back()};
  for (const std::int64_t edge : {1, 2, 255, 256, 257, 258, 513}) {
    for (const auto& [rows, columns, features] : std::vector<std::array<std::int64_t, 3>>{
             {edge, 20, 3}, {20, edge, 3}, {5, 6, edge}, {edge, 257, 2}, {1, edge, 257}}) {
      const jobs::Inputs<double> inputs{
          embedded<double>({{rows, columns}, {2, 3}}, features, edge % 2 == 0),
          jobs::GapArrays<double>::linear(-1)};
      auto expected = host.derivatives(multiplied(inputs), {});
      add_embedding_gradients(inputs.batch, expected);
      EXPECT_TRUE(are_close(host.derivatives(inputs, {}), expected, 1e-10))
          << rows << " x " << columns << ", " << features << " features";
    }
  }
}

TEST_P(FromEmbeddings, WideOnesInFloatGiveTheScoresAndPathsOfTheirProducts) {
  const jobs::Inputs<float> inputs{embedded<float>({{9, 14}, {12, 3}}, 300, false),
                                   jobs::GapArrays<float>::linear(-1)};
  EXPECT_TRUE(are_close(GetParam().scores(inputs, {}), GetParam().scores(multiplied(inputs), {}),
                        1e-4, 3e-6));
  EXPECT_EQ(texts_of(GetParam().decode(inputs, {}, {})),
            texts_of(GetParam().decode(multiplied(inputs), {}, {})));
}

TEST_P(FromEmbeddings, NeitherPiecesNorThreadsNorAKeptPosteriorChangeABit) {
  const jobs::Inputs<float> inputs{
      embedded<float>(std::vector<PairLengths>(5, {33, 40}), 700, true),
      jobs::GapArrays<float>::linear(-1), 10};
  auto expected = baseline_of(GetParam()).derivatives(inputs, {});
  expected.posterior = {};
  auto job = GetParam().derivatives_job(inputs, {});
  job.wanted.posterior.reset();
  job.options.memory_limit = least_memory(job);
  EXPECT_TRUE(are_close(jobs::run(job), expected, 0));
}

TEST_P(FromEmbeddings, WindowsGiveTheBitsOfWholeProducts) {
  if (GetParam().schedule == Schedule::diagonal || GetParam().schedule == Schedule::graph) return;
  const std::int64_t rows = jobs::is_gpu(GetParam().backend) ? 270 : 600;
  for (const auto& [mode, temperature] :
       {std::pair(Mode::local, 1.0), std::pair(Mode::global, 1.0), std::pair(Mode::fit, 0.0)}) {
    const jobs::Inputs<float> inputs{
        embedded<float>({{rows, 1100}, {0, 900}, {40, 1025}}, 2, mode == Mode::global),
        jobs::GapArrays<float>::linear(-1), temperature};
    auto job = GetParam().derivatives_job(inputs, {mode});
    job.wanted.posterior.reset();
    const auto expected = jobs::run(job);
    job.options.memory_limit = least_memory(job);
    // So the products and the posterior cannot both be whole.
    const jobs::Inputs<float> matrices{constant_batch<float>(inputs.batch.lengths, 0), inputs.gap,
                                       temperature};
    EXPECT_LT(job.options.memory_limit - least_memory(GetParam().derivatives_job(matrices, {mode})),
              rows * 1100 * 2 * sizeof(float));
    EXPECT_TRUE(are_close(jobs::run(job), expected, 0)) << temperature;
    EXPECT_TRUE(are_close(GetParam().scores(inputs, {mode}), expected.score, 1e-4, 3e-6));
  }
}

TEST(Products, TakeAWorkspaceThatIsLinearInTheLengths) {
  const auto bytes = [](std::int64_t length, std::int64_t features, bool has_gradients) {
    jobs::PlanSettings plan{
        {1, length, length}, {}, has_gradients ? Operations::gradients : Operations::score, false};
    plan.capacity.features = features;
    return double(jobs::workspace_bytes({jobs::backend_names().back()}, plan));
  };
  EXPECT_LT(bytes(60'000, 64, false), 200e6);
  EXPECT_LT(bytes(600'000, 64, false), 10.1 * bytes(60'000, 64, false));
  EXPECT_LT(bytes(60'000, 64, true), 1.5 * bytes(60'000, 0, true));
}

}  // namespace
}  // namespace softsw::test
