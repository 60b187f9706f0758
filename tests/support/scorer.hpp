#pragma once

#include "io/host_batch.hpp"

#include <softsw/options.hpp>

#include <gtest/gtest.h>

#include <ostream>
#include <string>
#include <vector>

namespace softsw::test {

/// One way to compute scores.
struct Scorer {
  std::string name;
  std::string backend;
  Schedule schedule = Schedule::automatic;
  /// If positive, the GPU's sweep runs in place of the schedule, with this many threads a team.
  int team_size = 0;

  template <class Real>
  std::vector<Real> operator()(const io::HostBatch<Real>& batch, double gap,
                               double temperature) const;

  friend std::ostream& operator<<(std::ostream& out, const Scorer& scorer) {
    return out << scorer.name;
  }
};

/// Every schedule on every back end, and the GPU's sweep on OpenMP.
std::vector<Scorer> all_scorers();

using EachScorer = testing::TestWithParam<Scorer>;

#define SOFTSW_FOR_EACH_SCORER(Suite)                                 \
  INSTANTIATE_TEST_SUITE_P(, Suite, testing::ValuesIn(all_scorers()), \
                           testing::PrintToStringParamName())

}  // namespace softsw::test
