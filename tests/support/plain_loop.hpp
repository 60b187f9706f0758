#pragma once

#include "io/host_batch.hpp"

#include <vector>

namespace softsw::test {

/// The definition of the score, in log space and double precision. It shares no code with the
/// library.
template <class Real>
std::vector<double> plain_loop(const io::HostBatch<Real>& batch, double gap, double temperature);

}  // namespace softsw::test
