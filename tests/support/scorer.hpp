#pragma once

#include "app/call/job.hpp"

#include <gtest/gtest.h>

#include <ostream>
#include <string>
#include <vector>

namespace softsw::test {

inline Options exactly(const Model& model = {}, Schedule schedule = Schedule::automatic) {
  return {model, schedule, Options().memory_limit, Precision::exact};
}

/// One way to compute, in the exact precision.
struct Scorer {
  std::string name;
  std::string backend;
  Schedule schedule = Schedule::automatic;

  template <class Real>
  [[nodiscard]] jobs::Job<Real> job(const jobs::Inputs<Real>& inputs, const Model& model) const {
    return {&inputs, exactly(model, schedule), backend};
  }

  /// The default model's scores.
  template <class Real>
  std::vector<Real> operator()(const io::HostBatch<Real>& batch, double gap,
                               double temperature) const {
    return scores<Real>({batch, jobs::GapArrays<Real>::linear(gap), temperature}, {});
  }

  template <class Real>
  [[nodiscard]] std::vector<Real> scores(const jobs::Inputs<Real>& inputs,
                                         const Model& model) const {
    return jobs::run(job(inputs, model)).score;
  }

  /// Every derivative, those by the gaps in the gaps' shapes; or their slopes along a direction.
  template <class Real>
  [[nodiscard]] jobs::Job<Real> derivatives_job(
      const jobs::Inputs<Real>& inputs, const Model& model,
      const jobs::Direction<Real>* direction = nullptr) const {
    auto all = job(inputs, model);
    all.wanted = {
        inputs.batch.shape, inputs.gap.open.shape, {}, Shape{inputs.batch.shape.pairs, 1, 1}};
    if (inputs.gap.extend) all.wanted.d_extend = inputs.gap.extend->shape;
    if (inputs.batch.sequences) all.wanted.d_table = inputs.batch.sequences->table.shape;
    if (inputs.batch.profiles) all.wanted.d_table = inputs.batch.profiles->table.shape;
    for (const auto& [which, array] : inputs.transitions)
      all.wanted.d_transitions[which] = array.shape;
    if (inputs.batch.embeddings) {
      all.wanted.d_queries = inputs.batch.embeddings->queries.shape;
      all.wanted.d_targets = inputs.batch.embeddings->targets.shape;
    }
    all.direction = direction;
    return all;
  }

  template <class Real>
  [[nodiscard]] jobs::Results<Real> derivatives(
      const jobs::Inputs<Real>& inputs, const Model& model,
      const jobs::Direction<Real>* direction = nullptr) const {
    return jobs::run(derivatives_job(inputs, model, direction));
  }

  template <class Real>
  [[nodiscard]] std::vector<Alignment> decode(const jobs::Inputs<Real>& inputs, const Model& model,
                                              const Decoding& decoding,
                                              std::int64_t count = 1) const {
    auto decoder = job(inputs, model);
    decoder.decoding = decoding;
    decoder.paths_per_pair = count;
    return jobs::run(decoder).alignments;
  }

  friend std::ostream& operator<<(std::ostream& out, const Scorer& scorer) {
    return out << scorer.name;
  }
};

/// The size that the refusal of a tiny limit names.
template <class Real>
std::size_t least_memory(jobs::Job<Real> job) {
  job.options.memory_limit = 1;
  try {
    jobs::check(job);
  } catch (const Error& error) {
    const std::string message = error.what();
    return std::stoull(message.substr(message.rfind(": ") + 2));
  }
  return 0;
}

/// Every schedule on every back end, and the warp's sweep on a CPU.
std::vector<Scorer> all_scorers();

/// The plain wavefront, on one thread unless the scorer runs on a GPU. For that itself, tiles.
Scorer baseline_of(const Scorer& scorer);

using EachScorer = testing::TestWithParam<Scorer>;

#define SOFTSW_FOR_EACH_SCORER(Suite)                                 \
  INSTANTIATE_TEST_SUITE_P(, Suite, testing::ValuesIn(all_scorers()), \
                           testing::PrintToStringParamName())

}  // namespace softsw::test
