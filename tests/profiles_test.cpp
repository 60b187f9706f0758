// Profiles as a source, against the matrices that they stand for.

#include "app/call/kernel_log.hpp"
#include "app/call/session.hpp"
#include "support/transitions.hpp"

namespace softsw::test {
namespace {

template <class Real>
io::HostBatch<Real> profiled(const std::vector<PairLengths>& lengths, std::int64_t letters,
                             bool is_shared) {
  auto batch = constant_batch<Real>(lengths, 0);
  batch.values.clear();
  const Shape table{is_shared ? 1 : batch.shape.pairs, batch.shape.rows, letters};
  auto& own =
      batch.profiles.emplace(io::HostProfiles<Real>{noise_array<Real>(table, -0.5, 9), {}, {0}});
  own.table.at(0, 1, 2) = -Real(infinity);
  std::mt19937 engine(3);
  for (const PairLengths& pair : lengths) {
    for (int nth = 0; nth < pair.columns; ++nth) own.letters.push_back(engine() % letters);
    own.offsets.push_back(std::int64_t(own.letters.size()));
  }
  return batch;
}

template <class Real>
int target_letter(const io::HostBatch<Real>& batch, int pair, int column) {
  return batch.profiles->letters[batch.profiles->offsets[pair] + column];
}

template <class Real>
jobs::Inputs<Real> written_out(jobs::Inputs<Real> inputs) {
  const io::HostBatch<Real> batch = inputs.batch;
  inputs.batch = make_batch<Real>(batch.lengths, [&](int pair, int i, int j) {
    return batch.profiles->table.at(pair, i, target_letter(batch, pair, j));
  });
  return inputs;
}

using FromProfiles = EachScorer;
SOFTSW_FOR_EACH_SCORER(FromProfiles);

TEST_P(FromProfiles, AreThoseOfTheirMatrices) {
  for (const auto& [letters, is_shared, model] :
       {std::tuple(20, true, Model{}), std::tuple(4, false, Model{Mode::fit}),
        std::tuple(40, true, preset("dedal"))}) {
    jobs::Inputs<double> inputs{profiled<double>({{12, 131}, {9, 20}, {12, 0}}, letters, is_shared),
                                jobs::GapArrays<double>::affine(-3, -1)};
    inputs.weights = {2, -1, 3};
    if (letters == 20) inputs = with_transitions(inputs, model, 1, 2);
    const auto matrices = written_out(inputs);
    auto expected = GetParam().derivatives(matrices, model);
    expected.d_table = io::HostArray<double>::filled(inputs.batch.profiles->table.shape, 0);
    for (int pair = 0; pair < 3; ++pair) {
      for (int cell = 0; cell < 12 * inputs.batch.lengths[pair].columns; ++cell) {
        expected.d_table.at(pair, cell % 12, target_letter(inputs.batch, pair, cell / 12)) +=
            expected.posterior.at(pair, cell % 12, cell / 12);
      }
    }
    EXPECT_TRUE(are_close(GetParam().derivatives(inputs, model), expected, 1e-12));
    for (const Decoder decoder : {Decoder::best, Decoder::accurate, Decoder::sample})
      EXPECT_EQ(texts_of(GetParam().decode(inputs, model, {decoder})),
                texts_of(GetParam().decode(matrices, model, {decoder})));
    const auto hits_of = [&, own = model](const auto& given) {
      const auto hits = jobs::Runner<double>(GetParam().job(given, own)).find_hits({3, -5});
      std::vector<double> numbers;
      for (const Hit& hit : hits) numbers.insert(numbers.end(), {hit.score, hit.confidence});
      return numbers;
    };
    EXPECT_EQ(hits_of(inputs), hits_of(matrices));
  }
}

TEST(Profiles, ScoresRunOnTheStripsWithTransitionsByRowAndLeaveHitsToTheTiles) {
  for (const std::string& backend : jobs::backend_names()) {
    const Scorer scorer{"", backend};
    const std::int64_t long_side = jobs::is_gpu(backend) ? 270 : 1100;
    for (const auto& [rows, model] :
         {std::pair(std::int64_t{70}, Model{}), std::pair(long_side, preset("saigo-vert"))}) {
      std::vector<PairLengths> lengths(jobs::is_gpu(backend) ? 3 : 20);
      for (std::size_t pair = 0; pair < lengths.size(); ++pair)
        lengths[pair] = {rows, 70 - std::int64_t(pair)};
      auto inputs = with_transitions<float>(
          {profiled<float>(lengths, 20, true), jobs::GapArrays<float>::affine(-3, -1)}, model, 2,
          2);
      for (int i = 0; i < 70; ++i)
        inputs.batch.profiles->table.at(0, i, target_letter(inputs.batch, 0, i)) = 2.5;
      const auto expected = scorer.scores(written_out(inputs), model);
      const jobs::KernelLog log;
      EXPECT_TRUE(are_close(run_fast(scorer.job(inputs, model)).score, expected, 1e-4, 3e-6));
      const auto in_strips = log.tiles(detail::Executor::strip, detail::NumberType::fast_float);
      EXPECT_GT(in_strips, std::int64_t(lengths.size()) / 2);
      EXPECT_LT(in_strips, std::int64_t(lengths.size()));
    }
  }
}

TEST(Profiles, ThatStartInOneRowAreRightThoughTheirWeightsFade) {
  const Scorer scorer{"", jobs::backend_names().front()};
  jobs::Inputs<float> inputs{
      profiled<float>(std::vector<PairLengths>(jobs::is_gpu({}) ? 2 : 16, {60, 70}), 4, true),
      jobs::GapArrays<float>::affine(-6, -5)};
  for (int cell = 0; cell < 60 * 4; ++cell)
    inputs.batch.profiles->table.values[cell] += cell < 120 ? -4 : 5;
  for (const auto& [name, row] : {std::pair("start", 0), std::pair("end", 59)})
    (inputs.transitions[transition_named(name)] =
         io::HostArray<float>::filled({1, 60, 1}, -infinity))
        .values[row] = 0;
  EXPECT_TRUE(are_close(run_fast(scorer.job(inputs, {})).score,
                        scorer.scores(written_out(inputs), {}), 1e-4, 3e-6));
}

}  // namespace
}  // namespace softsw::test
