#pragma once

#include "io/host_batch.hpp"
#include "plain_loop.hpp"
#include "scorer.hpp"

#include <gtest/gtest.h>

#include <algorithm>
#include <cmath>
#include <iomanip>
#include <limits>
#include <random>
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
  io::HostBatch<Real> batch{
      shape, std::vector<Real>(shape.pairs * shape.rows * shape.columns, Real(not_a_number)),
      lengths};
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

template <class Real>
testing::AssertionResult are_close(const std::vector<Real>& scores,
                                   const std::vector<double>& expected, double absolute,
                                   double relative) {
  if (scores.size() != expected.size()) {
    return testing::AssertionFailure() << scores.size() << " scores, not " << expected.size();
  }
  for (std::size_t pair = 0; pair < scores.size(); ++pair) {
    const double want = expected[pair];
    const double allowed = std::isinf(want) ? 0 : absolute + relative * std::abs(want);
    if (scores[pair] == want || std::abs(scores[pair] - want) <= allowed) continue;
    return testing::AssertionFailure() << std::setprecision(17) << "pair " << pair << " scored "
                                       << scores[pair] << ", not " << want;
  }
  return testing::AssertionSuccess();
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
