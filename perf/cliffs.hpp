#pragma once

// Ordinary inputs on which a sweep could fall far below its rate on `training`.

#include "app/call/job.hpp"
#include "workloads.hpp"

#include <functional>
#include <string>
#include <vector>

namespace softsw::workloads {

struct Cliff {
  std::string name;
  Shape shape;
  /// Given scores from normal(-0.5, 1), with the usual affine gaps and temperature.
  std::function<void(jobs::Inputs<float>&)> change = {};
  Mode mode = Mode::local;

  [[nodiscard]] jobs::Inputs<float> inputs(const Shape& size) const {
    jobs::Inputs<float> made{normal(size), jobs::GapArrays<float>::affine(gap_open, gap_extend),
                             temperature};
    if (change) change(made);
    return made;
  }
};

/// Sets each score to `score(its distance from the diagonal, the score)`.
template <class Score>
auto by_diagonal(Score score) {
  return [=](jobs::Inputs<float>& inputs) {
    const auto [pairs, rows, columns] = inputs.batch.shape;
    for (std::int64_t cell = 0; cell < pairs * rows * columns; ++cell) {
      float& value = inputs.batch.values[cell];
      value = score(std::abs(cell / columns % rows - cell % columns), value);
    }
  };
}

inline auto masked_with(float mask) {
  return by_diagonal([=](std::int64_t apart, float score) { return apart > 32 ? mask : score; });
}

inline auto at_temperature(double value) {
  return [=](jobs::Inputs<float>& inputs) { inputs.temperature = value; };
}

/// Each of a gap's scores is `mean + spread * (a score + 0.5)`.
inline io::HostArray<float> noisy_gaps(const Shape& shape, float mean, float spread) {
  io::HostArray<float> gaps = normal(shape);
  std::reverse(gaps.values.begin(), gaps.values.end());
  for (float& value : gaps.values) value = mean + spread * (value + 0.5F);
  return gaps;
}

inline void vary_gaps_by_column(jobs::Inputs<float>& inputs) {
  inputs.gap.open =
      noisy_gaps({inputs.batch.shape.pairs, 1, inputs.batch.shape.columns}, gap_open, 1);
}

inline void vary_gaps_by_cell(jobs::Inputs<float>& inputs) {
  inputs.gap = {noisy_gaps(inputs.batch.shape, gap_open, 1),
                noisy_gaps(inputs.batch.shape, gap_extend, 0.25)};
}

inline void use_proteins(jobs::Inputs<float>& inputs) {
  inputs.batch = proteins<float>(inputs.batch);
}

/// Each query against itself.
inline void use_identical_proteins(jobs::Inputs<float>& inputs) {
  use_proteins(inputs);
  for (PairIndex& pair : inputs.batch.sequences->pairs) pair.target = pair.query;
}

inline std::vector<Cliff> cliffs() {
  constexpr Shape usual{128, 256, 256};
  constexpr float infinity = std::numeric_limits<float>::infinity();
  return {
      {"none", usual},
      {"one-pair", {1, 256, 256}},
      {"three-pairs", {3, 256, 256}},
      {"large-pair", {1, 3000, 3000}},
      {"side-129", {512, 129, 129}},
      {"side-16", {20000, 16, 16}},
      {"wide", {1, 20, 50000}},
      {"tall", {1, 50000, 20}},
      {"frozen", usual, at_temperature(0)},
      {"cold", usual, at_temperature(0.1)},
      {"hot", usual, at_temperature(3)},
      {"similar", usual,
       by_diagonal([](std::int64_t apart, float score) { return apart == 0 ? score + 5 : score; })},
      {"masked", usual, masked_with(-infinity)},
      {"masked-finitely", usual, masked_with(-1e9)},
      {"global", usual, {}, Mode::global},
      {"overlap", usual, {}, Mode::overlap},
      {"gaps-by-column", usual, vary_gaps_by_column},
      {"gaps-by-cell", usual, vary_gaps_by_cell},
      {"proteins", usual, use_proteins},
      {"proteins-identical", usual, use_identical_proteins},
      {"proteins-global", usual, use_proteins, Mode::global},
      {"proteins-fit", usual, use_proteins, Mode::fit},
      {"proteins-wide", {1, 20, 2000000}, use_proteins},
  };
}

}  // namespace softsw::workloads
