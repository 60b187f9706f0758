#pragma once

#include "batches.hpp"
#include "definition.hpp"

namespace softsw::test {

/// Adds most of the transitions that a model has, each along some of the axes: a bit of `axes` for
/// pairs, rows and columns.
template <class Real>
jobs::Inputs<Real> with_transitions(jobs::Inputs<Real> inputs, const Model& model, unsigned seed,
                                    unsigned axes = 7) {
  std::mt19937 engine(seed);
  const auto [pairs, rows, columns] = inputs.batch.shape;
  const int count =
      model.mode == Mode::local ? detail::Transition::count : detail::Transition::start;
  for (int which = 0; which < count; ++which) {
    const unsigned own = engine() & axes;
    if (engine() % 4 == 0 && which != int(seed % 9)) continue;
    inputs.transitions[which] = noise_array<Real>(
        {(own & 1) != 0 ? pairs : 1, (own & 2) != 0 ? rows : 1, (own & 4) != 0 ? columns : 1},
        detail::leads_to_gap(which) ? -2.5 : -0.75, engine());
  }
  return inputs;
}

template <class Real>
jobs::Results<Real> run_fast(jobs::Job<Real> job) {
  job.options.precision = Precision::fast;
  return jobs::run(job);
}

}  // namespace softsw::test
