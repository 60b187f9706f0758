#pragma once

#include "app/io/host_batch.hpp"
#include "plain_loop.hpp"
#include "scorer.hpp"

#include <gtest/gtest.h>

#include <algorithm>
#include <cmath>
#include <iomanip>
#include <limits>
#include <optional>
#include <random>
#include <string>
#include <vector>

namespace softsw::test {

inline constexpr double infinity = std::numeric_limits<double>::infinity();
inline constexpr double not_a_number = std::numeric_limits<double>::quiet_NaN();

/// Pairs of these lengths with the scores `score_at(pair, i, j)`, padded with NaN.
template <class Real, class ScoreAt>
io::HostBatch<Real> make_batch(const std::vector<PairLengths>& lengths, ScoreAt score_at) {
  Shape shape{std::int64_t(lengths.size()), 0, 0};
  for (const auto& [rows, columns] : lengths) {
    shape = {shape.pairs, std::max(shape.rows, rows), std::max(shape.columns, columns)};
  }
  io::HostBatch<Real> batch{io::HostArray<Real>::filled(shape, not_a_number), lengths};
  for (int pair = 0; pair < shape.pairs; ++pair) {
    for (int i = 0; i < lengths[pair].rows; ++i) {
      for (int j = 0; j < lengths[pair].columns; ++j) {
        batch.at(pair, i, j) = Real(score_at(pair, i, j));
      }
    }
  }
  return batch;
}

template <class Real>
io::HostBatch<Real> constant_batch(const std::vector<PairLengths>& lengths, double score) {
  return make_batch<Real>(lengths, [=](int, int, int) { return score; });
}

template <class Real>
io::HostBatch<Real> noise(const std::vector<PairLengths>& lengths, double mean = -0.5,
                          double spread = 1) {
  std::mt19937 engine(1);
  std::normal_distribution<double> normal(mean, spread);
  return make_batch<Real>(lengths, [&](int, int, int) { return normal(engine); });
}

/// Its values are floats, so that it is the same in either precision.
template <class Real>
io::HostArray<Real> noise_array(const Shape& shape, double mean, unsigned seed) {
  std::mt19937 engine(seed);
  std::normal_distribution<double> normal(mean, 0.5);
  auto array = io::HostArray<Real>::filled(shape, 0);
  for (Real& value : array.values) value = float(normal(engine));
  return array;
}

/// Noise for scores and gaps, the same in either precision. With no `extend`, gaps are linear.
template <class Real>
jobs::Inputs<Real> noisy_inputs(const std::vector<PairLengths>& lengths, const Shape& open,
                                const std::optional<Shape>& extend, double temperature = 0.75) {
  const auto scores = noise<float>(lengths, 0);
  jobs::Inputs<Real> inputs{{{scores.shape, {scores.values.begin(), scores.values.end()}}, lengths},
                            {noise_array<Real>(open, -1.5, 2)},
                            temperature};
  if (extend) inputs.gap.extend = noise_array<Real>(*extend, -0.5, 3);
  return inputs;
}

/// Random embeddings, padded with NaN.
template <class Real>
io::HostBatch<Real> embedded(const std::vector<PairLengths>& lengths, std::int64_t features,
                             bool shares_target) {
  auto batch = constant_batch<Real>(lengths, 0);
  batch.values.clear();
  const auto [pairs, rows, columns] = batch.shape;
  auto& [queries, targets] = batch.embeddings.emplace(io::HostEmbeddings<Real>{
      noise_array<Real>({pairs, rows, features}, -0.2, 7),
      noise_array<Real>({shares_target ? 1 : pairs, columns, features}, 0.2, 8)});
  const auto pad = [features](io::HostArray<Real>& vectors, int pair, std::int64_t length) {
    const auto first = vectors.values.begin() + pair * vectors.shape.rows * features;
    std::fill(first + length * features, first + vectors.shape.rows * features, Real(not_a_number));
  };
  for (int pair = 0; pair < pairs; ++pair) {
    pad(queries, pair, lengths[pair].rows);
    if (!shares_target) pad(targets, pair, lengths[pair].columns);
  }
  return batch;
}

/// Moves every input.
template <class Real>
jobs::Direction<Real> noisy_direction(const jobs::Inputs<Real>& inputs) {
  jobs::Direction<Real> direction{noise_array<Real>(inputs.batch.shape, 0.25, 4),
                                  {noise_array<Real>(inputs.gap.open.shape, 0, 5)},
                                  0.375};
  if (inputs.gap.extend) direction.gap.extend = noise_array<Real>(inputs.gap.extend->shape, 0, 6);
  for (const auto& [which, array] : inputs.transitions)
    direction.transitions[which] = noise_array<Real>(array.shape, 0, 20 + which);
  return direction;
}

template <class Real>
io::HostBatch<Real> pair_alone(const io::HostBatch<Real>& batch, int pair) {
  return make_batch<Real>({batch.lengths[pair]},
                          [&](int, int i, int j) { return batch.at(pair, i, j); });
}

inline constexpr Shape scalar{1, 1, 1};

template <class Real, class Expected = double>
testing::AssertionResult are_close(const std::vector<Real>& values,
                                   const std::vector<Expected>& expected, double absolute,
                                   double relative) {
  if (values.size() != expected.size()) {
    return testing::AssertionFailure() << values.size() << " values, not " << expected.size();
  }
  for (std::size_t nth = 0; nth < values.size(); ++nth) {
    const double want = expected[nth];
    const double allowed = std::isinf(want) ? 0 : absolute + relative * std::abs(want);
    if (values[nth] == want || std::abs(values[nth] - want) <= allowed) continue;
    return testing::AssertionFailure()
           << std::setprecision(17) << "value " << nth << " is " << values[nth] << ", not " << want;
  }
  return testing::AssertionSuccess();
}

template <class Real, class Expected>
testing::AssertionResult are_close(const jobs::Results<Real>& got,
                                   const jobs::Results<Expected>& want, double tolerance) {
  const auto compare = [tolerance](const char* name, const auto& values, const auto& expected) {
    return are_close(values, expected, tolerance, tolerance) << " in " << name;
  };
  for (const auto& result :
       {compare("score", got.score, want.score),
        compare("posterior", got.posterior.values, want.posterior.values),
        compare("d_open", got.d_open.values, want.d_open.values),
        compare("d_extend", got.d_extend.values, want.d_extend.values),
        compare("d_temperature", got.d_temperature.values, want.d_temperature.values),
        compare("d_table", got.d_table.values, want.d_table.values),
        compare("d_queries", got.d_queries.values, want.d_queries.values),
        compare("d_targets", got.d_targets.values, want.d_targets.values)}) {
    if (!result) return result;
  }
  for (const auto& [which, array] : want.d_transitions) {
    auto result = compare(detail::transition_names[which].gradient,
                          got.d_transitions.at(which).values, array.values);
    if (!result) return result;
  }
  return testing::AssertionSuccess();
}

inline std::vector<std::string> texts_of(const std::vector<Alignment>& alignments) {
  std::vector<std::string> texts;
  texts.reserve(alignments.size());
  for (const Alignment& each : alignments) {
    texts.push_back(std::to_string(each.row_begin) + "," + std::to_string(each.column_begin) + " " +
                    each.cigar);
  }
  return texts;
}

/// To the accuracy that the manual states.
template <class Real>
testing::AssertionResult matches_plain_loop(const Scorer& scorer, const io::HostBatch<Real>& batch,
                                            double gap, double temperature) {
  constexpr bool is_float = sizeof(Real) == 4;
  return are_close(scorer(batch, gap, temperature), plain_loop(batch, gap, temperature),
                   is_float ? 1e-4 : 1e-11, is_float ? 3e-6 : 1e-12)
         << " in " << (is_float ? "float" : "double") << " at gap " << gap << ", T " << temperature;
}

}  // namespace softsw::test
