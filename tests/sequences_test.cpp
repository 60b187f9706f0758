// Sequences as a source must give the very bits of the matrices that they stand for.

#include "support/lettered.hpp"

#include <gmock/gmock.h>

#include <numeric>

namespace softsw::test {
namespace {

std::vector<double> summed_by_letters(const io::HostBatch<double>& batch,
                                      const io::HostArray<double>& cells) {
  std::vector<double> sums(table_side * table_side);
  for (int pair = 0; pair < batch.shape.pairs; ++pair) {
    for (int i = 0; i < batch.lengths[pair].rows; ++i) {
      for (int j = 0; j < batch.lengths[pair].columns; ++j) {
        sums[letter_at(batch, 2 * pair, i) * table_side + letter_at(batch, 2 * pair + 1, j)] +=
            cells.at(pair, i, j);
      }
    }
  }
  return sums;
}

const std::vector<PairLengths> sequence_lengths{{9, 133}, {0, 4}, {1, 1}, {35, 6}, {3, 0}};

using FromSequences = EachScorer;
SOFTSW_FOR_EACH_SCORER(FromSequences);

TEST_P(FromSequences, ScoresAndPathsAreThoseOfTheMatrices) {
  for (const Mode mode : {Mode::local, Mode::overlap}) {
    for (const double temperature : {0.0, 1e-5, 0.75}) {
      jobs::Inputs<float> inputs{lettered<float>(sequence_lengths),
                                 jobs::GapArrays<float>::affine(-2, -0.5), temperature};
      if (mode == Mode::local) inputs.batch.sequences->table.at(0, 4, 3) = -1;
      const auto matrices = looked_up(inputs);
      EXPECT_EQ(GetParam().scores(inputs, {mode}), GetParam().scores(matrices, {mode}));
      const Decoding decoding{temperature > 0.5 ? Decoder::accurate : Decoder::sample};
      EXPECT_EQ(texts_of(GetParam().decode(inputs, {mode}, decoding)),
                texts_of(GetParam().decode(matrices, {mode}, decoding)));
    }
  }
}

TEST_P(FromSequences, TakeTheLargestTables) {
  for (const int letters : {200, 255}) {
    for (const PairLengths& lengths : {PairLengths{10, 10}, {70, 9}, {70, 2}}) {
      for (const double temperature : {0.0, 1.0}) {
        jobs::Inputs<double> inputs{lettered<double>({lengths}),
                                    jobs::GapArrays<double>::linear(-4), temperature};
        auto& sequences = *inputs.batch.sequences;
        sequences.table = noise_array<double>({1, letters, letters}, -0.25, 9);
        for (std::uint8_t& code : sequences.letters) code = letters - 1 - 40 * code;
        const auto matrices = looked_up(inputs);
        EXPECT_EQ(GetParam().scores(inputs, {}), GetParam().scores(matrices, {}));
        EXPECT_EQ(GetParam().derivatives(inputs, {}).posterior.values,
                  GetParam().derivatives(matrices, {}).posterior.values);
      }
    }
  }
}

TEST_P(FromSequences, TheTablesGradientSumsThePosteriorOrItsSlope) {
  for (const auto& [mode, temperature] :
       {std::pair(Mode::local, 0.75), std::pair(Mode::global, 0.75), std::pair(Mode::fit, 0.0)}) {
    const jobs::Inputs<double> inputs{lettered<double>(sequence_lengths),
                                      jobs::GapArrays<double>::linear(-1),
                                      temperature,
                                      {1, 2, 3, -4, 5}};
    const auto moved = noisy_direction(inputs);
    for (const auto* direction : {static_cast<const jobs::Direction<double>*>(nullptr), &moved}) {
      auto expected = GetParam().derivatives(looked_up(inputs), {mode}, direction);
      const auto got = GetParam().derivatives(inputs, {mode}, direction);
      EXPECT_TRUE(are_close(got.d_table.values, summed_by_letters(inputs.batch, expected.posterior),
                            1e-12, 1e-12));
      expected.d_table = got.d_table;
      EXPECT_TRUE(are_close(got, expected, 0));
    }
  }
}

TEST_P(FromSequences, TheTablesGradientHasTheSameBitsInPiecesAndWithoutAPosterior) {
  const jobs::Inputs<double> inputs{lettered<double>(std::vector<PairLengths>(12, {20, 40}))};
  const auto expected = baseline_of(GetParam()).derivatives(inputs, {}).d_table.values;
  auto job = GetParam().job(inputs, {});
  job.wanted.d_table = inputs.batch.sequences->table.shape;
  job.options.memory_limit = least_memory(job);
  EXPECT_EQ(jobs::run(job).d_table.values, expected);
}

TEST_P(FromSequences, ALetterBeyondTheTableSpoilsOnlyItsPair) {
  for (const double temperature : {0.0, 1.0}) {
    jobs::Inputs<float> inputs{lettered<float>({{4, 5}, {4, 5}, {4, 5}}), {}, temperature};
    const auto clean = GetParam().scores(inputs, {});
    inputs.batch.sequences->letters[0] = table_side;
    inputs.batch.sequences->letters.back() = 255;
    EXPECT_THAT(GetParam().scores(inputs, {}),
                testing::ElementsAre(testing::IsNan(), clean[1], testing::IsNan()));
    EXPECT_THAT(GetParam().derivatives(inputs, {}).d_table.values,
                testing::Contains(testing::IsNan()));
  }
}

TEST_P(FromSequences, ProbesReadThePosterior) {
  for (const auto& [mode, temperature] :
       {std::pair(Mode::local, 1.0), std::pair(Mode::global, 1.0), std::pair(Mode::global, 0.0)}) {
    const jobs::Inputs<float> inputs{lettered<float>(sequence_lengths), {}, temperature};
    const Shape& shape = inputs.batch.shape;
    const auto posterior = GetParam().derivatives(inputs, {mode}).posterior;
    auto job = GetParam().job(inputs, {mode});
    auto& columns = job.wanted.probed_columns.emplace(
        io::HostArray<std::int64_t>::filled({shape.pairs, shape.rows, 1}, 0));
    std::vector<float> expected;
    for (int pair = 0; pair < shape.pairs; ++pair) {
      for (int i = 0; i < shape.rows; ++i) {
        const int column = pair == 0 ? i * 17 - 1 : i / 4;
        columns.at(pair, i, 0) = column;
        expected.push_back(column >= 0 && column < shape.columns ? posterior.at(pair, i, column)
                                                                 : 0);
      }
    }
    EXPECT_EQ(jobs::run(job).probed.values, expected);
  }
}

TEST_P(FromSequences, ASpanCostKeepsAnAccuratePathToWhatIsProbable) {
  const jobs::Inputs<double> inputs{
      make_batch<double>({{12, 12}},
                         [](int, int i, int j) { return i == j && i >= 4 && i < 8 ? 6 : -3; }),
      jobs::GapArrays<double>::linear(-4)};
  const auto posterior = GetParam().derivatives(inputs, preset("dedal")).posterior;
  const auto path = [&](double cost) {
    return GetParam().decode(inputs, preset("dedal"), {Decoder::accurate, 0, 0, cost, false});
  };
  EXPECT_THAT(texts_of(path(0)), testing::ElementsAre("0,0 12M"));
  EXPECT_THAT(texts_of(path(0.1)), testing::ElementsAre("4,4 4M"));
  double gain = -8 * 0.1;
  for (int i = 4; i < 8; ++i) gain += posterior.at(0, i, i);
  EXPECT_NEAR(path(0.1)[0].score, gain, 1e-12);
}

}  // namespace
}  // namespace softsw::test
