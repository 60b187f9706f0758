#pragma once

#include "app/call/job.hpp"

#include <vector>

namespace softsw::test {

/// Any model's scores, in log space and double precision. It shares no code with the library.
template <class Real>
std::vector<double> plain_loop(const jobs::Inputs<Real>& inputs, const Model& model);

template <class Real>
std::vector<double> plain_loop(const io::HostBatch<Real>& batch, double gap, double temperature) {
  return plain_loop<Real>({batch, jobs::GapArrays<Real>::linear(gap), temperature}, {});
}

}  // namespace softsw::test
